//! Runs one rule's overriders, in their fixed order.

use pennant_crds::policy::{LabelAnnotationOverrider, OverriderOperator, Overriders, RuleWithCluster};
use serde_json::Value;

use super::variables::Variables;
use super::{Problem, containers, image, patches};
use crate::placement::Cluster;

/// An error comes with the overrider's place in the rule, such as `.plaintext[1]`.
pub(super) fn apply(rule: &RuleWithCluster, object: &mut Value, cluster: &Cluster) -> Result<(), (String, Problem)> {
    let Overriders {
        image_overrider,
        command_overrider,
        args_overrider,
        labels_overrider,
        annotations_overrider,
        field_overrider,
        plaintext,
    } = &rule.overriders;
    let variables = Variables(rule.expand_variables.then_some(cluster));
    each("imageOverrider", image_overrider, |o| image::apply(o, object, variables))?;
    each("commandOverrider", command_overrider, |o| containers::edit_list("command", o, object, variables))?;
    each("argsOverrider", args_overrider, |o| containers::edit_list("args", o, object, variables))?;
    each("labelsOverrider", labels_overrider, |o| edit_metadata("/metadata/labels", o, object, variables))?;
    each("annotationsOverrider", annotations_overrider, |o| {
        edit_metadata("/metadata/annotations", o, object, variables)
    })?;
    each("fieldOverrider", field_overrider, |o| patches::patch_embedded(o, object, variables))?;
    each("plaintext", plaintext, |o| patches::patch(object, &o.path, o.operator, o.value.as_ref(), variables))
}

fn each<T>(
    name: &str,
    overriders: &[T],
    mut run: impl FnMut(&T) -> Result<(), Problem>,
) -> Result<(), (String, Problem)> {
    let mut overriders = overriders.iter().enumerate();
    overriders.try_for_each(|(position, overrider)| {
        run(overrider).map_err(|problem| (format!(".{name}[{position}]"), problem))
    })
}

fn edit_metadata(
    path: &str,
    overrider: &LabelAnnotationOverrider,
    object: &mut Value,
    variables: Variables<'_>,
) -> Result<(), Problem> {
    let map = object.pointer_mut(path).and_then(Value::as_object_mut);
    let map = map.ok_or_else(|| Problem::WrongType { path: path.to_owned(), expected: "a map" })?;
    for (key, value) in &overrider.value {
        match overrider.operator {
            OverriderOperator::Remove => map.remove(key),
            OverriderOperator::Replace if !map.contains_key(key) => None,
            OverriderOperator::Add | OverriderOperator::Replace => {
                map.insert(key.clone(), variables.text(value)?.into())
            }
        };
    }
    Ok(())
}
