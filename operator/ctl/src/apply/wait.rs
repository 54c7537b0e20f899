//! Waiting until the members have what was applied.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use anyhow::Context;
use futures::future::try_join_all;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use kube::Api;
use kube::api::{ApiResource, ListParams};
use kube::runtime::watcher::Event;
use pennant_crds::work::{ClusterResourceBinding, Health, ResourceBinding};
use pennant_runtime::conditions;
use pennant_runtime::object::Raw;
use pennant_runtime::watch::{self, Scope};
use tokio::time::{Instant, sleep};

use super::batch::POLL;
use super::endpoint::{Address, Endpoint, explain};
use crate::output;

const LONGEST_LISTING: Duration = Duration::from_secs(30);
const SHOWN_PROBLEMS: usize = 20;
const SHOWN_CLUSTERS: usize = 5;
/// Stands for the clusters of an object that has none yet.
const UNPLACED: &str = "(hub)";
const CONFLICT: &str = "already exists in the member";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Goal {
    /// Every member has the objects, and they are healthy
    #[value(alias = "true")]
    Ready,
    /// Every member has the objects
    Applied,
    #[value(name = "false", hide = true)]
    Nothing,
}

pub struct Awaited {
    pub address: Address,
    pub uid: String,
    /// The resource version of the edit, if there was one.
    pub edited_at: u64,
    /// Where it has to go. If empty, wherever it is placed.
    pub clusters: Vec<String>,
    /// The policy that holds it in place of the generated one.
    pub rival: Option<Address>,
}

#[derive(Clone, Debug, PartialEq)]
enum State {
    Done,
    Pending(String),
    /// Waiting would not help.
    Failed(String),
}

/// The object's state in each of its clusters.
fn judge(awaited: &Awaited, binding: Option<&ResourceBinding>, goal: Goal) -> Vec<(String, State)> {
    let everywhere = |reason: &str| {
        let clusters =
            awaited.clusters.iter().map(String::as_str).chain(awaited.clusters.is_empty().then_some(UNPLACED));
        clusters.map(|cluster| (cluster.to_owned(), State::Pending(reason.to_owned()))).collect()
    };
    let version = |binding: &ResourceBinding| binding.spec.resource.resource_version.as_ref()?.parse::<u64>().ok();
    let current = binding.filter(|binding| version(binding).unwrap_or(0) >= awaited.edited_at);
    let Some((binding, status)) = current.and_then(|binding| Some((binding, binding.status.as_ref()?))) else {
        return everywhere("the scheduler has not taken it up");
    };
    if let Some(unplaced) = conditions::find(&status.conditions, "Scheduled").filter(|it| it.status == "False") {
        return everywhere(&unplaced.message);
    }
    if status.scheduler_observed_generation != binding.metadata.generation || status.aggregated_status.is_empty() {
        return everywhere("no answer yet");
    }
    let state = |cluster: &String| {
        let Some(item) = status.aggregated_status.iter().find(|item| item.cluster_name == *cluster) else {
            return match &awaited.rival {
                Some(rival) => State::Failed(format!("{rival} holds it, and does not send it there")),
                None => State::Pending("the cluster is not chosen; it may be tainted, or not serve this kind".into()),
            };
        };
        match item.applied_message.as_deref().unwrap_or("no answer yet") {
            _ if item.applied && goal == Goal::Ready && item.health == Health::Unhealthy => {
                State::Pending("applied, but not healthy".into())
            }
            _ if item.applied => State::Done,
            // The member's own will do.
            reason if reason.contains(CONFLICT) && awaited.address.id.kind.is_core("Namespace") => State::Done,
            reason if reason.contains(CONFLICT) || reason.contains(" is invalid: ") => State::Failed(reason.into()),
            reason => State::Pending(reason.into()),
        }
    };
    let placed = status.aggregated_status.iter().map(|item| &item.cluster_name).filter(|_| awaited.clusters.is_empty());
    awaited.clusters.iter().chain(placed).map(|cluster| (cluster.clone(), state(cluster))).collect()
}

