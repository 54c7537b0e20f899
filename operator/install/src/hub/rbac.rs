//! What each component may do on the hub.

use pennant_crds::keys::{CLUSTER_NAMESPACE, HUB_CONFIG_MAP, SYSTEM_NAMESPACE};
use pennant_enrollment::{authority, identity, token};
use serde_json::{Value, json};

use crate::install::Component;

const RBAC: &str = "rbac.authorization.k8s.io";
pub const READ: &[&str] = &["get", "list", "watch"];
const WRITE: &[&str] = &["get", "list", "watch", "create", "update", "patch"];

/// What it takes to join in Pull mode: anyone may read the hub's authority, a token may ask for a certificate, and the
/// scheduler may answer. It grants each agent its own rights.
pub fn enrollment() -> Vec<Value> {
    let (certificates, name) = ("certificates.k8s.io", "system:pennant:enrollment");
    let ask = rule(certificates, &["certificatesigningrequests"], &["create", "get"]);
    let read = named(authority::CONFIG_MAP, rule("", &["configmaps"], &["get"]));
    let answer = [
        named(identity::SIGNER, rule(certificates, &["signers"], &["approve"])),
        rule("cluster.karmada.io", &["clusters"], &["create"]),
        rule(RBAC, &["roles", "clusterroles"], &["create"]),
        rule(RBAC, &["rolebindings", "clusterrolebindings"], &["create", "delete"]),
    ];
    [
        bind(name, None, &[ask], ("Group", token::GROUP)),
        bind(name, Some(authority::NAMESPACE), &[read], ("Group", "system:unauthenticated")),
        bind("system:pennant:approver", None, &answer, ("User", &Component::Scheduler.hub_user())),
    ]
    .concat()
}

pub fn objects() -> Vec<Value> {
    let events = json!({"apiGroups": ["", "events.k8s.io"], "resources": ["events"], "verbs": ["create", "patch"]});
    let scheduler = [
        // A template may be of any kind. The scheduler marks its claim on it and writes its status.
        rule("*", &["*"], &["get", "list", "watch", "patch", "update"]),
        // Without these, the API server refuses even a new annotation on a role or a binding.
        rule(RBAC, &["roles", "clusterroles"], &["escalate", "bind"]),
        rule("work.karmada.io", &["*"], &["create", "delete"]),
        rule("", &["namespaces"], &["create", "delete"]),
        rule("apps.karmada.io", &["workloadrebalancers"], &["delete"]),
        events.clone(),
    ];
    let scheduler_system =
        [rule("", &["configmaps"], &["create"]), rule("coordination.k8s.io", &["leases"], &["create"])];
    let agent = [
        rule("work.karmada.io", &["works"], &["get", "list", "watch", "delete"]),
        rule("work.karmada.io", &["works/status"], &["patch", "update"]),
        rule("cluster.karmada.io", &["clusters"], &["get", "list", "watch", "patch"]),
        rule("cluster.karmada.io", &["clusters/status"], &["get", "patch", "update"]),
        rule("config.karmada.io", &["*"], READ),
        rule("apiextensions.k8s.io", &["customresourcedefinitions"], READ),
        events,
    ];
    let agent_system = [
        named(HUB_CONFIG_MAP, rule("", &["configmaps"], READ)),
        named("pennant-agent", rule("coordination.k8s.io", &["leases"], WRITE)),
        rule("coordination.k8s.io", &["leases"], &["create"]),
    ];
    [
        grant(Component::Scheduler, None, &scheduler),
        grant(Component::Scheduler, Some(SYSTEM_NAMESPACE), &scheduler_system),
        grant(Component::Agent, None, &agent),
        grant(Component::Agent, Some(SYSTEM_NAMESPACE), &agent_system),
        // It stores the tokens that it renews.
        grant(Component::Agent, Some(CLUSTER_NAMESPACE), &[rule("", &["secrets"], &["get", "list", "watch", "patch"])]),
        grant(Component::Webhook, None, &[rule("config.karmada.io", &["*"], READ)]),
    ]
    .concat()
}

pub fn rule(group: &str, resources: &[&str], verbs: &[&str]) -> Value {
    json!({"apiGroups": [group], "resources": resources, "verbs": verbs})
}

pub fn named(name: &str, mut rule: Value) -> Value {
    rule["resourceNames"] = json!([name]);
    rule
}

/// A role and its binding, both named after the user.
fn grant(component: Component, namespace: Option<&str>, rules: &[Value]) -> [Value; 2] {
    let user = component.hub_user();
    bind(&user, namespace, rules, ("User", &user))
}

pub fn bind(name: &str, namespace: Option<&str>, rules: &[Value], (subject_kind, subject): (&str, &str)) -> [Value; 2] {
    let api_version = format!("{RBAC}/v1");
    let (kind, metadata) = match namespace {
        Some(namespace) => ("Role", json!({"name": name, "namespace": namespace})),
        None => ("ClusterRole", json!({"name": name})),
    };
    [
        json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "rules": rules}),
        json!({
            "apiVersion": api_version, "kind": format!("{kind}Binding"), "metadata": metadata,
            "roleRef": {"apiGroup": RBAC, "kind": kind, "name": name},
            "subjects": [{"apiGroup": RBAC, "kind": subject_kind, "name": subject}],
        }),
    ]
}
