//! A component's options: checked, and merged with `common`.

use k8s_openapi::api::apps::v1::DeploymentStrategy;
use k8s_openapi::api::core::v1 as core;
use pennant_crds::operator::{Image, PodOptions, ServiceOptions};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::merge::{merge, merged};
use crate::install::{Component, Install};
use crate::problem::Problem;

/// The options in force for one component.
pub struct Options {
    /// A component's own value wins, and maps merge by key.
    pub merged: PodOptions,
    /// The options of `common` and then the component's own, each with its field. Those that are patches for the pod
    /// are applied one after the other, because merging them first would use up their removals.
    pub layers: [(String, PodOptions); 2],
}

pub fn resolve(install: &Install, component: Component) -> Result<Options, Problem> {
    let own = install.own_options(component).cloned().unwrap_or_default();
    let common = applicable(install.spec.common.clone().unwrap_or_default(), component, &own);

    let mut combined = json!(common);
    merge(&mut combined, &json!(own));
    let combined: PodOptions =
        serde_json::from_value(combined).map_err(|error| Problem::invalid_spec(component.field(), error))?;
    // The fields of each of these exclude one another, so they are taken whole.
    let merged = PodOptions {
        strategy: own.strategy.clone().or(common.strategy.clone()),
        disruption_budget: own.disruption_budget.clone().or(common.disruption_budget.clone()),
        ..combined
    };

    let layers = [("spec.common".to_owned(), common), (component.field(), own)];
    for (field, options) in &layers {
        check_schemaless(field, options)?;
    }
    Ok(Options { merged, layers })
}

/// Leaves out what makes sense only for Pennant's own programs, a Deployment or another type of Service.
fn applicable(mut common: PodOptions, component: Component, own: &PodOptions) -> PodOptions {
    if !component.is_pennant() {
        common.extra_args.clear();
        common.image = common.image.map(|image| Image { repository: None, tag: None, digest: None, ..image });
    }
    if component == Component::Etcd {
        common.replicas = None;
        // A budget that suits stateless pods could let a drain take the majority.
        common.disruption_budget = None;
    }
    let own_type = own.service.as_ref().and_then(|service| service.r#type);
    if let Some(service) = &mut common.service
        && own_type.is_some_and(|own_type| service.r#type.is_some_and(|common_type| common_type != own_type))
    {
        *service = ServiceOptions { annotations: service.annotations.clone(), ..ServiceOptions::default() };
    }
    common
}

fn check_schemaless(field: &str, options: &PodOptions) -> Result<(), Problem> {
    // Such a patch would vanish from the checks below, and still be merged.
    let options = json!(options);
    if let Some(name) = ["podTemplate", "strategy"].into_iter().find(|name| options[name]["$patch"] == "delete") {
        let cause = "the whole of it cannot be deleted; put $patch on the field to remove";
        return Err(Problem::invalid_spec(format!("{field}.{name}.$patch"), cause));
    }
    let options = merged(Value::Null, &options);
    let at = |name: &str| (format!("{field}.{name}"), &options[name]);
    check::<Vec<core::LocalObjectReference>>(at("imagePullSecrets"))?;
    check::<core::ResourceRequirements>(at("resources"))?;
    check::<Vec<core::EnvVar>>(at("env"))?;
    check::<Vec<core::Volume>>(at("volumes"))?;
    check::<Vec<core::VolumeMount>>(at("volumeMounts"))?;
    check::<Vec<core::Container>>(at("sidecars"))?;
    check::<Vec<core::Toleration>>(at("tolerations"))?;
    check::<core::Affinity>(at("affinity"))?;
    check::<Vec<core::TopologySpreadConstraint>>(at("topologySpreadConstraints"))?;
    check::<core::PodSecurityContext>(at("podSecurityContext"))?;
    check::<core::SecurityContext>(at("securityContext"))?;
    check::<DeploymentStrategy>(at("strategy"))?;
    check::<core::PodTemplateSpec>(at("podTemplate"))
}

fn check<T: DeserializeOwned + Serialize>((field, given): (String, &Value)) -> Result<(), Problem> {
    let parsed: Option<T> = serde_path_to_error::deserialize(given).map_err(|error| {
        let path = error.path().to_string();
        let dot = if path.starts_with('[') { "" } else { "." };
        Problem::invalid_spec(format!("{field}{dot}{path}"), error.inner())
    })?;
    // The Kubernetes types skip a field that they do not know, so a typing mistake shows in what is lost.
    match first_lost_field(given, &json!(parsed)) {
        Some(path) => {
            Err(Problem::invalid_spec(format!("{field}{path}"), "no such field; check its spelling and depth"))
        }
        None => Ok(()),
    }
}

fn first_lost_field(given: &Value, kept: &Value) -> Option<String> {
    match given {
        Value::Object(fields) => fields.iter().find_map(|(key, value)| match kept.get(key) {
            Some(kept) => Some(format!(".{key}{}", first_lost_field(value, kept)?)),
            None => (!value.is_null()).then(|| format!(".{key}")),
        }),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| Some(format!("[{index}]{}", first_lost_field(item, &kept[index])?))),
        _ => None,
    }
}
