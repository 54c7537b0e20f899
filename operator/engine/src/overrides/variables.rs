//! `${cluster.name}` and its kin, in the values of a rule that has `expandVariables`.

use std::borrow::Cow;

use serde_json::Value;

use crate::placement::Cluster;

const KNOWN: &str = "use ${cluster.name}, ${cluster.provider}, ${cluster.region}, ${cluster.labels.KEY} or \
                     ${cluster.annotations.KEY}, or write $${ for a literal ${";

/// Text that is not a variable is located, not quoted: it may be part of a secret.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum VariableError {
    #[error("unknown variable at byte {offset} of the value; {KNOWN}")]
    Unknown { offset: usize },
    #[error("the variable at byte {offset} of the value has no closing brace; add it, or write $${{ for a literal ${{")]
    Unclosed { offset: usize },
    #[error("${{{variable}}} is not set on cluster {cluster}; set it, or leave the cluster out with targetCluster")]
    Unset { variable: String, cluster: String },
}

/// Checks, without any cluster, that `text` uses only variables that exist.
pub fn check_variables(text: &str) -> Result<(), VariableError> {
    expand(text, None).map(drop)
}

/// The cluster to take values from, or None where the rule's values are literal.
#[derive(Clone, Copy)]
pub(super) struct Variables<'a>(pub Option<&'a Cluster>);

impl Variables<'_> {
    pub fn text(self, text: &str) -> Result<Cow<'_, str>, VariableError> {
        Ok(if self.0.is_some() { expand(text, self.0)?.into() } else { text.into() })
    }

    /// Expands within each string, at any depth. Keys stay, and so do types: no value is ever parsed.
    pub fn value(self, mut value: Value) -> Result<Value, VariableError> {
        let mut pending = Vec::from_iter(self.0.map(|_| &mut value));
        while let Some(next) = pending.pop() {
            match next {
                Value::String(text) => *text = expand(text, self.0)?,
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => pending.extend(fields.values_mut()),
                Value::Null | Value::Bool(_) | Value::Number(_) => {}
            }
        }
        Ok(value)
    }
}

/// One pass, so that what is put in is never expanded again.
fn expand(text: &str, cluster: Option<&Cluster>) -> Result<String, VariableError> {
    let mut expanded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            expanded.extend([before, "${"]);
            rest = after;
            continue;
        }
        let offset = text.len() - rest.len() + before.len();
        let (name, after) = after.split_once('}').ok_or(VariableError::Unclosed { offset })?;
        let variable = Variable::parse(name).ok_or(VariableError::Unknown { offset })?;
        if let Some(cluster) = cluster {
            let unset = || VariableError::Unset { variable: name.to_owned(), cluster: cluster.name.clone() };
            expanded.extend([before, variable.of(cluster).ok_or_else(unset)?]);
        }
        rest = after;
    }
    Ok(expanded + rest)
}

enum Variable<'a> {
    Name,
    Provider,
    Region,
    Label(&'a str),
    Annotation(&'a str),
}

impl<'a> Variable<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        let is_key =
            |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
        let field = name.strip_prefix("cluster.")?;
        match (field, field.split_once('.')) {
            ("name", _) => Some(Self::Name),
            ("provider", _) => Some(Self::Provider),
            ("region", _) => Some(Self::Region),
            (_, Some(("labels", key))) if is_key(key) => Some(Self::Label(key)),
            (_, Some(("annotations", key))) if is_key(key) => Some(Self::Annotation(key)),
            _ => None,
        }
    }

    fn of<'c>(&self, cluster: &'c Cluster) -> Option<&'c str> {
        let value = match *self {
            Self::Name => Some(&cluster.name),
            Self::Provider => cluster.provider.as_ref(),
            Self::Region => cluster.region.as_ref(),
            Self::Label(key) => cluster.labels.get(key),
            Self::Annotation(key) => cluster.annotations.get(key),
        };
        value.map(String::as_str)
    }
}
