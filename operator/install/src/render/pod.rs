//! The pod template of a component: the defaults, then the options, then the overlays.

use pennant_crds::operator::PodOptions;
use serde_json::{Value, json};

use super::merge::{merge, merged};
use super::options::Options;
use super::program::{CREDENTIALS_DIRECTORY, program};
use super::{Facts, image};
use crate::install::{Component, Install};
use crate::problem::Problem;

/// Rolls the pods when their credentials change. It is always there, so that the operator always owns a key among the
/// pod's annotations; `DIGEST_ANNOTATION` says why that matters.
const CREDENTIALS_ANNOTATION: &str = "operator.pennant.dev/credentials";

const NON_ROOT: u32 = 65532;

pub fn template(install: &Install, component: Component, options: &Options, facts: &Facts) -> Result<Value, Problem> {
    let mut template = defaults(install, component, &options.merged, facts);
    let fixed = template["metadata"].clone();
    for (field, layer) in &options.layers {
        if let Some(index) =
            layer.sidecars.iter().flatten().position(|sidecar| sidecar.0.get("name") == Some(&json!(component.name())))
        {
            let cause = "this is the name of the component's own container; choose another";
            return Err(Problem::invalid_spec(format!("{field}.sidecars[{index}].name"), cause));
        }
        merge(&mut template, &patch(component, layer));
    }
    for (field, layer) in &options.layers {
        let Some(overlay) = &layer.pod_template else { continue };
        merge(&mut template, &json!(overlay));
        check_overlay(&template, &fixed, component)
            .map_err(|cause| Problem::invalid_spec(format!("{field}.podTemplate"), cause))?;
    }
    // The API server keeps an empty one when it creates a workload, but not when it updates one.
    if let Some(spec) = template["spec"].as_object_mut() {
        spec.retain(|field, value| field != "affinity" || *value != json!({}));
    }
    if let Some(Value::Array(constraints)) = template["spec"].get_mut("topologySpreadConstraints") {
        for constraint in constraints.iter_mut().filter_map(Value::as_object_mut) {
            constraint.entry("labelSelector").or_insert_with(|| json!({"matchLabels": install.selector(component)}));
        }
    }
    Ok(template)
}

fn defaults(install: &Install, component: Component, options: &PodOptions, facts: &Facts) -> Value {
    let program = program(install, component, options.log_level.unwrap_or_default());
    let image = options.image.clone().unwrap_or_default();

    let own_flags = program.flags.iter().filter(|(name, _)| !options.extra_args.contains_key(*name));
    let flags =
        own_flags.map(|(name, value)| flag(name, value)).chain(options.extra_args.iter().map(|(n, v)| flag(n, v)));
    let args: Vec<_> = program.subcommand.map(str::to_owned).into_iter().chain(flags).collect();

    let from_pod = |name: &str, path: &str| json!({"name": name, "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": path}}});
    let container = json!({
        "name": component.name(),
        "image": image::reference(program.image.as_ref().unwrap_or(&facts.default_image), &image),
        "imagePullPolicy": image.pull_policy.unwrap_or_default(),
        "args": args,
        "env": [from_pod("POD_NAME", "metadata.name"), from_pod("POD_IP", "status.podIP")],
        "volumeMounts": [{"name": "credentials", "mountPath": CREDENTIALS_DIRECTORY, "readOnly": true}],
        "securityContext": {
            "allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]},
        },
        "terminationMessagePolicy": "FallbackToLogsOnError",
    });
    let mut container = merged(container, &program.container);
    // A default request above the user's limit would be refused.
    if options.resources.is_some() {
        container["resources"] = json!({});
    }
    let secret = match install.bootstrap() {
        // A registered agent needs no token, so its pod must start without one.
        Some(bootstrap) => json!({"secretName": bootstrap.token_secret_ref.name, "optional": true}),
        None => json!({"secretName": install.credentials_secret(component)}),
    };
    let credentials = json!({"name": "credentials", "secret": secret});
    let volumes: Vec<_> = std::iter::once(credentials).chain(program.volumes).collect();
    json!({
        "metadata": {
            "labels": install.component_labels(component),
            "annotations": {CREDENTIALS_ANNOTATION: facts.credential_digests.get(&component).map_or("none", String::as_str)},
        },
        "spec": {
            "serviceAccountName": install.name_of(component),
            // Only a Pull agent talks to the cluster that it runs in.
            "automountServiceAccountToken": install.spec.member.is_some(),
            // etcd would read the variables of a Service named etcd as its own settings.
            "enableServiceLinks": false,
            "securityContext": {
                "runAsNonRoot": true, "runAsUser": NON_ROOT, "runAsGroup": NON_ROOT,
                "fsGroup": NON_ROOT, "fsGroupChangePolicy": "OnRootMismatch",
                "seccompProfile": {"type": "RuntimeDefault"},
            },
            "affinity": {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [{
                "weight": 100,
                "podAffinityTerm": {
                    "topologyKey": "kubernetes.io/hostname",
                    "labelSelector": {"matchLabels": install.selector(component)},
                },
            }]}},
            "containers": [container],
            "volumes": volumes,
        },
    })
}

fn flag(name: &str, value: &str) -> String {
    if value.is_empty() { format!("--{name}") } else { format!("--{name}={value}") }
}

/// The options that are copied into the pod, as a patch for its template.
fn patch(component: Component, options: &PodOptions) -> Value {
    let options = json!(options);
    let pick = |fields: &[(&str, &str)]| -> Value {
        let given = fields.iter().filter_map(|(option, field)| Some((field.to_string(), options.get(option)?.clone())));
        Value::Object(given.collect())
    };
    let same = |name| (name, name);

    let mut container = pick(&["resources", "env", "volumeMounts", "securityContext"].map(same));
    container["name"] = component.name().into();
    // A sidecar is a whole container. Mixing it with its namesake in `common` could give a probe two handlers.
    let whole = |sidecar: &Value| {
        let mut sidecar = sidecar.clone();
        if sidecar["$patch"].is_null() {
            sidecar["$patch"] = "replace".into();
        }
        sidecar
    };
    let sidecars = options["sidecars"].as_array().into_iter().flatten().map(whole);
    let mut spec = pick(&[
        same("imagePullSecrets"),
        same("volumes"),
        same("nodeSelector"),
        same("tolerations"),
        same("affinity"),
        same("topologySpreadConstraints"),
        same("priorityClassName"),
        ("podSecurityContext", "securityContext"),
    ]);
    spec["containers"] = std::iter::once(container).chain(sidecars).collect();
    json!({"metadata": pick(&[("podLabels", "labels"), ("podAnnotations", "annotations")]), "spec": spec})
}

fn check_overlay(template: &Value, fixed: &Value, component: Component) -> Result<(), String> {
    for map in ["labels", "annotations"] {
        for (key, value) in fixed[map].as_object().into_iter().flatten() {
            if template["metadata"][map][key] != *value {
                return Err(format!(
                    "it changes {key} in metadata.{map}, which the operator needs; leave that key out"
                ));
            }
        }
    }
    if template["spec"]["containers"][0]["name"] != component.name() {
        return Err(format!("it removes the container {}; keep it", component.name()));
    }
    Ok(())
}
