//! Editing and matching JSON documents by path. No I/O. `null` and an absent key are the same thing throughout.

use anyhow::{Result, bail, ensure};
use regex::RegexBuilder;
use serde_json::{Map, Value, json};

/// A dotted path, split, and the value to set or to find there.
pub type Field = (Vec<String>, Value);

const ITEM_KEYS: [&str; 4] = ["name", "type", "clusterName", "fromCluster"];

/// A list item is addressed by its position, or by its name or type.
fn slot(items: &[Value], key: &str) -> Option<usize> {
    (0..items.len()).find(|&at| at.to_string() == key || ITEM_KEYS.iter().any(|name| items[at][name] == key))
}

fn dig(node: &Value, path: impl IntoIterator<Item = impl AsRef<str>>) -> &Value {
    path.into_iter().fold(node, |node, key| match node {
        Value::Array(items) => slot(items, key.as_ref()).map_or(&Value::Null, |at| &items[at]),
        _ => &node[key.as_ref()],
    })
}

/// A JSON merge patch that can also reach into a list.
fn merge(base: &mut Value, change: Value) -> Result<()> {
    let Value::Object(changes) = change else {
        *base = change;
        return Ok(());
    };
    match base {
        Value::Array(items) => {
            for (key, change) in changes {
                let Some(at) = slot(items, &key) else { bail!("wanted the item {key}, seen {}", json!(items)) };
                merge(&mut items[at], change)?;
            }
        }
        Value::Object(entries) => {
            for (key, change) in changes {
                merge(entries.entry(key).or_insert(Value::Null), change)?;
            }
            entries.retain(|_, value| !value.is_null());
        }
        _ => {
            *base = Map::new().into();
            merge(base, changes.into())?;
        }
    }
    Ok(())
}

/// Fills in `$.path` from the object itself and `$last.path` from the one last remembered.
fn resolve(value: &Value, own: &Value, last: &Value) -> Value {
    match (value, value.as_str().and_then(|text| text.split_once('.'))) {
        (Value::Object(entries), _) => entries.iter().map(|(key, item)| (key, resolve(item, own, last))).collect(),
        (_, Some(("$", path))) => dig(own, path.split('.')).clone(),
        (_, Some(("$last", path))) => dig(last, path.split('.')).clone(),
        _ => value.clone(),
    }
}

pub fn edit(mut document: Value, fields: &[Field], last: &Value) -> Result<Value> {
    for (path, value) in fields {
        let change = path.iter().rev().fold(resolve(value, &document, last), |change, key| json!({key: change}));
        merge(&mut document, change)?;
    }
    Ok(document)
}

/// Maps match as subsets and lists item by item. `before` is what `$same` and `$changed` compare with.
fn matches(want: &Value, seen: &Value, before: &Value) -> Result<bool> {
    let all = |outcomes: &mut dyn Iterator<Item = Result<bool>>| {
        Ok(outcomes.collect::<Result<Vec<_>>>()?.into_iter().all(|matched| matched))
    };
    match want {
        _ if want == "$same" || want == "$changed" => {
            Ok(!seen.is_null() && !before.is_null() && (seen == before) == (want == "$same"))
        }
        Value::Array(wanted) => match seen.as_array().filter(|items| items.len() == wanted.len()) {
            Some(items) => all(&mut wanted.iter().zip(items).map(|(want, item)| matches(want, item, &Value::Null))),
            None => Ok(false),
        },
        Value::Object(wanted) if wanted.is_empty() => Ok(!seen.is_null()),
        Value::Object(wanted) => all(&mut wanted.iter().map(|(key, want)| {
            if key.starts_with('$') {
                operate(key, want, seen)
            } else {
                matches(want, dig(seen, [key]), dig(before, [key]))
            }
        })),
        _ => Ok(want == seen),
    }
}

fn operate(operator: &str, want: &Value, seen: &Value) -> Result<bool> {
    Ok(match (operator, want.as_str()) {
        ("$is", _) => want == seen,
        ("$not", _) => !matches(want, seen, &Value::Null)?,
        ("$has", _) => {
            let keys = seen.as_object().into_iter().flat_map(Map::keys).map(|key| json!(key));
            let items = seen.as_array().into_iter().flatten().cloned().chain(keys);
            items.map(|item| matches(want, &item, &Value::Null)).collect::<Result<Vec<_>>>()?.contains(&true)
        }
        ("$len", _) => match seen {
            Value::Array(items) => want == items.len(),
            Value::Object(entries) => want == entries.len(),
            Value::String(text) => want == text.chars().count(),
            _ => seen.is_null() && want == 0,
        },
        ("$re", Some(pattern)) => {
            let pattern = RegexBuilder::new(pattern).multi_line(true).build()?;
            seen.as_str().is_some_and(|text| pattern.is_match(text))
        }
        ("$yaml", _) => {
            seen.as_str().is_some_and(|text| super::parse_yaml(text).is_ok_and(|read: Value| read == *want))
        }
        _ => bail!("{operator}: {want} is none of $is, $not, $has, $len, $yaml, or $re with a pattern"),
    })
}

