//! Checks what a hook answered. Pure.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube_quantity::ParsedQuantity;
use pennant_crds::keys;
use pennant_crds::work::{Component, ReplicaRequirements};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Answer;
use crate::fields::{get, is_unset, remove, set};
use crate::{Dependency, Needs, Selection, Workload};

const NAME: [&[&str]; 4] = [&["apiVersion"], &["kind"], &["metadata", "namespace"], &["metadata", "name"]];
const PRECONDITIONS: [&[&str]; 2] = [&["metadata", "uid"], &["metadata", "resourceVersion"]];
const MAPS: [&str; 2] = ["labels", "annotations"];

/// What makes an object this one, and Pennant's.
pub struct Identity {
    name: [Value; 4],
    preconditions: [Value; 2],
    /// Pennant's own keys in each of [`MAPS`].
    own: [Map<String, Value>; 2],
}

impl Identity {
    pub fn of(object: &Value) -> Self {
        let own = |map: &str| {
            let entries = object["metadata"][map].as_object().into_iter().flatten();
            entries.filter(|(key, _)| keys::is_own(key)).map(|(key, value)| (key.clone(), value.clone())).collect()
        };
        let at = |path: &[&str]| get(object, path).clone();
        Self { name: NAME.map(at), preconditions: PRECONDITIONS.map(at), own: MAPS.map(own) }
    }

    /// Another name is refused. The rest is put back, since replacing all of the labels is a fair thing to do.
    pub fn restore(self, edited: Value) -> Result<Value, String> {
        let mut edited = map(edited)?;
        if let Some((path, _)) = NAME.iter().zip(&self.name).find(|(path, was)| get(&edited, path) != *was) {
            return Err(format!("the result has another {}; return the object that was passed in", path.join(".")));
        }
        for (path, was) in PRECONDITIONS.into_iter().zip(self.preconditions) {
            match was {
                Value::Null => _ = remove(&mut edited, path),
                was => set(&mut edited, path, was),
            }
        }
        for (name, own) in MAPS.into_iter().zip(self.own) {
            match edited.get_mut("metadata").and_then(|metadata| metadata.get_mut(name)) {
                Some(Value::Object(map)) if map.values().all(Value::is_string) => {
                    map.retain(|key, _| !keys::is_own(key));
                }
                None | Some(Value::Null) => {}
                Some(_) => return Err(format!("the result's metadata.{name} is not a map of strings")),
            }
            own.into_iter().for_each(|(key, value)| set(&mut edited, &["metadata", name, &key], value));
        }
        Ok(edited)
    }
}

pub fn map(answer: Value) -> Result<Value, String> {
    Some(answer).filter(Value::is_object).ok_or_else(|| "the result is not a table with named fields".to_owned())
}

pub fn with_status(template: Value) -> Result<Value, String> {
    match &template["status"] {
        Value::Null | Value::Object(_) => map(template),
        _ => Err("the result's status is not a table with named fields".to_owned()),
    }
}

pub fn replicas([replicas, requirements]: Answer) -> Result<Workload, String> {
    let replicas = replicas.as_f64().filter(|number| (0.0..=f64::from(i32::MAX)).contains(number));
    let replicas = replicas.ok_or("the result is not a number of replicas")? as i32;
    let requirements: Option<ReplicaRequirements> = read(requirements)?;
    requirements.iter().try_for_each(check_quantities)?;
    let requirements = requirements.filter(|it| *it != ReplicaRequirements::default());
    Ok(Workload { replicas, requirements, components: Vec::new() })
}

pub fn components(list: Value) -> Result<Vec<Component>, String> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Given {
        name: String,
        replicas: i32,
        replica_requirements: Option<ReplicaRequirements>,
    }
    let given: Vec<Given> = if is_unset(&list) { Vec::new() } else { read(list)? };
    let check = |Given { name, replicas, replica_requirements }| {
        if name.is_empty() || replicas < 0 {
            return Err("a component needs a name, and replicas that are not negative".to_owned());
        }
        replica_requirements.iter().try_for_each(check_quantities)?;
        Ok(Component { name, replicas, replica_requirements })
    };
    given.into_iter().map(check).collect()
}

fn check_quantities(requirements: &ReplicaRequirements) -> Result<(), String> {
    let wrong = requirements.resource_request.iter().find(|(_, amount)| ParsedQuantity::try_from(*amount).is_err());
    wrong.map_or(Ok(()), |(name, _)| Err(format!("resourceRequest.{name} is not a quantity such as 500m or 2Gi")))
}

/// `home` is the namespace of the object that needs them.
pub fn add_dependencies(list: Value, home: &str, needs: &mut Needs) -> Result<(), String> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Given {
        api_version: String,
        kind: String,
        namespace: String,
        name: String,
        label_selector: Option<LabelSelector>,
    }
    let given: Vec<Given> = if list == Value::Object(Map::new()) { Vec::new() } else { read(list)? };
    for Given { api_version, kind, namespace, name, label_selector } in given {
        if api_version.is_empty() || kind.is_empty() {
            return Err("a dependency needs an apiVersion and a kind".to_owned());
        }
        let namespace = if namespace.is_empty() { home.to_owned() } else { namespace };
        if namespace != home && !home.is_empty() {
            return Err(format!(
                "it names a {kind} in the namespace {namespace}, and a dependency must be in {home}; \
                 leave it out, and give it a policy of its own"
            ));
        }
        if !name.is_empty() {
            needs.named.push(Dependency { api_version, kind, namespace, name });
            continue;
        }
        let labels =
            label_selector.ok_or_else(|| format!("a dependency on a {kind} needs a name or a labelSelector"))?;
        let labels =
            labels.try_into().map_err(|error| format!("the labelSelector for {kind} is not valid: {error}"))?;
        needs.selected.push(Selection { api_version, kind, labels });
    }
    Ok(())
}

fn read<T: DeserializeOwned>(mut answer: Value) -> Result<T, String> {
    fold_case(&mut answer);
    serde_json::from_value(answer).map_err(|error| format!("the result has the wrong form: {error}"))
}

/// Karmada reads these results as Go does, whatever the case of a field's name, and scripts rely on it.
fn fold_case(value: &mut Value) {
    const FIELDS: &str = "apiVersion kind namespace name labelSelector matchLabels matchExpressions replicas \
        replicaRequirements resourceRequest priorityClassName nodeClaim nodeSelector hardNodeAffinity tolerations";
    match value {
        Value::Array(list) => list.iter_mut().for_each(fold_case),
        Value::Object(map) => {
            for (key, mut value) in std::mem::take(map) {
                let field = FIELDS.split(' ').find(|field| field.eq_ignore_ascii_case(&key));
                // The keys of these are the user's own.
                if !matches!(field, Some("matchLabels" | "resourceRequest" | "nodeSelector")) {
                    fold_case(&mut value);
                }
                map.insert(field.map_or(key, str::to_owned), value);
            }
        }
        _ => {}
    }
}
