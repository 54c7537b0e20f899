//! What no override may change, checked on the result so that no spelling of a path gets around it.

use pennant_crds::keys;
use serde_json::{Map, Value};

use super::Problem;
use crate::matching::{PolicyKey, group_of};

const IDENTITY: [&str; 4] = ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"];
const MAPS: [&str; 2] = ["labels", "annotations"];

/// The protected parts of an object, as they were before a rule.
pub(super) struct Guard {
    identity: [Option<Value>; 4],
    /// Pennant's own keys in each of [`MAPS`].
    own: [Map<String, Value>; 2],
    /// All of an object that this policy may not change at all.
    whole: Option<Value>,
}

impl Guard {
    /// Also gives the object both metadata maps, so that a rule can add to them whether or not the template has any.
    pub fn enter(object: &mut Value, policy: &PolicyKey) -> Self {
        if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
            for name in MAPS {
                if metadata.get(name).is_none_or(Value::is_null) {
                    metadata.insert(name.to_owned(), Map::new().into());
                }
            }
        }
        let own = |name: &str| {
            let entries = object["metadata"][name].as_object().into_iter().flatten();
            entries.filter(|(key, _)| keys::is_own(key)).map(|(key, value)| (key.clone(), value.clone())).collect()
        };
        let is_rbac = group_of(object["apiVersion"].as_str().unwrap_or_default()) == "rbac.authorization.k8s.io";
        Self {
            identity: IDENTITY.map(|path| object.pointer(path).cloned()),
            own: MAPS.map(own),
            whole: (is_rbac && policy.namespace.is_some()).then(|| object.clone()),
        }
    }

    /// Own keys that the rule dropped are put back, since replacing a whole map is a fair thing to do.
    pub fn leave(self, object: &mut Value) -> Result<(), Problem> {
        if self.whole.is_some_and(|before| before != *object) {
            return Err(Problem::Rbac);
        }
        if let Some((path, _)) =
            IDENTITY.iter().zip(&self.identity).find(|(path, was)| object.pointer(path) != was.as_ref())
        {
            return Err(Problem::Protected { path: (*path).to_owned() });
        }
        let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) else { return Ok(()) };
        for (name, own) in MAPS.into_iter().zip(self.own) {
            let mut map = match metadata.remove(name) {
                Some(Value::Object(map)) if map.values().all(Value::is_string) => map,
                None | Some(Value::Null) => Map::new(),
                Some(_) => {
                    return Err(Problem::WrongType { path: format!("/metadata/{name}"), expected: "a map of strings" });
                }
            };
            if let Some((key, _)) = map.iter().find(|(key, value)| keys::is_own(key) && own.get(*key) != Some(value)) {
                return Err(Problem::Protected { path: format!("/metadata/{name}/{}", key.replace('/', "~1")) });
            }
            map.extend(own);
            if !map.is_empty() {
                metadata.insert(name.to_owned(), map.into());
            }
        }
        Ok(())
    }
}
