//! The kinds that an API server serves, kept current.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::ApiResource;
use kube::core::discovery::v2::{ACCEPT_AGGREGATED_DISCOVERY_V2, APIGroupDiscovery, APIGroupDiscoveryList};
use kube::core::{GroupVersion, PartialObjectMeta};
use kube::runtime::watcher::Event;
use kube::{Api, Client};
use tokio::sync::Notify;

use crate::object::GroupKind;
use crate::queue::backoff;
use crate::server::{Error, Server};
use crate::watch::{self, Scope};

/// Catches what no CRD announces: aggregated APIs and upgrades.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// A kind in one version.
#[derive(Clone, Debug, PartialEq)]
pub struct Served {
    pub resource: ApiResource,
    pub namespaced: bool,
    /// It can be listed and deleted.
    pub deletable: bool,
    /// It can be watched as well.
    pub watchable: bool,
    pub has_status: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Apis {
    /// Each kind's versions, the preferred one first.
    kinds: BTreeMap<GroupKind, Vec<Arc<Served>>>,
    /// The API versions whose server does not answer.
    failing: BTreeSet<String>,
}

impl Apis {
    /// Asks the server, in two requests.
    pub async fn read(server: &Server) -> Result<Self, Error> {
        let mut apis = Self::default();
        server.call(groups(&server.client(), "")).await?.iter().for_each(|group| apis.add(group));
        if apis.kinds.is_empty() {
            return Err(Error::Unreachable("it has no aggregated discovery; Kubernetes 1.27 or later has".into()));
        }
        Ok(apis)
    }

    fn add(&mut self, group: &APIGroupDiscovery) {
        let name = group.metadata.as_ref().and_then(|metadata| metadata.name.as_deref()).unwrap_or_default();
        for version in &group.versions {
            let group_version = GroupVersion::gv(name, version.version.as_deref().unwrap_or_default());
            if version.freshness.as_deref() == Some("Stale") {
                self.failing.insert(group_version.api_version());
            }
            for found in &version.resources {
                let kind = found.response_kind.as_ref().and_then(|kind| kind.kind.as_deref());
                let Some((kind, plural)) = kind.filter(|kind| !kind.is_empty()).zip(found.resource.as_deref()) else {
                    continue;
                };
                let can = |verb| found.verbs.iter().any(|has| has == verb);
                let served = Served {
                    resource: ApiResource::from_gvk_with_plural(&group_version.clone().with_kind(kind), plural),
                    namespaced: found.scope.as_deref() == Some("Namespaced"),
                    deletable: can("list") && can("delete"),
                    watchable: can("list") && can("delete") && can("watch"),
                    has_status: found.subresources.iter().any(|it| it.subresource.as_deref() == Some("status")),
                };
                let kind = GroupKind { group: name.into(), kind: kind.into() };
                self.kinds.entry(kind).or_default().push(Arc::new(served));
            }
        }
    }

    /// Keeps what `earlier` knew of the versions that are failing now.
    fn fill_in(&mut self, earlier: &Self) {
        for (kind, versions) in &earlier.kinds {
            for served in versions.iter().filter(|served| self.failing.contains(&served.resource.api_version)) {
                let known = self.kinds.entry(kind.clone()).or_default();
                if known.iter().all(|other| other.resource != served.resource) {
                    known.push(served.clone());
                }
            }
        }
    }

    pub fn find(&self, kind: &GroupKind, api_version: &str) -> Option<&Arc<Served>> {
        self.kinds.get(kind)?.iter().find(|served| served.resource.api_version == api_version)
    }

    /// The kind in its preferred version.
    pub fn preferred(&self, kind: &GroupKind) -> Option<&Arc<Served>> {
        self.kinds.get(kind)?.first()
    }

    /// Every kind with its versions, the preferred one first.
    pub fn kinds(&self) -> impl Iterator<Item = (&GroupKind, &[Arc<Served>])> {
        self.kinds.iter().map(|(kind, versions)| (kind, versions.as_slice()))
    }

