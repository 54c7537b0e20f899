//! Who changed a field, by the object's `metadata.managedFields`. Pure.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ManagedFieldsEntry, Time};
use pennant_interpreter::path::{FieldPath, Step};
use pennant_runtime::object::Raw;
use pennant_runtime::server::FIELD_MANAGER;
use serde_json::{Map, Value};

#[derive(Default)]
pub struct Managers(Vec<ManagedFieldsEntry>);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Author {
    pub manager: Option<String>,
    /// Of that manager's last change to the object. A write through `/scale` has none.
    pub time: Option<Time>,
}

impl Managers {
    pub fn of(object: &Raw) -> Self {
        Self(object.managers().unwrap_or_default())
    }

    /// Of the others that own something at `path`, the one that wrote last.
    pub fn author(&self, path: &FieldPath, object: &Value) -> Author {
        let others = self.owners(path, object).filter(|entry| entry.manager.as_deref() != Some(FIELD_MANAGER));
        let last = others.max_by_key(|entry| &entry.time);
        last.map(|entry| Author { manager: entry.manager.clone(), time: entry.time.clone() }).unwrap_or_default()
    }

    /// Admission runs after a request's fields have been credited to its sender, so what it adds has no owner.
    pub fn is_admissions(&self, path: &FieldPath, object: &Value) -> bool {
        !self.0.is_empty() && self.owners(path, object).next().is_none()
    }

    fn owners(&self, path: &FieldPath, object: &Value) -> impl Iterator<Item = &ManagedFieldsEntry> {
        self.0.iter().filter(move |entry| entry.fields_v1.as_ref().is_some_and(|set| owns(&set.0, &path.0, object)))
    }
}

fn owns(set: &Value, steps: &[Step], value: &Value) -> bool {
    let Some((step, rest)) = steps.split_first() else { return true };
    let child = step.follow(value);
    let mut members = set.as_object().into_iter().flatten();
    let member = match step {
        Step::Field(name) => set.get(format!("f:{name}")),
        _ => members.find(|(key, _)| identifies(key, child)).map(|(_, member)| member),
    };
    // A set with no members stands for an atomic value, which has one owner for all that is in it.
    let is_atomic = |member: &Value| member.as_object().is_some_and(Map::is_empty);
    !child.is_null() && member.is_some_and(|member| is_atomic(member) || owns(member, rest, child))
}

fn identifies(key: &str, item: &Value) -> bool {
    let fields = key.strip_prefix("k:").and_then(|json| serde_json::from_str::<Map<_, _>>(json).ok());
    fields.is_some_and(|fields| fields.iter().all(|(name, value)| item[name] == *value))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_field_is_credited_to_the_last_other_manager_that_owns_it() {
        let entry = |manager, day: u8, spec| json!({"manager": manager, "time": format!("2027-01-0{day}T00:00:00Z"), "fieldsV1": {"f:spec": spec}});
        let entries = [
            entry("pennant", 9, json!({"f:paused": {}})),
            entry("late", 3, json!({"f:ports": {r#"k:{"port":80}"#: {"f:name": {}}}})),
            entry("early", 2, json!({"f:selector": {}, "f:ports": {r#"k:{"port":81}"#: {".": {}}}})),
        ];
        let ports = json!([{"name": "a", "port": 80}, {"name": "b", "port": 81}]);
        let spec = json!({"paused": true, "injected": 1, "selector": {"app": "a"}, "ports": ports});
        let object = json!({"metadata": {"managedFields": entries}, "spec": spec});
        let managers = Managers::of(&serde_json::from_str(&object.to_string()).unwrap());
        for (path, manager, admissions) in [
            ("spec.paused", None, false),
            ("spec.injected", None, true),
            ("spec.selector.app", Some("early"), false),
            ("spec.ports[name=a].name", Some("late"), false),
            ("spec.ports[name=b]", Some("early"), false),
            ("spec.ports", Some("late"), false),
        ] {
            let parsed = path.parse().unwrap();
            assert_eq!(managers.author(&parsed, &object).manager.as_deref(), manager, "{path}");
            assert_eq!(managers.is_admissions(&parsed, &object), admissions, "{path}");
        }
        assert!(!Managers::default().is_admissions(&"spec.injected".parse().unwrap(), &object));
    }
}
