//! Values from an evicted copy's status, for its replacement.
//!
//! Tenants write these paths and the scheduler reads them, so they are the part of kubectl's JSONPath that names one
//! value and costs one pass.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use pennant_crds::policy::StatePreservationRule;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::syntax;

static STEP: LazyLock<Regex> = LazyLock::new(|| {
    let step = r#"(?x-u) ^(?:
        \. (?<field> (?: [\w/-] | \\\. )+ )
        | \[ (?<index> -?\d{1,9} ) \]
        | \[\?\( @\. (?<key> \w+ ) \ * == \ * ["'] (?<wanted> [\w./:-]* ) ["'] \)\]
    )"#;
    Regex::new(step).expect("the pattern is constant")
});

/// It never quotes a value.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StateError {
    #[error(
        "{0:?} is not a path to one value; write it like {{.job.id}}, {{.jobs[0].id}} or {{.jobs[?(@.name==\"a\")].id}}"
    )]
    Path(String),
    #[error("statePreservation: the copy's status has no text, number or boolean at {0}")]
    Missing(String),
    #[error("statePreservation: what is at {0} is not a valid label value")]
    NotALabel(String),
}

pub fn check_state_path(template: &str) -> Result<(), StateError> {
    parts(template).map(drop)
}

pub(super) fn read(
    rules: &[StatePreservationRule],
    status: Option<&Value>,
) -> Result<BTreeMap<String, String>, StateError> {
    let label = |StatePreservationRule { alias_label_name, json_path }: &StatePreservationRule| {
        let mut text = String::new();
        for (literal, steps) in parts(json_path)? {
            text.push_str(literal);
            let Some(steps) = steps else { continue };
            match status.and_then(|status| steps.iter().try_fold(status, follow)) {
                Some(Value::String(found)) => text.push_str(found),
                Some(found @ (Value::Number(_) | Value::Bool(_))) => text.push_str(&found.to_string()),
                _ => return Err(StateError::Missing(json_path.clone())),
            }
        }
        // The member would refuse the replacement, after the old copy had gone.
        syntax::label_value(&text).map_err(|_| StateError::NotALabel(json_path.clone()))?;
        Ok((alias_label_name.clone(), text))
    };
    rules.iter().map(label).collect()
}

/// Plain text, and the steps in the braces after it.
type Part<'a> = (&'a str, Option<Vec<Captures<'a>>>);

fn parts(template: &str) -> Result<Vec<Part<'_>>, StateError> {
    let malformed = || StateError::Path(template.to_owned());
    let (mut parts, mut rest) = (Vec::new(), template);
    while let Some((literal, inside)) = rest.split_once('{') {
        let (path, following) = inside.split_once('}').ok_or_else(malformed)?;
        let (mut steps, mut path) = (Vec::new(), path.trim().trim_start_matches('$'));
        while !path.is_empty() || steps.is_empty() {
            let step = STEP.captures(path).ok_or_else(malformed)?;
            path = &path[step[0].len()..];
            steps.push(step);
        }
        parts.push((literal, Some(steps)));
        rest = following;
    }
    if parts.is_empty() {
        return Err(malformed());
    }
    parts.push((rest, None));
    Ok(parts)
}

fn follow<'a>(value: &'a Value, step: &Captures<'_>) -> Option<&'a Value> {
    if let Some(field) = step.name("field") {
        return value.get(field.as_str().replace("\\.", "."));
    }
    let items = value.as_array()?;
    match step.name("index") {
        Some(index) => {
            let index: isize = index.as_str().parse().ok()?;
            items.get(if index < 0 { items.len().checked_add_signed(index)? } else { index.unsigned_abs() })
        }
        None => items.iter().find(|item| item[&step["key"]] == step["wanted"]),
    }
}
