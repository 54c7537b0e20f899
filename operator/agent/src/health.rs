//! A Cluster's status: readiness, version, APIs and capacity. It is written only when it changes.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use pennant_crds::cluster::{ApiEnablement, ApiResource, Cluster, ClusterStatus};
use pennant_runtime::cache::Cache;
use pennant_runtime::conditions::{self, Verdict};
use pennant_runtime::discovery::Apis;
use pennant_runtime::object::{ObjectKey, Raw};
use pennant_runtime::server::{Server, describe};
use pennant_runtime::watch::{self, Scope};
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};

use crate::capacity::Tracker;
use crate::member::Member;
use crate::{Agent, metrics};

const LOOK_EVERY: Duration = Duration::from_secs(5);
/// The pause after a look that failed, so that work resumes soon after a member returns.
const LOOK_AGAIN: Duration = Duration::from_secs(2);
/// A change of readiness counts once it has lasted this long.
pub const THRESHOLD: Duration = Duration::from_secs(30);

/// Keeps the member's Cluster up to date. Never ends.
pub async fn report(member: &Member) {
    let (server, cluster) = (&member.server, Reporter::new(&member.agent, member.server.name()));
    let capacity = Tracker::new(member.agent.unschedulable_after);
    let look = async {
        let (mut readiness, mut was_healthy) = (Readiness::default(), true);
        let started = Instant::now();
        loop {
            let began = Instant::now();
            let probed = ask(probe(server)).await;
            if probed.is_ok() && !was_healthy {
                member.queue.retry_now();
            }
            was_healthy = probed.is_ok();
            let apis = member.state.lock().kinds.apis().cloned();
            if let Some(seen) = judge(&probed, apis.is_some(), began - started) {
                let (ready, now) = (readiness.observe(seen, began), Timestamp::now());
                let capacity = capacity.capacity(now);
                let update = cluster.update(|status| {
                    conditions::set(&mut status.conditions, "Ready", ready, None, now);
                    apis.iter().for_each(|apis| list_apis(apis, status, now));
                    status.kubernetes_version = probed.ok().or(status.kubernetes_version.take());
                    if let Some(capacity) = capacity {
                        (status.node_summary, status.resource_summary) =
                            (Some(capacity.nodes), Some(capacity.resources));
                    }
                });
                update.await;
            }
            metrics::STATUS_SECONDS.with_label_values(&[server.name()]).observe(began.elapsed().as_secs_f64());
            timeout(if was_healthy { LOOK_EVERY } else { LOOK_AGAIN }, member.news.notified()).await.ok();
        }
    };
    tokio::join!(cluster.follow(&member.news), capacity.follow(server), look);
}

/// What one look says of readiness. A cluster that is Ready before its APIs are known would fit nothing.
fn judge(probed: &Result<String, Verdict>, apis_known: bool, since_start: Duration) -> Option<Verdict> {
    match probed {
        Err(failure) => Some(failure.clone()),
        Ok(_) if apis_known => Some(Verdict::yes("ClusterReady", "it is healthy")),
        Ok(_) => (since_start >= THRESHOLD).then(|| {
            let message = "it is healthy, but does not list its APIs; it needs Kubernetes 1.27 or later";
            Verdict::no("StatusCollectionFailed", message)
        }),
    }
}

/// Returns once `check` lets the member be served. Until then its Cluster is not Ready, and says why.
pub async fn until_usable<F>(agent: &Agent, name: &str, check: impl Fn() -> F)
where
    F: Future<Output = Result<(), Verdict>>,
{
    let Err(mut verdict) = check().await else { return };
    tracing::warn!(member = name, problem = verdict.message, "cannot serve");
    let (cluster, news) = (Reporter::new(agent, name), Notify::new());
    let look = async {
        loop {
            let now = Timestamp::now();
            cluster.update(|status| conditions::set(&mut status.conditions, "Ready", &verdict, None, now)).await;
            timeout(LOOK_AGAIN, news.notified()).await.ok();
            match check().await {
                Ok(()) => return,
                Err(still) => verdict = still,
            }
        }
    };
    tokio::select! {
        () = cluster.follow(&news) => {}
        () = look => {}
    }
}

/// Gives a question to the member the time of one look.
pub async fn ask<T>(question: impl Future<Output = Result<T, Verdict>>) -> Result<T, Verdict> {
    timeout(LOOK_EVERY, question).await.unwrap_or_else(|_| Err(unreachable("no answer")))
}

/// Returns the member's version. It bypasses the bound on requests, so that a busy member does not look dead.
async fn probe(server: &Server) -> Result<String, Verdict> {
    let client = server.client();
    let request = http::Request::get("/readyz").body(Vec::new()).expect("the request is constant");
    match client.request_text(request).await {
        Ok(_) => {}
        Err(kube::Error::Api(status)) if status.code >= 500 => {
            return Err(Verdict::no("ClusterNotReady", format!("its /readyz answers {}", status.code)));
        }
        Err(error) => return Err(unreachable(&describe(&error))),
    }
    client.apiserver_version().await.map(|version| version.git_version).map_err(|error| unreachable(&describe(&error)))
}