/// Shows each cluster's progress, says what is missing at the end, and tells whether nothing is.
pub async fn until(goal: Goal, all: &[Awaited], hub: &Endpoint, patience: Duration) -> anyhow::Result<bool> {
    let namespaces: BTreeSet<_> = all.iter().map(|awaited| awaited.address.id.key.namespace()).collect();
    let (by_uid, unlisted) = (RefCell::new(HashMap::new()), Cell::new(namespaces.len()));
    let follow = async |namespace: Option<&str>| -> anyhow::Result<()> {
        let (client, resource) = (hub.server.client(), bindings(namespace));
        let api = match namespace {
            Some(namespace) => Api::<Raw>::namespaced_with(client, namespace, &resource),
            None => Api::all_with(client, &resource),
        };
        // A watch would be refused in silence.
        let trial = hub.server.call(api.list_metadata(&ListParams::default().limit(1))).await;
        trial.map_err(explain).context("--wait cannot read the bindings")?;
        watch::follow_api("hub", api, Scope::default(), |event| {
            unlisted.update(|count| count.saturating_sub(matches!(event, Event::InitDone).into()));
            if let Event::Apply(raw) | Event::InitApply(raw) = event
                && let Ok(binding) = raw.parse::<ResourceBinding>()
            {
                by_uid.borrow_mut().insert(binding.spec.resource.uid.clone().unwrap_or_default(), binding);
            }
        })
        .await;
        Ok(())
    };
    let (began, mut progress) = (Instant::now(), Progress::default());
    let settle = async {
        loop {
            let states: Vec<_> = all.iter().map(|it| judge(it, by_uid.borrow().get(&it.uid), goal)).collect();
            progress.show(&states);
            let is_pending = states.iter().flatten().any(|(_, state)| matches!(state, State::Pending(_)));
            // However short the time, the reason for failing is to be a true one.
            let grace = if unlisted.get() > 0 { LONGEST_LISTING } else { Duration::ZERO };
            if !is_pending || began.elapsed() > patience + grace {
                return (states, is_pending);
            }
            sleep(POLL).await;
        }
    };
    let (states, timed_out) = tokio::select! {
        Err(error) = try_join_all(namespaces.into_iter().map(follow)) => return Err(error),
        outcome = settle => outcome,
    };
    drop(progress);
    for (cluster, (done, total)) in tally(&states).into_iter().filter(|(cluster, _)| *cluster != UNPLACED) {
        output::warn(format_args!("{cluster}: {done}/{total} {}", super::flags::spelled(&goal)));
    }
    let problems: Vec<_> = all.iter().zip(&states).flat_map(|(awaited, states)| problems(awaited, states)).collect();
    problems.iter().take(SHOWN_PROBLEMS).for_each(|problem| output::warn(format_args!("error: {problem}")));
    if problems.len() > SHOWN_PROBLEMS {
        output::warn(format_args!("error: and {} more", problems.len() - SHOWN_PROBLEMS));
    }
    if timed_out {
        output::warn(format_args!("error: timed out after {patience:?}; the hub goes on trying"));
    }
    Ok(problems.is_empty())
}

/// The kind that binds the objects of a namespace, or those of none.
pub fn bindings(namespace: Option<&str>) -> ApiResource {
    match namespace {
        Some(_) => ApiResource::erase::<ResourceBinding>(&()),
        None => ApiResource::erase::<ClusterResourceBinding>(&()),
    }
}

/// One line for each reason.
fn problems(awaited: &Awaited, states: &[(String, State)]) -> Vec<String> {
    let mut clusters = BTreeMap::<&str, Vec<&str>>::new();
    for (cluster, state) in states {
        if let State::Pending(reason) | State::Failed(reason) = state {
            clusters.entry(reason).or_default().push(cluster);
        }
    }
    let line = |(reason, names): (&str, Vec<&str>)| {
        let place = match names.split_at_checked(SHOWN_CLUSTERS) {
            _ if names == [UNPLACED] => String::new(),
            Some((shown, rest)) if !rest.is_empty() => format!(" in {} and {} more", shown.join(", "), rest.len()),
            _ => format!(" in {}", names.join(", ")),
        };
        format!("{}{place}: {reason}", awaited.address)
    };
    clusters.into_iter().map(line).collect()
}

