//! Finds a workload's containers, and edits their command and arguments.

use pennant_crds::policy::{CommandArgsOperator, CommandArgsOverrider};
use serde_json::Value;

use super::Problem;
use super::variables::Variables;

/// The path of each container and init container, for the kinds that are known to have them.
pub(super) fn paths(object: &Value) -> Vec<String> {
    let pod_spec = match object["kind"].as_str().unwrap_or_default() {
        "Pod" => "/spec",
        "Deployment" | "ReplicaSet" | "DaemonSet" | "StatefulSet" | "Job" => "/spec/template/spec",
        "CronJob" => "/spec/jobTemplate/spec/template/spec",
        _ => return Vec::new(),
    };
    let lists = ["initContainers", "containers"].map(|list| format!("{pod_spec}/{list}"));
    let paths = lists.iter().flat_map(|list| {
        let count = object.pointer(list).and_then(Value::as_array).map_or(0, Vec::len);
        (0..count).map(move |position| format!("{list}/{position}"))
    });
    paths.collect()
}

/// Edits `field` of the named container. A workload without that container is left alone.
pub(super) fn edit_list(
    field: &str,
    overrider: &CommandArgsOverrider,
    object: &mut Value,
    variables: Variables<'_>,
) -> Result<(), Problem> {
    for path in paths(object) {
        let container = object.pointer_mut(&path).filter(|container| container["name"] == overrider.container_name);
        let Some(container) = container.and_then(Value::as_object_mut) else { continue };
        let values = overrider.value.iter().map(|value| variables.text(value).map(Value::from));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        let mut list = match container.remove(field) {
            Some(Value::Array(list)) => list,
            None | Some(Value::Null) => Vec::new(),
            Some(_) => return Err(Problem::WrongType { path: format!("{path}/{field}"), expected: "a list" }),
        };
        match overrider.operator {
            CommandArgsOperator::Add => list.extend(values),
            CommandArgsOperator::Remove => list.retain(|item| !values.contains(item)),
        }
        if !list.is_empty() {
            container.insert(field.to_owned(), list.into());
        }
    }
    Ok(())
}
