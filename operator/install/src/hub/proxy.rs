//! What the member proxy needs on the hub. Its APIService is not here: the webhook adds that once it serves.

use anyhow::Context;
use kube::Client;
use pennant_crds::keys::{CLUSTER_NAMESPACE, SYSTEM_NAMESPACE};
use pennant_enrollment::identity::AGENTS_GROUP;
use pennant_proxy::{GROUP, VERSION};
use pennant_webhook::aggregated::{self, AUTHENTICATION_CONFIG_MAP, SERVICE};
use serde_json::Value;

use super::rbac::{READ, bind, named, rule};
use super::{CALL_TIMEOUT, Webhook};
use crate::install::Component;

fn api_service() -> String {
    aggregated::api_service_name(GROUP, VERSION)
}

/// Removes the APIService of a webhook that has crashed.
pub async fn tidy(hub: &Client) -> anyhow::Result<()> {
    let outcome = tokio::time::timeout(CALL_TIMEOUT, aggregated::withdraw_if_unavailable(hub, &api_service())).await;
    outcome.context("no answer in time")?.context("cannot check the member proxy's APIService")
}

pub fn objects(webhook: &Webhook) -> Vec<Value> {
    let user = Component::Webhook.hub_user();
    let grant = |namespace, rules: &[Value]| bind("system:pennant:proxy", namespace, rules, ("User", &user));
    let everywhere = [
        // The patch asks a Pull agent for a tunnel.
        rule("cluster.karmada.io", &["clusters"], &["get", "patch"]),
        rule("authorization.k8s.io", &["subjectaccessreviews"], &["create"]),
        named(&api_service(), rule("apiregistration.k8s.io", &["apiservices"], &["get", "create", "patch", "delete"])),
    ];
    // For all agents at once, so that those whose roles were made by hand need no new ones. The proxy itself keeps
    // each to its own cluster.
    let tunnels = [rule(GROUP, &["tunnels/proxy"], &["get"])];
    let roles = [
        grant(None, &everywhere),
        grant(Some(CLUSTER_NAMESPACE), &[rule("", &["secrets"], &["get"])]),
        grant(Some(SYSTEM_NAMESPACE), &[named(SERVICE, rule("", &["services"], &["get"]))]),
        grant(Some("kube-system"), &[named(AUTHENTICATION_CONFIG_MAP, rule("", &["configmaps"], READ))]),
        bind("system:pennant:tunnels", None, &tunnels, ("Group", AGENTS_GROUP)),
    ];
    roles.into_iter().flatten().chain(aggregated::service(&webhook.url, &webhook.authority)).collect()
}
