//! `--selector`, in kubectl's syntax.

use std::str::FromStr;

use anyhow::{anyhow, bail};
use kube::core::{Expression, SelectorExt};
use pennant_engine::syntax;
use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub struct Selector(kube::core::Selector);

impl Selector {
    pub fn matches(&self, object: &Value) -> bool {
        self.0.matches(&crate::apply::policy::labels(object))
    }

    pub fn is_empty(&self) -> bool {
        self.0.selects_all()
    }

    /// For a request.
    pub fn text(&self) -> String {
        self.0.to_string()
    }
}

impl FromStr for Selector {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let mut in_set = false;
        let terms = text.split(|c| {
            in_set = c == '(' || (in_set && c != ')');
            c == ',' && !in_set
        });
        let terms = terms.filter(|_| !text.trim().is_empty()).map(|term| expression(term.trim()));
        Ok(Self(terms.collect::<anyhow::Result<_>>()?))
    }
}

fn expression(term: &str) -> anyhow::Result<Expression> {
    let checked = |text: &str, check: fn(&str) -> Result<(), &'static str>| {
        check(text.trim()).map(|()| text.trim().to_owned()).map_err(|problem| anyhow!("{text:?} {problem}"))
    };
    let (key, value) = (|text| checked(text, syntax::label_key), |text| checked(text, syntax::label_value));
    if let Some((head, set)) = term.strip_suffix(')').and_then(|term| term.split_once('(')) {
        let values = set.split(',').map(value).collect::<anyhow::Result<_>>()?;
        return match head.split_whitespace().collect::<Vec<_>>()[..] {
            [name, "in"] => Ok(Expression::In(key(name)?, values)),
            [name, "notin"] => Ok(Expression::NotIn(key(name)?, values)),
            _ => bail!("write {term:?} as KEY in (A,B) or KEY notin (A,B)"),
        };
    }
    Ok(match (term.split_once("!="), term.split_once("==").or(term.split_once('=')), term.strip_prefix('!')) {
        (Some((name, other)), ..) => Expression::NotEqual(key(name)?, value(other)?),
        (_, Some((name, wanted)), _) => Expression::Equal(key(name)?, value(wanted)?),
        (.., Some(name)) => Expression::DoesNotExist(key(name)?),
        _ => Expression::Exists(key(term)?),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_syntax_is_kubectls() {
        let object = serde_json::json!({"metadata": {"labels": {"app": "web", "tier": ""}}});
        for (text, want) in [
            ("", Some(true)),
            ("app=web, tier", Some(true)),
            ("app == web,tier=,!zone", Some(true)),
            ("app in (db, web),zone notin (a),zone!=a", Some(true)),
            ("app!=web", Some(false)),
            ("app notin (web)", Some(false)),
            ("app=web,", None),
            ("app in (web", None),
            ("app is (web)", None),
            ("=web", None),
        ] {
            assert_eq!(text.parse::<Selector>().ok().map(|selector| selector.matches(&object)), want, "{text}");
        }
    }
}
