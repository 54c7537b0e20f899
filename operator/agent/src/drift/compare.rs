//! Which fields of a copy have drifted. Pure.
//!
//! A field has drifted if it is neither what it was (the baseline, which has the member's defaults and what its
//! webhooks did) nor what an update would send (which has the fields that the member owns).

use std::collections::{BTreeMap, BTreeSet};

use pennant_crds::work::FieldChange;
use pennant_interpreter::path::{FieldPath, Step, item_key, item_name};
use serde_json::Value;

/// The most fields in one object's report.
pub const MOST_FIELDS: usize = 20;

#[derive(Debug, PartialEq)]
pub struct Difference {
    pub path: FieldPath,
    pub change: FieldChange,
    /// The update has a value here.
    pub in_update: bool,
}

/// The baseline's, the update's and the observed value at one place.
type Three<'a> = [&'a Value; 3];

pub fn differences(baseline: &Value, update: &Value, observed: &Value) -> Vec<Difference> {
    let (mut found, objects) = (Vec::new(), [baseline, update, observed]);
    let field = |name: &str| Step::Field(name.to_owned());
    for name in field_names(objects).into_iter().filter(|name| !["metadata", "status"].contains(name)) {
        walk(&mut vec![field(name)], objects.map(|object| &object[name]), &mut found);
    }
    for map in ["labels", "annotations"] {
        let maps = objects.map(|object| &object["metadata"][map]);
        for key in field_names(maps) {
            walk(&mut vec![field("metadata"), field(map), field(key)], maps.map(|map| &map[key]), &mut found);
        }
    }
    found
}

fn field_names(values: Three<'_>) -> BTreeSet<&str> {
    values.into_iter().filter_map(Value::as_object).flat_map(|map| map.keys().map(String::as_str)).collect()
}

fn walk(path: &mut Vec<Step>, values @ [was, update, is]: Three<'_>, found: &mut Vec<Difference>) {
    if is == was || is == update {
        return;
    }
    let known = if was.is_null() { update } else { was };
    let children: Option<Vec<_>> = match (known, is) {
        (Value::Object(_), Value::Object(_)) => {
            let child = |name: &str| (Step::Field(name.to_owned()), values.map(|value| &value[name]));
            Some(field_names(values).into_iter().map(child).collect())
        }
        (Value::Array(_), Value::Array(_)) => keyed_items(values),
        _ => None,
    };
    let Some(children) = children else {
        let change = match (known, is) {
            (_, Value::Null) => FieldChange::Removed,
            (Value::Null, _) => FieldChange::Added,
            _ => FieldChange::Changed,
        };
        return found.push(Difference { path: FieldPath(path.clone()), change, in_update: !update.is_null() });
    };
    for (step, values) in children {
        path.push(step);
        walk(path, values, found);
        path.pop();
    }
}

/// `None` if the list counts as one value: its items have no key, or have changed places.
fn keyed_items(lists: Three<'_>) -> Option<Vec<(Step, Three<'_>)>> {
    let key = item_key(&lists)?;
    let mut by_name = BTreeMap::<String, Three<'_>>::new();
    let mut orders = [const { Vec::new() }; 3];
    for (side, list) in lists.into_iter().enumerate() {
        for item in list.as_array().into_iter().flatten() {
            let name = item_name(item, key)?;
            by_name.entry(name.clone()).or_insert([&Value::Null; 3])[side] = item;
            orders[side].push(name);
        }
    }
    let shared = |side: usize, other: usize| {
        orders[side].iter().filter({
            let by_name = &by_name;
            move |name| !by_name[*name][other].is_null()
        })
    };
    let reordered = [0, 1].into_iter().all(|side| lists[side].is_null() || !shared(side, 2).eq(shared(2, side)));
    let child = |(value, items)| (Step::Item { key: key.to_owned(), value }, items);
    (!reordered).then(|| by_name.into_iter().map(child).collect())
}