    /// The API versions whose discovery fails, and whose kinds are therefore in doubt.
    pub fn failing(&self) -> &BTreeSet<String> {
        &self.failing
    }
}

/// The API groups of the server at the path `root`, the core group first and the rest by preference.
pub async fn groups(client: &Client, root: &str) -> kube::Result<Vec<APIGroupDiscovery>> {
    let mut groups = Vec::new();
    for path in ["api", "apis"] {
        let request = http::Request::get(format!("{root}/{path}")).header("accept", ACCEPT_AGGREGATED_DISCOVERY_V2);
        let text = client.request_text(request.body(Vec::new()).map_err(kube::Error::HttpError)?).await?;
        groups.extend(parse_groups(&text).map_err(kube::Error::SerdeError)?);
    }
    Ok(groups)
}

/// An aggregated API that lists a subresource without its parent gets a parent whose verbs are null, which kube refuses.
fn parse_groups(text: &str) -> serde_json::Result<Vec<APIGroupDiscovery>> {
    Ok(serde_json::from_str::<APIGroupDiscoveryList>(&text.replace(r#""verbs":null"#, r#""verbs":[]"#))?.items)
}

/// Hands `handle` the server's kinds once they are known, and again whenever they change. Never ends.
pub async fn follow(server: &Server, mut handle: impl FnMut(Arc<Apis>)) {
    let crds_changed = Notify::new();
    let crds = Api::<PartialObjectMeta<CustomResourceDefinition>>::all(server.client());
    let announce = watch::follow_api(server.name(), crds, Scope::default(), |event| {
        if !matches!(event, Event::Init | Event::InitApply(_)) {
            crds_changed.notify_one();
        }
    });
    let refresh = async {
        let (mut known, mut rounds) = (None::<Arc<Apis>>, 0);
        loop {
            match Apis::read(server).await {
                Ok(mut apis) => {
                    known.iter().for_each(|earlier| apis.fill_in(earlier));
                    if known.as_deref() != Some(&apis) {
                        handle(known.insert(Arc::new(apis)).clone());
                    }
                }
                Err(error) => tracing::debug!(server = server.name(), %error, "discovery failed"),
            }
            // Discovery trails a CRD by a moment, so look again soon, and then ever less often.
            rounds += 2;
            if tokio::time::timeout(backoff(rounds, LONGEST_PAUSE), crds_changed.notified()).await.is_ok() {
                rounds = 0;
            }
        }
    };
    tokio::join!(announce, refresh);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn apis(versions: serde_json::Value) -> Apis {
        let mut apis = Apis::default();
        apis.add(&serde_json::from_value(json!({"metadata": {"name": "example.test"}, "versions": versions})).unwrap());
        apis
    }

    #[test]
    fn a_resource_without_verbs_does_not_hide_the_others() {
        let resources = json!([{"resource": "consoles", "verbs": null}, {"resource": "widgets", "verbs": ["get"]}]);
        let groups = parse_groups(&json!({"items": [{"versions": [{"resources": resources}]}]}).to_string());
        assert_eq!(groups.unwrap()[0].versions[0].resources[1].verbs, ["get"]);
    }

    #[test]
    fn a_failing_version_keeps_its_kinds_and_a_removed_one_does_not() {
        let widget = GroupKind::new("example.test/v1", "Widget");
        let resources = json!([{"resource": "widgets", "responseKind": {"kind": "Widget"}}]);
        let earlier = apis(json!([{"version": "v1", "resources": resources}]));
        for (versions, served) in [(json!([{"version": "v1", "freshness": "Stale"}]), true), (json!([]), false)] {
            let mut now = apis(versions);
            now.fill_in(&earlier);
            assert_eq!(now.find(&widget, "example.test/v1").is_some(), served);
            assert_eq!(now.failing().is_empty(), !served);
        }
    }
}
