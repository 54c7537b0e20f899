//! The paths of `retainFields` and of drift reports, such as `spec.template.spec.containers[name=app].image`.

mod syntax;

use pennant_crds::keys;
use serde_json::{Map, Value};

use crate::fields::{is_unset, items};
pub use syntax::BadPath;

/// The fields by which the items of a list are told apart, in order of preference.
const ITEM_KEYS: [&str; 7] = ["name", "groupName", "mountPath", "containerPort", "port", "key", "type"];

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct FieldPath(pub Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Field(String),
    /// The first item of a list whose field `key` has this value.
    Item {
        key: String,
        value: String,
    },
    EachItem,
}

impl FieldPath {
    /// Reads an entry of `retainFields`.
    pub fn retainable(text: &str) -> Result<Self, BadPath> {
        let path: Self = text.parse()?;
        let starts_with = |name: &str| matches!(path.0.first(), Some(Step::Field(first)) if first == name);
        if ["apiVersion", "kind", "status"].into_iter().any(starts_with) {
            Err(BadPath::NeverWritten)
        } else if starts_with("metadata") && path.metadata_key().is_none_or(keys::is_own) {
            Err(BadPath::Metadata)
        } else {
            Ok(path)
        }
    }

    /// The key, if the path names one of the object's own labels or annotations.
    pub fn metadata_key(&self) -> Option<&str> {
        let [Step::Field(metadata), Step::Field(map), Step::Field(key)] = &self.0[..] else { return None };
        (metadata == "metadata" && matches!(map.as_str(), "labels" | "annotations")).then_some(key)
    }

    /// Gives `desired` what `observed` has here, its absence included. A list item on the way must be in both.
    pub fn retain(&self, desired: &mut Value, observed: &Value) {
        copy(&self.0, desired, observed);
    }
}

impl Step {
    /// What this step leads to, or null.
    pub fn follow<'a>(&self, parent: &'a Value) -> &'a Value {
        match self {
            Self::Field(name) => &parent[name],
            Self::Item { key, value } => position(parent, key, value).map_or(&Value::Null, |at| &parent[at]),
            Self::EachItem => &Value::Null,
        }
    }
}

/// The field that tells the items apart in each of these lists, if one does.
pub fn item_key(lists: &[&Value]) -> Option<&'static str> {
    let is_distinct = |list: &Value, key: &str| {
        let values: std::collections::BTreeSet<_> =
            items(list).iter().filter_map(|item| item_name(item, key)).collect();
        values.len() == items(list).len()
    };
    ITEM_KEYS.into_iter().find(|key| lists.iter().all(|list| is_distinct(list, key)))
}

/// An item's field `key`, as a path spells it.
pub fn item_name(item: &Value, key: &str) -> Option<String> {
    match &item[key] {
        Value::String(text) => Some(text.clone()),
        scalar @ (Value::Number(_) | Value::Bool(_)) => Some(scalar.to_string()),
        _ => None,
    }
}

fn position(list: &Value, key: &str, value: &str) -> Option<usize> {
    items(list).iter().position(|item| item_name(item, key).is_some_and(|name| name == value))
}

