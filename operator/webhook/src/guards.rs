//! ValidatingAdmissionPolicies. The API server evaluates them itself, so they hold while the webhook is down.

mod claims;

use k8s_openapi::api::{certificates::v1::CertificateSigningRequest, coordination::v1::Lease};
use kube::api::ApiResource;
use pennant_crds::{cluster::Cluster, keys, work::Work};
use pennant_enrollment::{
    identity::{GROUP_PREFIX, SIGNER, USER_PREFIX as PULL_AGENT_PREFIX},
    token,
};
use serde_json::{Value, json};

use crate::{
    kind::resource,
    registration::{ADMISSION_API, rule},
};

const PUSH_AGENT: &str = "system:pennant:agent";

/// The fields of a Cluster that say where the hub connects, and with which credentials.
const CONNECTION_FIELDS: [&str; 6] =
    ["apiEndpoint", "proxyURL", "proxyHeader", "secretRef", "impersonatorSecretRef", "insecureSkipTLSVerification"];

/// Each policy, followed by its binding.
pub fn objects() -> impl Iterator<Item = Value> {
    [
        ("pennant-deletion-protection", deletion_protection()),
        ("pennant-agent-clusters", cluster_lane()),
        ("pennant-agent-claims", claim_lane()),
        ("pennant-agent-requests", request_lane()),
        ("pennant-agent-works", work_lane()),
        ("pennant-agent-leases", lease_lane()),
    ]
    .into_iter()
    .flat_map(|(name, policy)| {
        let binding = json!({"policyName": name, "validationActions": ["Deny"]});
        [("ValidatingAdmissionPolicy", policy), ("ValidatingAdmissionPolicyBinding", binding)].map(
            |(kind, spec)| json!({"apiVersion": ADMISSION_API, "kind": kind, "metadata": {"name": name}, "spec": spec}),
        )
    })
}

fn deletion_protection() -> Value {
    let (label, any) = (keys::DELETION_PROTECTED, || "*".to_owned());
    let everything = ApiResource { group: any(), version: any(), api_version: any(), kind: any(), plural: any() };
    let message = format!("it is protected from deletion; first remove its label {label}");
    let mut policy = policy(rule(&everything, &["DELETE"]), &[require("false", &message)]);
    policy["matchConstraints"]["objectSelector"] = json!({"matchLabels": {label: "Always"}});
    policy
}

fn cluster_lane() -> Value {
    let mut checks = vec![
        require("request.operation != 'DELETE'", "an agent may not delete a Cluster; ask an administrator"),
        require(
            "request.operation != 'CREATE' || variables.pulls",
            "the Push agent may not create a Cluster; ask an administrator",
        ),
        require(
            "!variables.pulls || object == null || object.metadata.name == variables.cluster",
            "metadata.name: a Pull agent may write only the Cluster that its user is named after",
        ),
        require(
            "!variables.pulls || object == null || object.spec.syncMode == 'Pull'",
            "spec.syncMode: a Pull agent may write only a Cluster in Pull mode",
        ),
        require(
            "request.operation != 'UPDATE' || object.spec.syncMode == oldObject.spec.syncMode",
            "spec.syncMode: an agent may not change it; ask an administrator",
        ),
        require(
            "request.operation != 'UPDATE' || oldObject.spec.?id.orValue('') == '' || object.spec.?id == oldObject.spec.?id",
            "spec.id: an agent may not change it once it is set; if the member was rebuilt, have an administrator clear it",
        ),
        // Roles that were bound to the user by hand would otherwise serve every holder of its name, past and future.
        require(
            &format!(
                "!variables.pulls || request.userInfo.?groups.orValue([]).filter(g, g.startsWith('{GROUP_PREFIX}')) == \
                 (oldObject != null && '{label}' in oldObject.metadata.?labels.orValue({{}}) \
                 ? ['{GROUP_PREFIX}' + variables.cluster + ':' + oldObject.metadata.labels['{label}']] : [])",
                label = keys::REGISTRATION
            ),
            "this agent's certificate is not of the Cluster's registration; register the member again",
        ),
    ];
    // An owner that is gone would have the garbage collector delete the Cluster.
    let reserved = CONNECTION_FIELDS.map(|field| ("spec", field)).into_iter().chain([("metadata", "ownerReferences")]);
    checks.extend(reserved.map(|(parent, field)| {
        require(
            &format!(
                "object == null || (oldObject == null ? !has(object.{parent}.{field}) \
                 : object.{parent}.?{field} == oldObject.{parent}.?{field})"
            ),
            &format!("{parent}.{field}: an agent may not set or change it; ask an administrator"),
        )
    }));
    let mut writes = rule(&resource::<Cluster>(), &["CREATE", "UPDATE", "DELETE"]);
    writes["resources"] = json!(["clusters", "clusters/status"]);
    for_agents(policy(writes, &checks))
}