pub fn unreachable(why: &str) -> Verdict {
    Verdict::no("ClusterNotReachable", format!("the member's API server cannot be used: {why}"))
}

fn list_apis(apis: &Apis, status: &mut ClusterStatus, now: Timestamp) {
    let mut by_version = BTreeMap::<String, Vec<ApiResource>>::new();
    for served in apis.kinds().flat_map(|(_, versions)| versions) {
        let resource = ApiResource { name: served.resource.plural.clone(), kind: served.resource.kind.clone() };
        by_version.entry(served.resource.api_version.clone()).or_default().push(resource);
    }
    // What an earlier agent saw of a version that fails now still stands.
    for known in status.api_enablements.drain(..).filter(|known| apis.failing().contains(&known.group_version)) {
        by_version.entry(known.group_version).or_insert(known.resources);
    }
    for (group_version, mut resources) in by_version {
        resources.sort_by(|a, b| a.name.cmp(&b.name));
        status.api_enablements.push(ApiEnablement { group_version, resources });
    }
    let failing: Vec<_> = apis.failing().iter().map(String::as_str).collect();
    let complete = match failing[..] {
        [] => Verdict::yes("Complete", "every API answers"),
        _ => Verdict::no("Partial", format!("discovery fails for {}", failing.join(", "))),
    };
    conditions::set(&mut status.conditions, "CompleteAPIEnablements", &complete, None, now);
}

/// Smooths over short outages. The first observation counts at once.
#[derive(Default)]
struct Readiness {
    settled: Option<Verdict>,
    contradicted_since: Option<Instant>,
}

impl Readiness {
    fn observe(&mut self, seen: Verdict, now: Instant) -> &Verdict {
        let settled = self.settled.get_or_insert_with(|| seen.clone());
        if seen.holds == settled.holds || now >= *self.contradicted_since.get_or_insert(now) + THRESHOLD {
            (*settled, self.contradicted_since) = (seen, None);
        }
        settled
    }
}

/// One Cluster on the hub.
struct Reporter<'a> {
    agent: &'a Agent,
    key: ObjectKey,
    cache: Mutex<Cache<Cluster>>,
}

impl<'a> Reporter<'a> {
    fn new(agent: &'a Agent, name: &str) -> Self {
        Self { agent, key: ObjectKey::new("", name), cache: Mutex::default() }
    }

    fn digest(raw: &Raw) -> Option<Cluster> {
        raw.parse_or_skip("Cluster")
    }

    /// Raises `news` when the Cluster appears, or someone else changes its readiness.
    async fn follow(&self, news: &Notify) {
        let by_name = format!("metadata.name={}", self.key.name);
        let scope = Scope { fields: Some(&by_name), ..Scope::default() };
        watch::follow(&self.agent.hub, &self.agent.clusters, scope, |event| {
            for change in self.cache.lock().observe(event, Self::digest) {
                if change.old.map(|old| old.is_ready()) != change.new.map(|new| new.is_ready()) {
                    news.notify_one();
                }
            }
        })
        .await;
    }

    /// A failure is left to the next look.
    async fn update(&self, edit: impl FnOnce(&mut ClusterStatus)) {
        let Some(before) = self.cache.lock().get(&self.key).cloned() else { return };
        let mut after = Cluster::clone(&before);
        edit(after.status.get_or_insert_default());
        if after.status == before.status {
            return;
        }
        match self.agent.hub.object(&self.agent.clusters, &self.key).replace_status(&after).await {
            Ok(reply) => drop(self.cache.lock().remember(&reply, Self::digest)),
            Err(error) if error.is_conflict() => {}
            Err(error) => tracing::warn!(member = &*self.key.name, %error, "cannot write the Cluster's status"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_whose_apis_stay_unknown_is_not_ready() {
        let healthy = || Ok("v1".to_owned());
        for (probed, apis_known, seconds, want) in [
            (healthy(), true, 0, Some("ClusterReady")),
            (healthy(), false, 29, None),
            (healthy(), false, 30, Some("StatusCollectionFailed")),
            (Err(unreachable("refused")), false, 0, Some("ClusterNotReachable")),
        ] {
            assert_eq!(judge(&probed, apis_known, Duration::from_secs(seconds)).map(|seen| seen.reason), want);
        }
    }

    #[test]
    fn a_change_of_readiness_has_to_last() {
        let (mut readiness, start) = (Readiness::default(), Instant::now());
        for (second, healthy, want) in [
            (0, true, true),
            (5, false, true),
            (30, true, true),
            (40, false, true),
            (69, false, true),
            (70, false, false),
            (75, true, false),
            (105, true, true),
        ] {
            let seen = Verdict { holds: Some(healthy), ..Verdict::yes("R", "") };
            assert_eq!(readiness.observe(seen, start + Duration::from_secs(second)).holds, Some(want), "at {second} s");
        }
    }
}
