//! What a rehearsal's Works would mean for the members. Pure.

use std::collections::{BTreeMap, BTreeSet};

use pennant_crds::keys;
use pennant_crds::work::{Work, WorkSpec};
use pennant_runtime::object::ObjectId;
use serde::Serialize;
use serde_json::Value;

use crate::model;
use crate::outlet::Rehearsal;
use crate::state::State;

#[derive(Debug, Default)]
pub struct Forecast {
    /// Sorted by template.
    pub effects: Vec<Effect>,
    /// What the forecast leaves out, and why.
    pub doubts: Vec<String>,
}

/// What happens to one template.
#[derive(Debug)]
pub struct Effect {
    pub template: ObjectId,
    /// Sorted by cluster.
    pub moves: Vec<Move>,
    /// What would keep it from a cluster, or from being placed at all.
    pub problems: Vec<String>,
}

/// What happens to one copy. The manifests lack Pennant's own keys, and can hold a Secret's values.
#[derive(Debug)]
pub struct Move {
    pub cluster: String,
    pub fate: Fate,
    /// Dispatching to the cluster is suspended, so it happens only once that ends.
    pub suspended: bool,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Fate {
    Created,
    Changed,
    Deleted,
    /// Deleted once its replacement is healthy.
    Evicted,
    /// No longer wanted there, but left in place.
    Kept,
}

pub(super) fn forecast(
    state: &State,
    rehearsal: &Rehearsal,
    touched: &BTreeSet<ObjectId>,
    unseen: &[(ObjectId, Value)],
) -> anyhow::Result<Forecast> {
    let mut moves = BTreeMap::<ObjectId, Vec<Move>>::new();
    for (key, after) in &rehearsal.written {
        let before = rehearsal.stored.get(key).map(|raw| raw.parse::<Work>()).transpose()?;
        let Some(work) = model::work::Work::digest(&serde_json::from_str(&after.to_string())?) else { continue };
        let change = compare(&work, before, serde_json::from_value(after.clone())?);
        moves.entry(work.template).or_default().extend(change);
    }
    let effect = |id: &ObjectId| {
        let problems = state.outcomes.get(id).map(|outcome| outcome.problems()).unwrap_or_default();
        let moves = moves.remove(id).unwrap_or_default();
        (!moves.is_empty() || !problems.is_empty()).then(|| Effect { template: id.clone(), moves, problems })
    };
    let doubt = |(id, object): &(ObjectId, Value)| {
        if ["config.karmada.io", "apps.karmada.io"].contains(&&*id.kind.group) || &*id.kind.kind == "ClusterTaintPolicy"
        {
            return Some(format!("{id}: the effects of this kind are not previewed"));
        }
        let (_, version) = state.kinds.wanted().find(|(kind, _)| **kind == id.kind)?;
        Some(match state.kinds.served(&id.kind, version) {
            Some(_) => format!(
                "{id}: policies select it as {version}, not {}; write it so for a preview",
                object["apiVersion"]
            ),
            None => format!("{id}: it can be previewed once the hub serves its kind"),
        })
    };
    Ok(Forecast {
        effects: touched.iter().filter_map(effect).collect(),
        doubts: unseen.iter().filter_map(doubt).collect(),
    })
}

/// `None` if the member would see no difference.
fn compare(work: &model::work::Work, before: Option<Work>, after: Work) -> Option<Move> {
    let (was_evicted, is_evicted) = (before.as_ref().is_some_and(is_evicted), work.source.evicted.is_some());
    let (kind, suspended) = (&work.template.kind, work.terms.suspended);
    let stays = work.terms.preserve || pennant_interpreter::holds_data(&kind.group, &kind.kind);
    // The end of a suspension lets a withdrawal through.
    let resumes = |spec: &WorkSpec| spec.suspend_dispatching && !suspended;
    let before = before.map(|it| WorkSpec { withdrawal: it.spec.withdrawal.filter(|_| !resumes(&it.spec)), ..it.spec });
    let (before, after) = (before.and_then(wanted), wanted(after.spec));
    let fate = match (&before, &after) {
        (None, Some(_)) => Fate::Created,
        (Some(_), None) if stays => Fate::Kept,
        (Some(_), None) => Fate::Deleted,
        (Some(_), Some(_)) if is_evicted && !was_evicted => Fate::Evicted,
        _ if before != after => Fate::Changed,
        _ => return None,
    };
    Some(Move { cluster: work.cluster.to_string(), fate, suspended, before, after })
}

fn is_evicted(work: &Work) -> bool {
    let source = work.metadata.annotations.as_ref().and_then(|all| all.get(keys::SOURCE));
    source
        .and_then(|text| serde_json::from_str::<model::work::Source>(text).ok())
        .is_some_and(|it| it.evicted.is_some())
}

/// The manifest, unless it is withdrawn.
fn wanted(spec: WorkSpec) -> Option<Value> {
    let mut manifest = spec.workload.manifests.into_iter().next().filter(|_| spec.withdrawal.is_none())?;
    let metadata = manifest.get_mut("metadata")?.as_object_mut()?;
    for map in ["labels", "annotations"] {
        if let Some(Value::Object(entries)) = metadata.get_mut(map) {
            entries.retain(|key, _| !keys::is_own(key) && key != keys::CONFLICT_RESOLUTION);
            if entries.is_empty() {
                metadata.remove(map);
            }
        }
    }
    Some(manifest)
}
