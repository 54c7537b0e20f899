//! Label selectors, for templates and clusters alike.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

pub(crate) type Labels = BTreeMap<String, String>;

/// The key of the first requirement that `labels` miss. A malformed requirement is never met.
pub(crate) fn first_unmet<'a>(selector: &'a LabelSelector, labels: &Labels) -> Option<&'a str> {
    if let Some((key, _)) = selector.match_labels.iter().flatten().find(|(key, value)| labels.get(*key) != Some(value))
    {
        return Some(key);
    }
    let unmet = selector.match_expressions.iter().flatten().find(|requirement| {
        let value = labels.get(&requirement.key).map(String::as_str);
        !satisfies(value, &requirement.operator, requirement.values.as_deref().unwrap_or_default())
    });
    unmet.map(|requirement| requirement.key.as_str())
}

/// Whether a label's value, if it has one, meets a set-based requirement.
pub(crate) fn satisfies(value: Option<&str>, operator: &str, values: &[String]) -> bool {
    let listed = || values.iter().any(|listed| Some(listed.as_str()) == value);
    match (operator, values.is_empty()) {
        ("In", false) => listed(),
        ("NotIn", false) => !listed(),
        ("Exists", true) => value.is_some(),
        ("DoesNotExist", true) => value.is_none(),
        _ => false,
    }
}
