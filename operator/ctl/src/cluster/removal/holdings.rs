//! What a cluster's Works hold: what a purge does with each object, and why a removal waits.

use kube::api::ListParams;
use kube::{Api, ResourceExt};
use pennant_crds::cluster::Cluster;
use pennant_crds::keys;
use pennant_crds::work::{Withdrawal, Work};
use pennant_runtime::conditions;
use pennant_runtime::object::{GroupKind, ObjectId};
use pennant_runtime::server::Server;

const PAGE_SIZE: u32 = 250;
const MOST_EXAMPLES: usize = 10;

/// One object of a Work, without its content.
#[derive(Default)]
pub struct Holding {
    /// Its kind and name.
    pub object: String,
    kind: GroupKind,
    /// The scheduler gives no orders about such a Work.
    hand_written: bool,
    preserved: bool,
    suspended: bool,
    withdrawal: Option<Withdrawal>,
    /// What the agent says it waits for.
    obstacle: Option<String>,
}

pub async fn list(hub: &Server, cluster: &str) -> anyhow::Result<Vec<Holding>> {
    let works = Api::<Work>::namespaced(hub.client(), &keys::execution_namespace(cluster));
    let (mut params, mut holdings) = (ListParams::default().limit(PAGE_SIZE), Vec::new());
    loop {
        let page = hub.call(works.list(&params)).await?;
        holdings.extend(page.items.iter().flat_map(Holding::all_in));
        match page.metadata.continue_.filter(|token| !token.is_empty()) {
            Some(token) => params = params.continue_token(&token),
            None => break,
        }
    }
    holdings.sort_by(|a, b| a.object.cmp(&b.object));
    Ok(holdings)
}

impl Holding {
    fn all_in(work: &Work) -> impl Iterator<Item = Self> {
        let waits = work.status.as_ref().and_then(|status| conditions::find(&status.conditions, "Withdrawn"));
        work.spec.workload.manifests.iter().filter_map(ObjectId::of).map(move |id| Self {
            object: id.to_string(),
            kind: id.kind,
            hand_written: !work.annotations().contains_key(keys::SOURCE),
            preserved: work.spec.preserve_resources_on_deletion,
            suspended: work.spec.suspend_dispatching,
            withdrawal: work.spec.withdrawal,
            obstacle: waits.map(|condition| condition.message.clone()),
        })
    }

    /// Whether a purge would wait for dispatching to be resumed.
    pub fn is_suspended(&self) -> bool {
        self.suspended && !self.hand_written && matches!(self.withdrawal, None | Some(Withdrawal::Rescheduled))
    }

    /// One line of a purge's list.
    pub fn fate(&self) -> String {
        let Self { object, kind: GroupKind { group, kind }, .. } = self;
        let reason = match self.withdrawal {
            None if self.hand_written => "its Work was written by hand",
            Some(Withdrawal::Released) => "it is being released",
            _ if self.preserved => "its policy sets preserveResourcesOnDeletion",
            None | Some(Withdrawal::Rescheduled) if pennant_interpreter::holds_data(group, kind) => "it holds data",
            _ if pennant_interpreter::contents(group, kind).is_some() => {
                return format!("delete {object}, if Pennant made it and it ends up empty");
            }
            _ => return format!("delete {object}"),
        };
        format!("keep   {object}: {reason}")
    }
}

/// Why a Cluster that was deleted is still there.
pub fn blockers(cluster: &Cluster, holdings: &[Holding]) -> Vec<String> {
    let (own, foreign): (Vec<_>, Vec<_>) = cluster.finalizers().iter().partition(|it| *it == keys::CLUSTER_FINALIZER);
    let mut lines = if own.is_empty() { Vec::new() } else { own_blockers(cluster, holdings) };
    lines.extend(foreign.iter().map(|finalizer| format!("the finalizer {finalizer} waits for its own controller")));
    lines
}

fn own_blockers(cluster: &Cluster, holdings: &[Holding]) -> Vec<String> {
    let left = Vec::from_iter(holdings.iter().filter(|holding| !holding.hand_written));
    let waits_for_agent = !left.is_empty() && (cluster.is_ready() || cluster.is_to_be_purged());
    if !waits_for_agent || left.iter().any(|holding| holding.withdrawal.is_none()) {
        return vec!["the scheduler has not finished with it; check that the scheduler runs".to_owned()];
    }
    if !cluster.is_ready() {
        let why = cluster.ready_condition().map_or("it has never reported", |ready| &ready.message);
        return vec![format!("{} objects wait for the member, which is not Ready: {why}", left.len())];
    }
    let explained = left.iter().filter_map(|it| Some(format!("{}: {}", it.object, it.obstacle.as_ref()?)));
    let mut lines = Vec::from_iter(explained.take(MOST_EXAMPLES));
    if let rest @ 1.. = left.len() - lines.len() {
        lines.push(format!("{rest} objects wait for the agent; check that it runs and that the member answers"));
    }
    lines
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn holding(kind: &str, withdrawal: Option<Withdrawal>) -> Holding {
        Holding { object: kind.into(), kind: GroupKind::new("v1", kind), withdrawal, ..Holding::default() }
    }

    #[test]
    fn a_purge_lists_what_stays_and_why() {
        for (holding, want) in [
            (holding("Secret", None), "delete Secret"),
            (holding("Namespace", None), "delete Namespace, if"),
            (holding("PersistentVolumeClaim", None), "keep"),
            (holding("PersistentVolumeClaim", Some(Withdrawal::TemplateDeleted)), "delete"),
            (holding("Secret", Some(Withdrawal::Released)), "keep"),
            (Holding { preserved: true, ..holding("Secret", None) }, "keep"),
            (Holding { hand_written: true, ..holding("Secret", None) }, "keep"),
        ] {
            assert!(holding.fate().starts_with(want), "{}", holding.fate());
        }
    }

    #[test]
    fn what_blocks_a_removal_is_named() {
        let ordered = || holding("Secret", Some(Withdrawal::Rescheduled));
        let held = Holding { obstacle: Some("waits for a finalizer".into()), ..ordered() };
        for (finalizer, ready, holding, want) in [
            (keys::CLUSTER_FINALIZER, "True", holding("Secret", None), "the scheduler has not"),
            (keys::CLUSTER_FINALIZER, "True", ordered(), "1 objects wait for the agent"),
            (keys::CLUSTER_FINALIZER, "True", held, "Secret: waits for a finalizer"),
            (keys::CLUSTER_FINALIZER, "False", ordered(), "not Ready: no answer"),
            ("example.com/backup", "True", ordered(), "the finalizer example.com/backup"),
        ] {
            let cluster = json!({
                "metadata": {"uid": "u", "annotations": {keys::PURGE: "u"}, "finalizers": [finalizer]},
                "spec": {"syncMode": "Push"},
                "status": {"conditions": [{
                    "type": "Ready", "status": ready, "reason": "R", "message": "no answer",
                    "lastTransitionTime": "2027-01-01T00:00:00Z",
                }]},
            });
            let lines = blockers(&serde_json::from_value(cluster).unwrap(), &[holding]);
            assert!(matches!(&lines[..], [line] if line.contains(want)), "{lines:?}");
        }
    }
}
