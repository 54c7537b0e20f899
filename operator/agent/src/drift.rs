//! A copy that no longer is what the member made of Pennant's last write: what changed, and what to do about it.

mod compare;
mod ledger;
mod managers;
mod verdict;

use jiff::Timestamp;
use pennant_crds::work::WorkStatus;
use pennant_runtime::conditions::{self, Verdict, whole_seconds};
use pennant_runtime::object::{ObjectId, Packed};
use pennant_runtime::server;
use serde_json::Value;

use crate::apply::{Situation, Step};
use crate::member::Member;
use crate::member::live::Live;
use crate::member::order::{Manifest, Order};
use compare::Difference;
pub use ledger::Ledger;
use managers::Managers;
use verdict::Findings;

const CONDITION: &str = "Drifted";

impl Member {
    /// `update` is what a repair would send.
    pub(crate) async fn answer_drift(
        &self,
        order: &Order,
        manifest @ Manifest { id, .. }: &Manifest,
        situation: &Situation,
        mut update: Value,
        observed: &Value,
        live: &Live,
    ) -> anyhow::Result<Step> {
        let findings = self.find_drift(order, id, situation, &update, observed).await?;
        if findings.is_empty() {
            return Ok(self.accept_as_it_is(id, situation, live));
        }
        if !findings.repairs {
            self.state.lock().drift.record(id, findings.report);
            return Ok(Step::InSync);
        }
        if let Some(next) = self.state.lock().pace_repair(order) {
            return Ok(Step::Paced(next));
        }
        findings.left.iter().for_each(|path| path.retain(&mut update, observed));
        let reply = self.replace(manifest, situation, &update).await;
        if !reply.as_ref().is_err_and(server::Error::is_conflict) {
            self.state.lock().drift.record(id, if reply.is_ok() { findings.report } else { findings.unrepaired });
        }
        let reply = reply?;
        if findings.left.is_empty() {
            self.keep_receipt(order, manifest, situation, &reply)?;
        } else if let Some(live) = Live::digest(&reply, &situation.served.resource) {
            // The old receipt stays, to tell a later agent that the copy still differs.
            self.state.lock().remember_object(id, &situation.served, &reply, live);
        }
        Ok(Step::Wrote)
    }

    /// Makes no request if the copy's earlier form is known and only fields that the member owns have changed.
    async fn find_drift(
        &self,
        order: &Order,
        id: &ObjectId,
        situation: &Situation,
        update: &Value,
        observed: &Value,
    ) -> anyhow::Result<Findings> {
        let baseline = self.baseline(id, situation, update).await?;
        let mut differences = compare::differences(baseline.as_ref().unwrap_or(update), update, observed);
        if differences.is_empty() {
            return Ok(Findings::default());
        }
        let current = self.server.object(&situation.served.resource, &id.key).get().await?;
        let managers = current.as_ref().map(Managers::of).unwrap_or_default();
        differences.retain(|it| it.in_update || !managers.is_admissions(&it.path, observed));

        let authored = |difference: Difference| {
            let author = managers.author(&difference.path, observed);
            (difference, author)
        };
        let changes = compare::condense(differences).into_iter().map(authored).collect();
        let earlier = self.state.lock().drift.report(id);
        Ok(Findings::judge(changes, &earlier, order.drift_policy, whole_seconds(Timestamp::now())))
    }

    /// The copy as it was before it drifted, or else what the member would make of `update`, by a dry run.
    async fn baseline(&self, id: &ObjectId, situation: &Situation, update: &Value) -> anyhow::Result<Option<Value>> {
        let (resource, retention) = (&situation.served.resource, &situation.basis.retention);
        let remembered = self.state.lock().drift.baseline(id, retention);
        if let Some(remembered) = remembered {
            return Ok(Some(remembered.unpack()));
        }
        let rehearsed = match self.server.object(resource, &id.key).rehearse_replace(update).await {
            Ok(reply) => Live::tree(&reply, resource),
            // As for an immutable field. The drift is still worth reporting.
            Err(server::Error::Refused(status)) if matches!(status.code, 400 | 403 | 422) => None,
            Err(error) => return Err(error.into()),
        };
        if let Some(rehearsed) = &rehearsed {
            self.state.lock().drift.keep_baseline(id, Packed::new(rehearsed), retention.clone());
        }
        Ok(rehearsed)
    }

    /// Notes that the member's copy was deleted, and has been made again unless drift is only reported.
    pub(crate) fn record_deletion(&self, order: &Order, id: &ObjectId) {
        let drift = &mut self.state.lock().drift;
        let findings = Findings::deletion(&drift.report(id), order.drift_policy, whole_seconds(Timestamp::now()));
        drift.record(id, findings.report);
    }
}

/// Gives a Work the condition `Drifted` while one of its objects differs.
pub fn note(status: &mut WorkStatus, generation: Option<i64>) {
    const NAMED: usize = 3;
    let mut standing = status.manifest_statuses.iter().flat_map(|it| &it.drift).filter(|field| field.stands());
    let mut parts: Vec<_> = standing.by_ref().take(NAMED).map(ToString::to_string).collect();
    parts.extend(Some(standing.count()).filter(|more| *more > 0).map(|more| format!("and {more} more")));
    if parts.is_empty() {
        return status.conditions.retain(|condition| condition.type_ != CONDITION);
    }
    let verdict = Verdict::yes("ChangedInMember", parts.join("; "));
    conditions::set(&mut status.conditions, CONDITION, &verdict, generation, Timestamp::now());
}