fn copy(steps: &[Step], to: &mut Value, from: &Value) {
    match steps {
        [] | [Step::EachItem] => to.clone_from(from),
        [Step::Field(name), rest @ ..] if to.is_object() || to.is_null() => {
            let mut child = to.as_object_mut().and_then(|map| map.remove(name)).unwrap_or_default();
            let had_content = !is_unset(&child);
            copy(rest, &mut child, &from[name]);
            let emptied = had_content && is_unset(&child) && from[name].is_null();
            if !child.is_null() && !emptied {
                let mut map = to.as_object_mut().map_or_else(Map::new, std::mem::take);
                map.insert(name.clone(), child);
                *to = map.into();
            }
        }
        [Step::Item { key, value }, rest @ ..] if to.is_array() || to.is_null() => {
            match (position(to, key, value), position(from, key, value)) {
                (Some(here), Some(there)) => copy(rest, &mut to[here], &from[there]),
                (here, there) if rest.is_empty() && here != there => {
                    let mut list = to.as_array_mut().map(std::mem::take).unwrap_or_default();
                    here.into_iter().for_each(|at| drop(list.remove(at)));
                    there.into_iter().for_each(|at| list.insert(at.min(list.len()), from[at].clone()));
                    *to = list.into();
                }
                _ => {}
            }
        }
        [Step::EachItem, rest @ ..] => {
            let key = item_key(&[to, from]);
            for (at, item) in to.as_array_mut().into_iter().flatten().enumerate() {
                let there = key.map_or(Some(at), |key| position(from, key, &item_name(item, key)?));
                there.and_then(|at| items(from).get(at)).into_iter().for_each(|source| copy(rest, item, source));
            }
        }
        // Something of another shape is in the way, which the API server will refuse.
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_members_value_or_its_absence_is_kept() {
        for (path, desired, observed, want) in [
            ("a.b", "{a: {b: 1, c: 1}}", "{a: {b: 2, c: 2}}", "{a: {b: 2, c: 1}}"),
            ("a.b.c", "{}", "{a: {b: {c: 2, d: 2}}}", "{a: {b: {c: 2}}}"),
            ("a.b.c", "{}", "{}", "{}"),
            ("a.b", "{a: {b: 1, c: 1}}", "{a: {}}", "{a: {c: 1}}"),
            ("a.b", "{a: {b: 1}}", "{}", "{}"),
            ("a.b", "{a: {}}", "{}", "{a: {}}"),
            ("a.b", "{a: text}", "{a: {b: 2}}", "{a: text}"),
            ("a['x.io/k']", "{a: {x.io/k: 1}}", "{a: {x.io/k: 2}}", "{a: {x.io/k: 2}}"),
            ("l[name=b].v", "{l: [{name: b, v: 1}]}", "{l: [{name: a}, {name: b, v: 2}]}", "{l: [{name: b, v: 2}]}"),
            ("l[port=80].v", "{l: [{port: 80}]}", "{l: [{port: 80, v: 2}]}", "{l: [{port: 80, v: 2}]}"),
            ("l[name=new].v", "{l: [{name: new, v: 1}]}", "{l: []}", "{l: [{name: new, v: 1}]}"),
            ("l[name=gone].v", "{}", "{l: [{name: gone, v: 2}]}", "{}"),
            ("l[name=a]", "{l: [{name: b}]}", "{l: [{name: a}, {name: c}]}", "{l: [{name: a}, {name: b}]}"),
            ("l[name=a]", "{}", "{l: [{name: b}, {name: a}]}", "{l: [{name: a}]}"),
            ("l[name=a]", "{l: [{name: a}, {name: b}]}", "{l: [{name: b}]}", "{l: [{name: b}]}"),
            (
                "l[*].v",
                "{l: [{name: a, v: 1}, {name: b, v: 1}]}",
                "{l: [{name: b, v: 2}]}",
                "{l: [{name: a, v: 1}, {name: b, v: 2}]}",
            ),
            ("l[*].v", "{l: [{v: 1}, {v: 1}]}", "{l: [{v: 2}]}", "{l: [{v: 2}, {v: 1}]}"),
            ("l[*]", "{l: [1]}", "{l: [2, 3]}", "{l: [2, 3]}"),
        ] {
            let [mut desired, observed, want] = [desired, observed, want].map(|it| serde_saphyr::from_str(it).unwrap());
            FieldPath::retainable(path).unwrap().retain(&mut desired, &observed);
            assert_eq!(desired, want, "{path} from {observed}");
        }
    }

    #[test]
    fn what_identifies_an_object_cannot_be_retained() {
        for (path, want) in [
            ("metadata.labels.team", None),
            ("spec.template.metadata.labels", None),
            ("kind", Some(BadPath::NeverWritten)),
            ("status.replicas", Some(BadPath::NeverWritten)),
            ("metadata.name", Some(BadPath::Metadata)),
            ("metadata.annotations", Some(BadPath::Metadata)),
            ("metadata.labels['pennant.dev/hub']", Some(BadPath::Metadata)),
        ] {
            assert_eq!(FieldPath::retainable(path).err(), want, "{path}");
        }
    }
}
