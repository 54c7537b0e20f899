//! A path as text.

use std::fmt;
use std::str::FromStr;

use super::{FieldPath, Step};

/// Each says the cause and the fix.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum BadPath {
    #[error(
        "is not a path; write fields with dots, as in spec.replicas, and a key that has dots or slashes in brackets, \
         as in metadata.annotations[\"example.com/key\"]"
    )]
    Syntax,
    #[error(
        "has brackets that name no key or item; write containers[name=app] for an item, containers[*] for all, or \
         data[\"app.conf\"] for a key"
    )]
    Brackets,
    #[error("is never taken from the template in an update; remove it")]
    NeverWritten,
    #[error("cannot be a member's; of the metadata, name one label or annotation that is not Pennant's own")]
    Metadata,
}

impl FromStr for FieldPath {
    type Err = BadPath;

    fn from_str(text: &str) -> Result<Self, BadPath> {
        let text = text.trim();
        let dotted = if text.starts_with(['.', '[']) { text.to_owned() } else { format!(".{text}") };
        let (mut steps, mut rest) = (Vec::new(), dotted.as_str());
        while !rest.is_empty() {
            let (step, after) = match rest.strip_prefix('[') {
                Some(inside) => bracket(inside).ok_or(BadPath::Brackets)?,
                None => {
                    let (name, after) = rest.strip_prefix('.').and_then(word).ok_or(BadPath::Syntax)?;
                    (Step::Field(name.to_owned()), after)
                }
            };
            steps.push(step);
            rest = after;
        }
        matches!(steps.first(), Some(Step::Field(_))).then_some(Self(steps)).ok_or(BadPath::Syntax)
    }
}

/// Each of these reads a piece from the start of `text`, and also returns what follows.
fn word(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|it: char| !it.is_ascii_alphanumeric() && !"-_".contains(it)).unwrap_or(text.len());
    (end > 0).then(|| text.split_at(end))
}

fn quoted(text: &str) -> Option<(String, &str)> {
    if let Some(inside) = text.strip_prefix('\'') {
        return inside.split_once('\'').map(|(value, after)| (value.to_owned(), after));
    }
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    Some((strings.next()?.ok()?, &text[strings.byte_offset()..]))
}

fn bare(text: &str) -> Option<(String, &str)> {
    let end = text.find(|it: char| !it.is_ascii_alphanumeric() && !"-_./:".contains(it)).unwrap_or(text.len());
    (end > 0).then(|| (text[..end].to_owned(), &text[end..]))
}

fn bracket(text: &str) -> Option<(Step, &str)> {
    let (step, after) = if let Some(after) = text.strip_prefix('*') {
        (Step::EachItem, after)
    } else if let Some((name, after)) = quoted(text) {
        (Step::Field(name), after)
    } else {
        let (key, after) = word(text)?;
        let after = after.strip_prefix('=')?;
        let (value, after) = quoted(after).or_else(|| bare(after))?;
        (Step::Item { key: key.to_owned(), value }, after)
    };
    Some((step, after.strip_prefix(']')?))
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let json = |text: &str| serde_json::Value::from(text);
        self.0.iter().enumerate().try_for_each(|(at, step)| match step {
            Step::Field(name) if word(name).is_some_and(|(_, after)| after.is_empty()) => {
                write!(f, "{}{name}", if at == 0 { "" } else { "." })
            }
            Step::Field(name) => write!(f, "[{}]", json(name)),
            Step::Item { key, value } if bare(value).is_some_and(|(_, after)| after.is_empty()) => {
                write!(f, "[{key}={value}]")
            }
            Step::Item { key, value } => write!(f, "[{key}={}]", json(value)),
            Step::EachItem => f.write_str("[*]"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_read_or_refused_with_a_hint() {
        for (text, want) in [
            ("spec.replicas", Ok("spec.replicas")),
            (" .spec.replicas\n", Ok("spec.replicas")),
            ("data['a.conf']", Ok(r#"data["a.conf"]"#)),
            (r#"a["b"][name="c"][*].d"#, Ok("a.b[name=c][*].d")),
            ("mounts[mountPath=/var/a.d].readOnly", Ok("mounts[mountPath=/var/a.d].readOnly")),
            ("", Err(BadPath::Syntax)),
            ("spec..replicas", Err(BadPath::Syntax)),
            ("/spec/replicas", Err(BadPath::Syntax)),
            ("metadata.labels.example.com/key", Err(BadPath::Syntax)),
            ("spec.*", Err(BadPath::Syntax)),
            ("[*]", Err(BadPath::Syntax)),
            ("containers[0]", Err(BadPath::Brackets)),
            ("containers[name=app", Err(BadPath::Brackets)),
            ("ports[port=53,protocol=UDP]", Err(BadPath::Brackets)),
            (r#"containers[?(@.name=="app")]"#, Err(BadPath::Brackets)),
        ] {
            assert_eq!(text.parse::<FieldPath>().map(|path| path.to_string()), want.map(str::to_owned), "{text}");
        }
    }

    #[test]
    fn any_key_reads_back() {
        for odd in ["", "a.b", "*", "a]b", "a=b", "\"'\\", "é\n", "0"] {
            let item = Step::Item { key: "name".into(), value: odd.into() };
            let path = FieldPath(vec![Step::Field(odd.into()), item, Step::Field(odd.into())]);
            assert_eq!(path.to_string().parse(), Ok(path));
        }
    }
}
