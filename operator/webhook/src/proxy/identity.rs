//! Who a caller is in a member.

use std::time::Duration;

use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use k8s_openapi::api::rbac::v1::ClusterRoleBinding;
use kube::api::ApiResource;
use pennant_crds::keys::PROXY_ADMINISTRATORS;
use pennant_proxy::Failure;
use pennant_runtime::object::ObjectKey;
use pennant_runtime::server::{Error, Server};
use serde_json::json;

use super::members::hub_failure;
use crate::aggregated::Caller;

/// Before every user and group, so that no name on the hub is a `system:` name, or anyone else's, in a member.
const PREFIX: &str = "pennant:";
const MASTERS: &str = "system:masters";

/// On many hubs the administrator has a binding to `cluster-admin` instead of the group. Such a user could
/// impersonate the group there anyway.
pub async fn is_administrator(caller: &Caller, hub: &Server) -> Result<bool, Failure> {
    Ok(caller.groups.iter().any(|group| group == MASTERS) || caller.administers(hub).await.map_err(hub_failure)?)
}

pub fn impersonation(caller: &Caller, is_administrator: bool) -> Result<HeaderMap, Failure> {
    let groups = caller.groups.iter().map(String::as_str).filter(|group| *group != MASTERS);
    let groups = groups.chain(is_administrator.then_some(MASTERS)).map(|group| ("impersonate-group", group));
    let header = |(header, name): (&'static str, &str)| {
        Some((HeaderName::from_static(header), HeaderValue::from_bytes(format!("{PREFIX}{name}").as_bytes()).ok()?))
    };
    let headers = [("impersonate-user", caller.user.as_str())].into_iter().chain(groups).map(header);
    let headers: Option<HeaderMap> = headers.collect();
    headers.ok_or_else(|| Failure::new(StatusCode::BAD_REQUEST, "the caller's name does not fit a header"))
}

/// Makes the hub's administrators those of the member. A binding that exists stays as the member's owner has it.
pub async fn admit_administrators(member: &Server) -> Result<(), Error> {
    let (rbac, group) = ("rbac.authorization.k8s.io", format!("{PREFIX}{MASTERS}"));
    let binding = json!({
        "metadata": {"name": PROXY_ADMINISTRATORS},
        "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"apiGroup": rbac, "kind": "Group", "name": group}],
    });
    let (resource, key) = (ApiResource::erase::<ClusterRoleBinding>(&()), ObjectKey::new("", PROXY_ADMINISTRATORS));
    match member.object(&resource, &key).create(&binding).await {
        Err(error) if error.is_conflict() => return Ok(()),
        created => created?,
    };
    tracing::info!(member = member.name(), "bound the hub's administrators to cluster-admin");
    // The member's authoriser learns of it a moment later.
    let administrator = Caller { groups: vec![group], ..Caller::default() };
    for _ in 0..40 {
        if administrator.administers(member).await? {
            break;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_gets_the_prefix_and_only_an_administrator_is_a_master() {
        for (user, groups, is_administrator, want) in [
            ("system:node:a", &["system:nodes"][..], false, &["pennant:system:node:a", "pennant:system:nodes"][..]),
            ("zoë", &["ops"], true, &["pennant:zoë", "pennant:ops", "pennant:system:masters"]),
            ("root", &["system:masters"], true, &["pennant:root", "pennant:system:masters"]),
            ("eve", &["pennant:system:masters"], false, &["pennant:eve", "pennant:pennant:system:masters"]),
        ] {
            let groups = groups.iter().map(|group| group.to_string()).collect();
            let headers = impersonation(&Caller { user: user.into(), groups, ..Caller::default() }, is_administrator);
            let names: Vec<_> = headers.iter().flat_map(HeaderMap::values).map(HeaderValue::as_bytes).collect();
            assert_eq!(names, want.iter().map(|name| name.as_bytes()).collect::<Vec<_>>());
        }
    }
}
