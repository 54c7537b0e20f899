//! The hub's side of Pull agents' identity: it answers their certificate requests, and keeps their rights.
//!
//! Both are rare and decide who gets in, so watches only say when to look, and each job reads the hub afresh.

mod approve;
mod judge;
mod rights;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use k8s_openapi::api::certificates::v1::CertificateSigningRequest;
use kube::api::{ApiResource, PartialObjectMeta};
use kube::runtime::watcher::Event;
use kube::{Api, ResourceExt};
use parking_lot::Mutex;
use pennant_crds::cluster::Cluster;
use pennant_crds::keys;
use pennant_enrollment::identity::{Registration, SIGNER, USER_PREFIX};
use pennant_runtime::queue::{Job, Queue, Reconciler, Urgency};
use pennant_runtime::server::Server;
use pennant_runtime::watch::{self, Scope};
use tokio::sync::Notify;
use tokio::time::Instant;

const LOOK_AGAIN: Duration = Duration::from_secs(2);

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Task {
    Answer { request: String },
    Grant { cluster: String },
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Answer { request } => write!(f, "CertificateSigningRequest {request}"),
            Self::Grant { cluster } => write!(f, "the roles of {cluster}'s agent"),
        }
    }
}

enum Progress {
    Done,
    /// An execution namespace is still coming or going.
    Waiting,
}

/// A Cluster's UID and registration.
type Tenure = (Option<String>, Option<Registration>);

struct Agents {
    hub: Server,
    queue: Queue<Task>,
    /// By cluster, as last seen, so that its status writes cause no job.
    registered: Mutex<BTreeMap<String, Tenure>>,
    any_registered: Notify,
}

/// Never ends.
pub async fn serve(hub: Server) {
    // One job at a time, so that two requests cannot both find that a member has no name yet.
    let queue = Queue::new("agents", "hub", 1);
    let agents = Arc::new(Agents { hub, queue, registered: Mutex::default(), any_registered: Notify::new() });
    let follow_rights = async {
        agents.any_registered.notified().await;
        join_all(rights::kinds().iter().map(|kind| agents.follow_rights(kind))).await
    };
    tokio::join!(agents.follow_requests(), agents.follow_clusters(), follow_rights, agents.queue.run(agents.clone()));
}

impl Agents {
    async fn follow_requests(&self) {
        let by_signer = format!("spec.signerName={SIGNER}");
        let scope = Scope { fields: Some(&by_signer), ..Scope::default() };
        watch::follow_api("hub", Api::<CertificateSigningRequest>::all(self.hub.client()), scope, |event| {
            if let Event::Apply(request) | Event::InitApply(request) = event
                && judge::awaits_us(&request)
            {
                self.queue.deliver(&Task::Answer { request: request.name_any() }, Urgency::BULK);
            }
        })
        .await;
    }

    async fn follow_clusters(&self) {
        let scope = Scope { labels: Some(keys::REGISTRATION), ..Scope::default() };
        watch::follow_api("hub", Api::<PartialObjectMeta<Cluster>>::all(self.hub.client()), scope, |event| {
            let mut registered = self.registered.lock();
            match event {
                Event::Init => registered.clear(),
                Event::InitDone => {}
                Event::Delete(cluster) => drop(registered.remove(&cluster.name_any())),
                Event::Apply(cluster) | Event::InitApply(cluster) => {
                    let seen = (cluster.uid(), Registration::of(&cluster.metadata));
                    if registered.insert(cluster.name_any(), seen.clone()) != Some(seen) {
                        self.check(&cluster.name_any());
                        self.any_registered.notify_one();
                    }
                }
            }
        })
        .await;
    }

    async fn follow_rights(&self, kind: &ApiResource) {
        let scope = Scope { labels: Some(keys::AGENT_OF), ..Scope::default() };
        watch::follow(&self.hub, kind, scope, |event| match event {
            Event::Apply(object) | Event::Delete(object) => {
                object.key().name.strip_prefix(USER_PREFIX).into_iter().for_each(|cluster| self.check(cluster));
            }
            // A list does not say what was deleted.
            Event::InitDone => self.registered.lock().keys().for_each(|cluster| self.check(cluster)),
            Event::Init | Event::InitApply(_) => {}
        })
        .await;
    }

    fn check(&self, cluster: &str) {
        self.queue.deliver(&Task::Grant { cluster: cluster.to_owned() }, Urgency::BULK);
    }
}

impl Reconciler<Task> for Agents {
    async fn deliver(self: Arc<Self>, task: &Task) -> anyhow::Result<()> {
        let progress = match task {
            Task::Answer { request } => approve::answer(&self.hub, request).await?,
            Task::Grant { cluster } => rights::provide(&self.hub, cluster).await?,
        };
        if let Progress::Waiting = progress {
            self.queue.schedule(task, Job::Deliver, Instant::now() + LOOK_AGAIN);
        }
        Ok(())
    }
}