/// Names parents in place of their fields until the differences fit a report. Labels and annotations stay apart,
/// since Pennant's own are among them.
pub fn condense(differences: Vec<Difference>) -> Vec<Difference> {
    let (metadata, mut rest): (Vec<_>, Vec<_>) =
        differences.into_iter().partition(|it| it.path.metadata_key().is_some());
    let mut depth = rest.iter().map(|it| it.path.0.len()).max().unwrap_or(0);
    while rest.len() > MOST_FIELDS && depth > 1 {
        depth -= 1;
        for difference in rest.iter_mut().filter(|it| it.path.0.len() > depth) {
            difference.path.0.truncate(depth);
            difference.change = FieldChange::Changed;
        }
        rest.dedup_by(|a, b| a.path == b.path);
    }
    rest.into_iter().chain(metadata).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn described(differences: &[Difference]) -> String {
        differences.iter().map(|it| format!("{} {:?}", it.path, it.change)).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn drift_is_what_neither_the_member_nor_the_template_explains() {
        let list = |names: &[&str]| json!({"l": names.iter().map(|name| json!({"name": name})).collect::<Value>()});
        let labels = |labels: Value| json!({"metadata": {"labels": labels}});
        for (case, baseline, update, observed, want) in [
            ("a default", json!({"a": 1, "b": 1}), json!({"a": 1}), json!({"a": 2, "b": 1}), "a Changed"),
            ("a webhook's value", json!({"a": 9}), json!({"a": 1}), json!({"a": 9}), ""),
            ("a retained field", json!({"a": 1, "b": 1}), json!({"a": 5}), json!({"a": 5, "b": 1}), ""),
            ("a changed default", json!({"b": 1}), json!({}), json!({"b": 2}), "b Changed"),
            ("a new map", json!({}), json!({}), json!({"a": {"b": 1}}), "a Added"),
            ("beside a retained one", json!({}), json!({"a": {"b": 1}}), json!({"a": {"b": 1, "c": 1}}), "a.c Added"),
            ("an empty map has a meaning", json!({"a": {}}), json!({"a": {}}), json!({}), "a Removed"),
            ("items", list(&["a", "b"]), list(&["a", "b"]), list(&["b", "c"]), "l[name=a] Removed, l[name=c] Added"),
            ("an injected item", list(&["s", "a"]), list(&["a"]), list(&["s", "a", "b"]), "l[name=b] Added"),
            ("order", list(&["a", "b"]), list(&["a", "b"]), list(&["b", "a"]), "l Changed"),
            ("no key", json!({"l": [1]}), json!({"l": [1]}), json!({"l": [1, 2]}), "l Changed"),
            ("the status", json!({}), json!({}), json!({"status": 1, "metadata": {"generation": 2}}), ""),
            (
                "all labels",
                labels(json!({"a.io/b": "1"})),
                labels(json!({"a.io/b": "1"})),
                json!({}),
                r#"metadata.labels["a.io/b"] Removed"#,
            ),
        ] {
            assert_eq!(described(&differences(&baseline, &update, &observed)), want, "{case}");
        }
    }

    #[test]
    fn many_fields_are_named_by_their_parent() {
        let object = |value: u8| {
            let data: Value = (0..100).map(|key| (key.to_string(), value)).collect();
            json!({"data": data, "immutable": value, "metadata": {"labels": {"a": value}}})
        };
        let found = condense(differences(&object(1), &object(1), &object(2)));
        assert_eq!(described(&found), "data Changed, immutable Changed, metadata.labels.a Changed");
    }

    fn tree() -> impl Strategy<Value = Value> {
        (0..2).prop_map(Value::from).prop_recursive(3, 16, 3, |inner| {
            let named = |(name, value)| json!({"name": name, "value": value});
            prop_oneof![
                prop::collection::btree_map("[ab]", inner.clone(), 0..3).prop_map(|map| json!(map)),
                prop::collection::vec(("[a-c]", inner), 0..3).prop_map(move |it| it.into_iter().map(named).collect()),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn no_edit_is_missed_and_a_reported_path_can_be_retained(sent in tree(), edited in tree()) {
            let (sent, edited) = (json!({"spec": sent}), json!({"spec": edited}));
            let found = differences(&sent, &sent, &edited);
            prop_assert_eq!(found.is_empty(), sent == edited);
            let mut update = sent.clone();
            for difference in found {
                FieldPath::retainable(&difference.path.to_string()).unwrap().retain(&mut update, &edited);
            }
            prop_assert_eq!(differences(&sent, &update, &edited), []);
        }
    }
}
