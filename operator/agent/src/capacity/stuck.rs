//! Deployments whose pods find no node.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use pennant_crds::capacity::UnschedulableWorkload;

/// How long a Deployment stays listed after its last stuck pod has gone. The room that the scheduler wrongly saw for
/// those pods is probably still on show.
const COOL_DOWN: SignedDuration = SignedDuration::from_mins(10);
const MAX_LISTED: usize = 200;

/// Namespace and name.
pub type Deployment = (String, String);

/// The pods of one Deployment that have one pod template.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Revision {
    pub deployment: Deployment,
    pub template_hash: String,
}

pub struct Stuck {
    patience: Duration,
    last_stuck: BTreeMap<Deployment, Timestamp>,
}

impl Stuck {
    pub fn new(patience: Duration) -> Self {
        Self { patience, last_stuck: BTreeMap::new() }
    }

    /// `pods` has each pod's revision, and since when it has been unschedulable.
    pub fn report<'a>(
        &mut self,
        pods: impl Iterator<Item = (&'a Revision, Option<Timestamp>)> + Clone,
        now: Timestamp,
    ) -> Vec<UnschedulableWorkload> {
        let deadline = now.checked_sub(self.patience).ok();
        let is_stuck = |since: Option<Timestamp>| since.is_some() && since <= deadline;
        let mut counts = BTreeMap::<&Deployment, Count<'_>>::new();
        for (revision, _) in pods.clone().filter(|(_, since)| is_stuck(*since)) {
            counts.entry(&revision.deployment).or_default().stuck += 1;
        }
        for (revision, _) in pods {
            if let Some(count) = counts.get_mut(&revision.deployment) {
                count.all += 1;
                count.template_hashes.insert(&revision.template_hash);
            }
        }
        self.last_stuck.extend(counts.keys().map(|&deployment| (deployment.clone(), now)));
        self.last_stuck.retain(|_, last| now.duration_since(*last) < COOL_DOWN);

        let listed = self.last_stuck.keys().map(|deployment| {
            let [pods, other_pods] = counts.get(deployment).map_or([0, 0], Count::leaving_and_staying);
            UnschedulableWorkload { namespace: deployment.0.clone(), name: deployment.1.clone(), pods, other_pods }
        });
        let mut listed: Vec<_> = listed.collect();
        listed.sort_by_key(|workload| -workload.pods);
        listed.truncate(MAX_LISTED);
        listed
    }
}

#[derive(Default)]
struct Count<'a> {
    all: i32,
    stuck: i32,
    template_hashes: BTreeSet<&'a str>,
}

impl Count<'_> {
    /// Nothing leaves during a rollout. Each cut of the share would let the Deployment controller take `maxUnavailable`
    /// from the old pods once more, for a revision that may fit nowhere.
    fn leaving_and_staying(&self) -> [i32; 2] {
        let leaving = if self.template_hashes.len() > 1 { 0 } else { self.stuck };
        [leaving, self.all - leaving]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deployment_is_listed_after_the_patience_and_through_the_cool_down() {
        let minute = |minute: i64| Timestamp::from_second(minute * 60).unwrap();
        let [web, fine] = ["web", "fine"]
            .map(|name| Revision { deployment: ("ns".to_owned(), name.to_owned()), ..Revision::default() });
        let pods = [(&fine, None), (&web, None), (&web, Some(minute(0))), (&web, Some(minute(3)))];
        let mut stuck = Stuck::new(Duration::from_mins(5));
        for (now, present, want) in
            [(4, 4, None), (5, 4, Some((1, 2))), (8, 4, Some((2, 1))), (17, 2, Some((0, 0))), (18, 2, None)]
        {
            let report = stuck.report(pods[..present].iter().copied(), minute(now));
            let counts = Vec::from_iter(report.iter().map(|workload| (workload.pods, workload.other_pods)));
            assert_eq!(counts, Vec::from_iter(want), "minute {now}");
        }
    }
}
