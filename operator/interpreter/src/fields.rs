//! Reads and edits of JSON that never panic, whatever shape an override has given the object.

use serde_json::{Map, Value};

/// The items of a list; none if the value is anything else.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn items_mut<'a>(object: &'a mut Value, pointer: &str) -> &'a mut [Value] {
    object.pointer_mut(pointer).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
}

/// The item of `list` that has the same name as `like`.
pub fn namesake<'a>(list: &'a Value, like: &Value) -> Option<&'a Value> {
    items(list).iter().find(|item| item["name"] == like["name"])
}

/// A count, which Kubernetes omits when it is zero.
pub fn count(value: &Value) -> i64 {
    value.as_i64().unwrap_or(0)
}

/// A string, unless it is empty.
pub fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// Whether Kubernetes would treat the value as not given.
pub fn is_unset(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(list) => list.is_empty(),
        Value::Object(map) => map.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// The value at `path`, or null.
pub fn get<'a>(object: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(object, |value, key| &value[key])
}

/// Creates missing maps on the way. Anything else in the way is left for the API server to refuse.
pub fn set(object: &mut Value, path: &[&str], value: Value) {
    let Some((key, rest)) = path.split_first() else {
        *object = value;
        return;
    };
    if object.is_null() {
        *object = Map::new().into();
    }
    if let Some(map) = object.as_object_mut() {
        set(map.entry(*key).or_insert(Value::Null), rest, value);
    }
}

/// Also removes the maps that this leaves empty.
pub fn remove(object: &mut Value, path: &[&str]) -> bool {
    let (Some((key, rest)), Some(map)) = (path.split_first(), object.as_object_mut()) else { return false };
    let Some(child) = map.get_mut(*key) else { return false };
    let removed = rest.is_empty() || remove(child, rest);
    if rest.is_empty() || (removed && is_unset(child)) {
        map.remove(*key);
    }
    removed
}

/// A map of those of `keys` that `object` has.
pub fn pick(object: &Value, keys: &[&str]) -> Value {
    keys.iter().filter(|key| !object[key].is_null()).map(|key| (*key, object[key].clone())).collect()
}
