//! Deployments whose pods find no node.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use pennant_crds::capacity::UnschedulableWorkload;

/// How long a Deployment stays listed after its last stuck pod has gone. The room that the scheduler wrongly saw for
/// those pods is probably still on show.
const COOL_DOWN: SignedDuration = SignedDuration::from_mins(10);
const MAX_LISTED: usize = 200;

/// Namespace and name.
pub type Deployment = (String, String);

pub struct Stuck {
    patience: Duration,
    last_stuck: BTreeMap<Deployment, Timestamp>,
}

impl Stuck {
    pub fn new(patience: Duration) -> Self {
        Self { patience, last_stuck: BTreeMap::new() }
    }

    /// `pods` has each pod's Deployment, and since when it has been unschedulable.
    pub fn report<'a>(
        &mut self,
        pods: impl Iterator<Item = (&'a Deployment, Option<Timestamp>)> + Clone,
        now: Timestamp,
    ) -> Vec<UnschedulableWorkload> {
        let deadline = now.checked_sub(self.patience).ok();
        let is_stuck = |since: Option<Timestamp>| since.is_some() && since <= deadline;
        let mut counts = BTreeMap::<&Deployment, [i32; 2]>::new();
        for (deployment, _) in pods.clone().filter(|(_, since)| is_stuck(*since)) {
            counts.entry(deployment).or_default()[0] += 1;
        }
        for (deployment, _) in pods.filter(|(_, since)| !is_stuck(*since)) {
            if let Some([_, others]) = counts.get_mut(deployment) {
                *others += 1;
            }
        }
        self.last_stuck.extend(counts.keys().map(|&deployment| (deployment.clone(), now)));
        self.last_stuck.retain(|_, last| now.duration_since(*last) < COOL_DOWN);

        let listed = self.last_stuck.keys().map(|deployment| {
            let [pods, other_pods] = counts.get(deployment).copied().unwrap_or_default();
            UnschedulableWorkload { namespace: deployment.0.clone(), name: deployment.1.clone(), pods, other_pods }
        });
        let mut listed: Vec<_> = listed.collect();
        listed.sort_by_key(|workload| -workload.pods);
        listed.truncate(MAX_LISTED);
        listed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deployment_is_listed_after_the_patience_and_through_the_cool_down() {
        let minute = |minute: i64| Timestamp::from_second(minute * 60).unwrap();
        let (web, fine) = (("ns".to_owned(), "web".to_owned()), ("ns".to_owned(), "fine".to_owned()));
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
