//! Pod specs that cannot be changed once a member has admitted them: a Pod's own, and a Job's.

use serde_json::Value;

use super::{extends, keep, keep_additions};
use crate::fields::{get, is_unset, items, items_mut, namesake, remove, set};

/// Starts from the member's spec, and brings over the few edits that Kubernetes allows.
pub fn retain(desired: &mut Value, observed: &Value) {
    let Some(wanted) = desired.get_mut("spec") else { return };
    let mut spec = observed["spec"].clone();

    for field in ["nodeName", "serviceAccountName", "serviceAccount", "volumes"] {
        keep(wanted, &spec, &[field]);
    }
    for list in ["containers", "initContainers"] {
        for container in items_mut(&mut spec, &format!("/{list}")) {
            if let Some(source) = namesake(&wanted[list], container) {
                keep(container, source, &["image"]);
            }
        }
        for container in items_mut(wanted, &format!("/{list}")) {
            if let Some(source) = namesake(&spec[list], container) {
                keep(container, source, &["volumeMounts"]);
            }
        }
    }
    keep(&mut spec, wanted, &["activeDeadlineSeconds"]);
    let tolerations = tolerations(&wanted["tolerations"], &spec["tolerations"]);
    // Gates can only be lifted, by either side.
    let gates = items(&spec["schedulingGates"]).iter().filter(|gate| items(&wanted["schedulingGates"]).contains(gate));
    let gates: Value = gates.cloned().collect();
    for side in [&mut *wanted, &mut spec] {
        replace(side, &["tolerations"], &tolerations);
        replace(side, &["schedulingGates"], &gates);
    }

    if extends(&spec, wanted) {
        *wanted = spec;
    }
}

/// Tolerations can be added, and their time limit changed, but none can be removed.
fn tolerations(wanted: &Value, observed: &Value) -> Value {
    let mut all = items(observed).to_vec();
    for toleration in items(wanted) {
        let same =
            |other: &&mut Value| ["key", "operator", "value", "effect"].iter().all(|f| other[f] == toleration[f]);
        match all.iter_mut().find(same) {
            Some(existing) => existing.clone_from(toleration),
            None => all.push(toleration.clone()),
        }
    }
    all.into()
}

pub fn retain_job_template(desired: &mut Value, observed: &Value) {
    // While a Job is suspended its pods can be steered elsewhere, so a rule that is missing was removed on purpose.
    let suspended = observed["spec"]["suspend"] == true && desired["spec"]["suspend"] == true;
    let steering = ["affinity", "nodeSelector", "schedulingGates", "tolerations"]
        .map(|field| ["spec", "template", "spec", field])
        .map(|path| (path, get(desired, &path).clone()));
    if suspended {
        for (path, _) in &steering {
            remove(desired, path);
        }
    }
    keep_additions(desired, observed, &["spec", "template"]);
    if suspended {
        for (path, value) in &steering {
            replace(desired, path, value);
        }
    }
}

fn replace(object: &mut Value, path: &[&str], value: &Value) {
    if is_unset(value) {
        remove(object, path);
    } else {
        set(object, path, value.clone());
    }
}