/// A write to the status cannot change any of this, and so is spared the cost.
fn claim_lane() -> Value {
    let (variables, checks) = claims::rules();
    let mut policy = policy(rule(&resource::<Cluster>(), &["CREATE", "UPDATE"]), &checks);
    policy["matchConditions"] = json!([{"name": "pull-agents", "expression": pulls()}]);
    policy["variables"] = variables.into();
    policy
}

/// The scheduler answers the requests for one signer. Any other would wait for someone to approve it by mistake.
fn request_lane() -> Value {
    let signer = require(
        &format!("object.spec.signerName == '{SIGNER}'"),
        &format!("spec.signerName: an agent or its token may ask only {SIGNER}"),
    );
    let mut policy = policy(rule(&resource::<CertificateSigningRequest>(), &["CREATE"]), &[signer]);
    let askers = format!("{} || '{}' in request.userInfo.?groups.orValue([])", pulls(), token::GROUP);
    policy["matchConditions"] = json!([{"name": "agents-and-tokens", "expression": askers}]);
    policy
}

/// Creating a Work and writing its status are the hot path, and are left to RBAC. No agent has `create`; and only
/// RBAC can keep a Pull agent from reading other clusters' Works, so it has no rights in their namespaces anyway.
fn work_lane() -> Value {
    let prefix = keys::EXECUTION_NAMESPACE_PREFIX;
    let checks = [
        require(
            "request.operation != 'UPDATE'",
            "an agent may write only the status of a Work, not its spec or metadata",
        ),
        require(
            &format!("!variables.pulls || request.namespace == '{prefix}' + variables.cluster"),
            &format!("metadata.namespace: a Pull agent may touch only the Works in {prefix}<its cluster>"),
        ),
        require(
            "request.operation != 'DELETE' || has(oldObject.spec.withdrawal)",
            "spec.withdrawal: an agent may delete a Work only after the scheduler has withdrawn it",
        ),
    ];
    for_agents(policy(rule(&resource::<Work>(), &["UPDATE", "DELETE"]), &checks))
}

/// RBAC can limit every verb to one name, except `create`.
fn lease_lane() -> Value {
    let own_lease = require(
        "!variables.pulls || object.metadata.name == variables.cluster",
        "metadata.name: a Pull agent may hold only the Lease that is named after its cluster",
    );
    for_agents(policy(rule(&resource::<Lease>(), &["CREATE"]), &[own_lease]))
}

fn policy(rule: Value, validations: &[Value]) -> Value {
    json!({
        "failurePolicy": "Fail",
        // The constraints are atomic, so the server's defaults are spelled out, as in `rule`.
        "matchConstraints": {
            "resourceRules": [rule],
            "matchPolicy": "Equivalent",
            "namespaceSelector": {},
            "objectSelector": {},
        },
        "validations": validations,
    })
}

/// Limits a policy to agents, and tells it whether this one `pulls`, and for which `cluster`.
fn for_agents(mut policy: Value) -> Value {
    let (user, pulls) = ("request.userInfo.username", pulls());
    policy["matchConditions"] =
        json!([{"name": "agents", "expression": format!("{user} == '{PUSH_AGENT}' || {pulls}")}]);
    policy["variables"] = json!([
        {"name": "pulls", "expression": pulls},
        {"name": "cluster", "expression": format!("{user}.substring({})", PULL_AGENT_PREFIX.len())},
    ]);
    policy
}

fn pulls() -> String {
    format!("request.userInfo.username.startsWith('{PULL_AGENT_PREFIX}')")
}

fn require(expression: &str, message: &str) -> Value {
    json!({"expression": expression, "message": message, "reason": "Forbidden"})
}
