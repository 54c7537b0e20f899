//! Admission of interpreter customizations, the one kind whose rules need a look at the hub.

use std::path::Path;

use axum::{
    Json,
    routing::{MethodRouter, post},
};
use kube::{
    ResourceExt,
    core::{DynamicObject, admission::AdmissionReview},
};
use pennant_crds::config::{CustomizationSpec, Operation, ResourceInterpreterCustomization};
use pennant_runtime::{
    client,
    server::{Error, Server},
    watch::{self, Scope},
};
use serde::Deserialize;

use crate::{
    findings::{Field, Findings},
    kind::Kind,
    review::{self, Request},
    server::answer,
};

pub const PATH: &str = "/validate-customizations";
const SPEC: Field<'static> = Field::Root("spec");

/// Without a kubeconfig, scripts are only compiled.
pub async fn endpoint(hub_kubeconfig: Option<&Path>) -> anyhow::Result<MethodRouter> {
    let hub = match hub_kubeconfig {
        Some(path) => Some(Server::new("hub", client::connect(Some(path), "hub").await?)),
        None => None,
    };
    Ok(post(move |Json(review): Json<AdmissionReview<DynamicObject>>| async move {
        let stored = stored(hub.as_ref()).await;
        let decide = |_, request: Request| {
            let findings = check(&request, stored);
            review::respond(request, findings)
        };
        Json(answer("validate", decide, review).into_review())
    }))
}

/// Read afresh: they are written rarely, and a cache would miss the one that was written a moment ago.
async fn stored(hub: Option<&Server>) -> Result<Vec<ResourceInterpreterCustomization>, Error> {
    let Some(hub) = hub else { return Ok(Vec::new()) };
    let all = watch::list(hub, &Kind::ResourceInterpreterCustomization.resource(), Scope::default()).await?;
    Ok(all.iter().filter_map(|raw| raw.parse().ok()).collect())
}

fn check(request: &Request, stored: Result<Vec<ResourceInterpreterCustomization>, Error>) -> Findings {
    let mut findings = Findings::default();
    let [new, old] = [&request.object, &request.old_object].map(|it| it.as_ref().map(|object| &object.data["spec"]));
    if let Some(spec) = new.filter(|_| new != old)
        && let Some(spec) = findings.require(SPEC, CustomizationSpec::deserialize(spec))
        && let stored = stored.map_err(|error| format!("cannot be compared with the other customizations: {error}"))
        && let Some(mut others) = findings.require(SPEC, stored)
    {
        others.retain(|other| other.name_any() != request.name && other.spec.target == spec.target);
        check_scripts(&mut findings, &spec, &others);
    }
    findings
}

fn check_scripts(findings: &mut Findings, spec: &CustomizationSpec, others: &[ResourceInterpreterCustomization]) {
    let scripts = SPEC.child("customizations");
    for (operation, source) in spec.customizations.iter() {
        let at = scripts.child(operation.field());
        findings.require(at.child("luaScript"), pennant_interpreter::check_script(operation, source));
        let repeats = |other: &&ResourceInterpreterCustomization| {
            operation != Operation::InterpretDependency && other.spec.customizations.iter().any(|it| it.0 == operation)
        };
        if let Some(other) = others.iter().find(repeats) {
            let (other, kind) = (other.name_any(), &spec.target.kind);
            findings.refuse(at, format_args!("{other} already has this script for {kind}; merge the two into one"));
        }
    }
}
