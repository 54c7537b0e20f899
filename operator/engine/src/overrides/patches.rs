//! JSON Patch operations, on the object or on a JSON or YAML document inside one of its strings.

use json_patch::jsonptr::PointerBuf;
use json_patch::{AddOperation, PatchOperation, RemoveOperation, ReplaceOperation};
use pennant_crds::policy::{FieldOverrider, OverriderOperator};
use serde_json::Value;

use super::Problem;
use super::variables::Variables;

pub(super) fn patch(
    document: &mut Value,
    pointer: &str,
    operator: OverriderOperator,
    value: Option<&Value>,
    variables: Variables<'_>,
) -> Result<(), Problem> {
    let path = PointerBuf::parse(pointer).map_err(|_| Problem::BadPointer { path: pointer.to_owned() })?;
    let value = || variables.value(value.cloned().unwrap_or_default());
    let operation = match operator {
        OverriderOperator::Add => PatchOperation::Add(AddOperation { path, value: value()? }),
        OverriderOperator::Replace => PatchOperation::Replace(ReplaceOperation { path, value: value()? }),
        OverriderOperator::Remove => PatchOperation::Remove(RemoveOperation { path }),
    };
    json_patch::patch_unsafe(document, &[operation]).map_err(|_| match operator {
        OverriderOperator::Add => Problem::NoParent { path: pointer.to_owned() },
        OverriderOperator::Replace | OverriderOperator::Remove => Problem::Missing { path: pointer.to_owned() },
    })
}

/// Parsers' own errors are dropped, as they quote the text, which may be a secret.
pub(super) fn patch_embedded(
    overrider: &FieldOverrider,
    object: &mut Value,
    variables: Variables<'_>,
) -> Result<(), Problem> {
    let FieldOverrider { field_path, json, yaml } = overrider;
    let is_json = yaml.is_empty();
    let expected =
        if is_json { "a JSON document" } else { "a single YAML document without custom tags or infinite numbers" };
    let malformed = || Problem::WrongType { path: field_path.clone(), expected };
    let text = string_at(object, field_path)?;
    let parsed = if is_json { serde_json::from_str(text).ok() } else { read_yaml(text) };
    let mut document: Value = parsed.ok_or_else(malformed)?;
    for operation in json.iter().chain(yaml) {
        patch(&mut document, &operation.sub_path, operation.operator, operation.value.as_ref(), variables)
            .map_err(|problem| Problem::Embedded { path: field_path.clone(), problem: Box::new(problem) })?;
    }
    *text = if is_json { document.to_string() } else { serde_saphyr::to_string(&document).map_err(|_| malformed())? };
    Ok(())
}

/// Reads YAML 1.1, as Kubernetes does. A tag such as `!secret` could not be written back, so it is refused.
fn read_yaml(text: &str) -> Option<Value> {
    let options = serde_saphyr::options! { legacy_octal_numbers: true, reject_unsupported_tags: true };
    serde_saphyr::from_str_with_options(text, options).ok()
}

pub(super) fn string_at<'a>(object: &'a mut Value, path: &str) -> Result<&'a mut String, Problem> {
    match object.pointer_mut(path) {
        Some(Value::String(text)) => Ok(text),
        Some(_) => Err(Problem::WrongType { path: path.to_owned(), expected: "a string" }),
        None => Err(Problem::Missing { path: path.to_owned() }),
    }
}