/// Fails with what was wanted and seen at the first field that does not match.
pub fn check(label: &str, fields: &[Field], document: &Value, before: &Value) -> Result<()> {
    for (path, value) in fields {
        let (want, seen, was) = (resolve(value, document, &Value::Null), dig(document, path), dig(before, path));
        let earlier = if was.is_null() { String::new() } else { format!(", remembered {:.400}", was.to_string()) };
        let path = path.join(".");
        ensure!(matches(&want, seen, was)?, "{label} {path}: wanted {want}, seen {:.900}{earlier}", seen.to_string());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn yaml(text: &str) -> Value {
        crate::conformance::parse_yaml(text).unwrap()
    }

    fn field(path: &str, value: &str) -> [Field; 1] {
        [(path.split('.').map(str::to_owned).collect(), yaml(value))]
    }

    #[test]
    fn what_matches() {
        for (want, seen, expected) in [
            ("{a: 1}", "{a: 1, b: 2}", true),
            ("{a: 1}", "{a: '1'}", false),
            ("{a: null}", "{b: 2}", true),
            ("{a: null}", "{a: 0}", false),
            ("{a: {}}", "{a: []}", true),
            ("{a: {}}", "{}", false),
            ("[{a: 1}, 2]", "[{a: 1, b: 1}, 2]", true),
            ("[1, 2]", "[2, 1]", false),
            ("[1]", "[1, 2]", false),
            ("[]", "null", false),
            ("{Ready: {status: 'True'}}", "[{type: Old}, {type: Ready, status: 'True'}]", true),
            ("{'1': b}", "[a, b]", true),
            ("{$is: {a: 1}}", "{a: 1, b: 2}", false),
            ("{$not: 0}", "1", true),
            ("{$not: {a: 1}}", "{a: 1}", false),
            ("{$has: {a: 1}}", "[{a: 2}, {a: 1}]", true),
            ("{$has: 3}", "null", false),
            ("{$len: 0}", "null", true),
            ("{$len: 2, m1: {}}", "[{name: m1}, {name: m2}]", true),
            ("{$len: 2, m3: {}}", "[{name: m1}, {name: m2}]", false),
            ("{$len: 1}", "{a: 1}", true),
            ("{$re: ^two$}", r#""one\ntwo\n""#, true),
            ("{$re: '1'}", "1", false),
            ("{$yaml: {a: [1]}}", r#""a:\n- 1""#, true),
            ("{$yaml: {a: 1}}", "'{a: 1, b: 2}'", false),
        ] {
            assert_eq!(matches(&yaml(want), &yaml(seen), &Value::Null).unwrap(), expected, "{want} against {seen}");
        }
    }

    #[test]
    fn same_and_changed_need_both_sides() {
        for (want, seen, before, expected) in [
            ("$same", "1", "1", true),
            ("$same", "1", "2", false),
            ("$same", "null", "null", false),
            ("$changed", "1", "2", true),
            ("$changed", "1", "1", false),
            ("$changed", "1", "null", false),
            ("{a: $same}", "{a: 1, b: 1}", "{a: 1, b: 2}", true),
        ] {
            assert_eq!(
                matches(&yaml(want), &yaml(seen), &yaml(before)).unwrap(),
                expected,
                "{want}: {before} to {seen}"
            );
        }
    }

    #[test]
    fn a_mistyped_operator_is_an_error_even_when_negated() {
        assert!(matches(&yaml("{$not: {$lenn: 1}}"), &yaml("[]"), &Value::Null).is_err());
    }

    #[test]
    fn what_an_edit_gives() {
        for (document, path, value, expected) in [
            ("{}", "a.b", "1", "{a: {b: 1}}"),
            ("{a: {b: 1, c: 2}}", "a", "{b: null, d.e: 3}", "{a: {c: 2, d.e: 3}}"),
            ("{}", "a", "{b: null}", "{a: {}}"),
            ("{a: [1, 2]}", "a", "[3]", "{a: [3]}"),
            ("{a: [{name: x}, {name: z}]}", "a.z.size", "1", "{a: [{name: x}, {name: z, size: 1}]}"),
            ("{a: [1, 2]}", "a.1", "5", "{a: [1, 5]}"),
            ("{a: 7}", "b", "{c: $.a}", "{a: 7, b: {c: 7}}"),
            ("{}", "port", "$last.ports.0", "{port: 80}"),
        ] {
            let edited = edit(yaml(document), &field(path, value), &yaml("{ports: [80]}")).unwrap();
            assert_eq!(edited, yaml(expected), "{path}: {value} on {document}");
        }
        assert!(edit(yaml("{a: []}"), &field("a.0", "1"), &Value::Null).is_err());
    }

    #[test]
    fn a_failure_says_what_was_wanted_and_seen() {
        let failure =
            check("web", &field("status.ready", "$.size"), &yaml("{size: 2, status: {ready: 1}}"), &Value::Null);
        assert_eq!(failure.unwrap_err().to_string(), "web status.ready: wanted 2, seen 1");
    }
}
