//! The CustomResourceDefinitions of all types, and the files in `crds/yaml` that hold them.

use std::collections::BTreeMap;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, JSONSchemaProps, JSONSchemaPropsOrArray, JSONSchemaPropsOrBool,
};
use kube::{CustomResourceExt, ResourceExt};

use crate::{cluster, config, policy, work};

/// The kinds that the hub serves.
pub fn hub_crds() -> Vec<CustomResourceDefinition> {
    vec![
        definition::<config::ResourceInterpreterCustomization>(),
        without_spec(definition::<config::WebhookConfigurationKind>()),
        definition::<policy::PropagationPolicy>(),
        definition::<policy::ClusterPropagationPolicy>(),
        definition::<policy::OverridePolicy>(),
        definition::<policy::ClusterOverridePolicy>(),
        definition::<policy::ClusterTaintPolicy>(),
        definition::<crate::remedy::Remedy>(),
        definition::<crate::rebalancer::WorkloadRebalancer>(),
        without_cel(definition::<work::ResourceBinding>()),
        without_cel(definition::<work::ClusterResourceBinding>()),
        definition::<work::Work>(),
        definition::<crate::envelope::MemberAPIService>(),
        definition::<cluster::Cluster>(),
    ]
}

/// The one kind that the host cluster serves.
pub fn host_crd() -> CustomResourceDefinition {
    edit_schemas(definition::<crate::operator::Pennant>(), |schema| {
        // Server-side apply, which Helm uses, leaves null where it takes the last key out of a map. Without this, an
        // upgrade from `podLabels: {a: b}` to `podLabels: {}` would be refused.
        let required = schema.required.clone().unwrap_or_default();
        for (name, property) in schema.properties.iter_mut().flatten() {
            let is_optional = !required.contains(name) && property.default.is_none() && name != "metadata";
            if is_optional && property.type_.as_deref() == Some("object") {
                property.nullable = Some(true);
            }
        }
    })
}

/// The contents of `crds/yaml`, by file name.
pub fn crd_files() -> Result<BTreeMap<String, String>, serde_saphyr::ser::Error> {
    let header = "# Generated from crds/src by `cargo run -p pennant-crds --example generate`. Do not edit.\n";
    hub_crds()
        .iter()
        .chain([&host_crd()])
        .map(|crd| Ok((format!("{}.yaml", crd.name_any()), format!("{header}{}", serde_saphyr::to_string(crd)?))))
        .collect()
}

fn definition<K: CustomResourceExt>() -> CustomResourceDefinition {
    edit_schemas(K::crd(), |schema| {
        // No null is then ever stored, so neither CEL nor serde meets one.
        schema.nullable = None;
        if let Some(values) = &mut schema.enum_ {
            values.retain(|value| !value.0.is_null());
        }
        // `kubectl explain` wraps text itself, and would keep the doc comment's line breaks too.
        if let Some(text) = &mut schema.description {
            *text = text.split("\n\n").map(|paragraph| paragraph.replace('\n', " ")).collect::<Vec<_>>().join("\n\n");
        }
    })
}

/// A binding copies its placement from a policy that has passed these rules, and is written far more often.
fn without_cel(crd: CustomResourceDefinition) -> CustomResourceDefinition {
    edit_schemas(crd, |schema| schema.x_kubernetes_validations = None)
}

/// For a kind whose fields stand at the top of the object, which kube's derive cannot express.
fn without_spec(crd: CustomResourceDefinition) -> CustomResourceDefinition {
    edit_schemas(crd, |schema| {
        if let Some(spec) = schema.properties.as_mut().and_then(|properties| properties.remove("spec")) {
            (schema.properties, schema.required) = (spec.properties, spec.required);
        }
    })
}

fn edit_schemas(mut crd: CustomResourceDefinition, edit: fn(&mut JSONSchemaProps)) -> CustomResourceDefinition {
    let roots = crd.spec.versions.iter_mut().filter_map(|version| version.schema.as_mut()?.open_api_v3_schema.as_mut());
    roots.for_each(|root| edit_tree(root, edit));
    crd
}

fn edit_tree(schema: &mut JSONSchemaProps, edit: fn(&mut JSONSchemaProps)) {
    edit(schema);
    for property in schema.properties.iter_mut().flat_map(BTreeMap::values_mut) {
        edit_tree(property, edit);
    }
    if let Some(JSONSchemaPropsOrArray::Schema(items)) = &mut schema.items {
        edit_tree(items, edit);
    }
    if let Some(JSONSchemaPropsOrBool::Schema(values)) = &mut schema.additional_properties {
        edit_tree(values, edit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn works_and_bindings_carry_no_cel() {
        let hot: Vec<_> = hub_crds().into_iter().filter(|crd| crd.spec.group == "work.karmada.io").collect();
        assert_eq!(hot.len(), 3);
        assert!(!serde_json::to_string(&hot).unwrap().contains("x-kubernetes-validations"));
    }

    #[test]
    fn kubectl_can_explain_every_field() {
        for crd in hub_crds() {
            edit_schemas(crd, |schema| {
                for (name, field) in schema.properties.iter().flatten() {
                    assert!(
                        field.description.is_some() || name == "spec" || name == "status",
                        "{name} has no doc comment"
                    );
                }
            });
        }
    }
}