/// For each cluster, how many objects are done and how many there are.
fn tally(states: &[Vec<(String, State)>]) -> BTreeMap<&str, (u64, u64)> {
    let mut counts = BTreeMap::<&str, (u64, u64)>::new();
    for (cluster, state) in states.iter().flatten() {
        let (done, total) = counts.entry(cluster).or_default();
        (*done, *total) = (*done + u64::from(*state == State::Done), *total + 1);
    }
    counts
}

/// A bar for each cluster. It draws only on a terminal, and is wiped when it is dropped.
#[derive(Default)]
struct Progress {
    screen: MultiProgress,
    bars: HashMap<String, ProgressBar>,
}

impl Progress {
    fn show(&mut self, states: &[Vec<(String, State)>]) {
        let counts = tally(states);
        self.bars.retain(|cluster, _| counts.contains_key(cluster.as_str()));
        for (cluster, (done, total)) in counts {
            let bar = self.bars.entry(cluster.to_owned()).or_insert_with(|| {
                let style = ProgressStyle::with_template("{prefix:20} {bar:20} {pos}/{len} {wide_msg}");
                let bar = ProgressBar::new(total).with_style(style.expect("the template is valid"));
                self.screen.add(bar.with_prefix(cluster.to_owned()).with_finish(ProgressFinish::AndClear))
            });
            let reason = states.iter().flatten().find_map(|(name, state)| match state {
                State::Pending(reason) | State::Failed(reason) if name == cluster => Some(reason.clone()),
                _ => None,
            });
            bar.set_length(total);
            bar.set_position(done);
            bar.set_message(reason.unwrap_or_default());
        }
    }
}

#[cfg(test)]
mod tests {
    use pennant_runtime::object::ObjectKey;
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn only_an_answer_about_this_edit_ends_the_wait() {
        let address = Address::new(bindings(None), ObjectKey::new("", "web"));
        let awaited = Awaited { address, uid: "u".into(), edited_at: 10, clusters: vec!["one".into()], rival: None };
        let ready = json!({
            "apiVersion": "work.karmada.io/v1alpha2", "kind": "ResourceBinding",
            "metadata": {"generation": 2},
            "spec": {"resource": {"apiVersion": "v1", "kind": "Pod", "name": "web", "resourceVersion": "10"}},
            "status": {
                "schedulerObservedGeneration": 2,
                "aggregatedStatus": [{"clusterName": "one", "applied": true, "health": "Healthy"}],
            },
        });
        let conflict = json!({"clusterName": "one", "appliedMessage": CONFLICT});
        for (pointer, value, goal, want) in [
            ("/spec/resource/resourceVersion", json!("11"), Goal::Ready, "Done"),
            ("/spec/resource/resourceVersion", json!("9"), Goal::Ready, "Pending"),
            ("/metadata/generation", json!(3), Goal::Ready, "Pending"),
            ("/status/aggregatedStatus/0/clusterName", json!("two"), Goal::Ready, "Pending"),
            ("/status/aggregatedStatus/0/health", json!("Unhealthy"), Goal::Ready, "Pending"),
            ("/status/aggregatedStatus/0/health", json!("Unhealthy"), Goal::Applied, "Done"),
            ("/status/aggregatedStatus/0", conflict, Goal::Applied, "Failed"),
        ] {
            let mut binding: Value = ready.clone();
            *binding.pointer_mut(pointer).unwrap() = value;
            let states = judge(&awaited, Some(&serde_json::from_value(binding).unwrap()), goal);
            assert!(
                matches!(&states[..], [(_, state)] if format!("{state:?}").starts_with(want)),
                "{pointer} {states:?}"
            );
        }
    }
}
