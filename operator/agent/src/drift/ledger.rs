//! What is remembered of one member's drifted copies. A copy that has never drifted costs nothing here.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use pennant_crds::work::{DriftState, DriftedField, Receipt};
use pennant_runtime::conditions::whole_seconds;
use pennant_runtime::object::{ObjectId, Packed};
use serde_json::Value;

use super::verdict;
use crate::member::live::Live;
use crate::metrics::{DRIFTED_FIELDS, DRIFTS};

const STATES: [DriftState; 4] =
    [DriftState::Reported, DriftState::Contested, DriftState::Repaired, DriftState::Resolved];

pub struct Ledger {
    member: String,
    reports: HashMap<ObjectId, Vec<DriftedField>>,
    /// Each with the [`Receipt::retention`] under which it was in order.
    baselines: HashMap<ObjectId, (Packed<Value>, Option<String>)>,
    /// Copies that someone else has deleted, as they were last seen.
    departed: HashMap<ObjectId, Arc<Live>>,
}

impl Ledger {
    pub fn new(member: &str) -> Self {
        let ledger = Self {
            member: member.into(),
            reports: HashMap::new(),
            baselines: HashMap::new(),
            departed: HashMap::new(),
        };
        // A series that starts at 0 shows its first change.
        STATES.iter().for_each(|state| DRIFTS.with_label_values(&ledger.labels(*state)).inc_by(0));
        STATES[..2].iter().for_each(|state| DRIFTED_FIELDS.with_label_values(&ledger.labels(*state)).add(0));
        ledger
    }

    pub fn report(&self, id: &ObjectId) -> Vec<DriftedField> {
        self.reports.get(id).cloned().unwrap_or_default()
    }

    pub fn record(&mut self, id: &ObjectId, report: Vec<DriftedField>) {
        let earlier = self.report(id);
        for field in report.iter().filter(|field| !earlier.contains(field)) {
            DRIFTS.with_label_values(&self.labels(field.state)).inc();
        }
        self.replace(id, report);
    }

    /// Takes up what an earlier agent reported.
    pub fn resume(&mut self, id: &ObjectId, report: Vec<DriftedField>) {
        if !self.reports.contains_key(id) {
            self.replace(id, report);
        }
    }

    /// The copy is in order, with or without a write.
    pub fn settle(&mut self, id: &ObjectId, wrote: bool) {
        self.baselines.remove(id);
        self.departed.remove(id);
        if let Some(earlier) = self.reports.get(id) {
            self.record(id, verdict::settled(earlier, wrote, &whole_seconds(Timestamp::now())));
        }
    }

    /// Takes in a watch's news that the copy `old` has been edited or has gone.
    pub fn observe(&mut self, id: &ObjectId, receipt: &Receipt, old: &Arc<Live>, gone: bool) {
        if receipt.uid != old.uid {
            return;
        }
        if let Some(body) = old.body.as_ref().filter(|_| receipt.stored == old.fingerprint.to_string()) {
            self.keep_baseline(id, body.clone(), receipt.retention.clone());
        }
        if gone {
            self.departed.insert(id.clone(), old.clone());
        }
    }

    pub fn keep_baseline(&mut self, id: &ObjectId, body: Packed<Value>, retention: Option<String>) {
        self.baselines.insert(id.clone(), (body, retention));
    }

    /// One from under other rules of retention may hold values that are no longer the member's to choose.
    pub fn baseline(&self, id: &ObjectId, retention: &Option<String>) -> Option<Packed<Value>> {
        self.baselines.get(id).filter(|(_, under)| under == retention).map(|(body, _)| body.clone())
    }

    pub fn departed(&self, id: &ObjectId) -> Option<&Arc<Live>> {
        self.departed.get(id)
    }

    pub fn forget(&mut self, id: &ObjectId) {
        self.baselines.remove(id);
        self.departed.remove(id);
        self.replace(id, Vec::new());
    }

    fn replace(&mut self, id: &ObjectId, report: Vec<DriftedField>) {
        self.count_standing(&report, 1);
        let earlier = if report.is_empty() { self.reports.remove(id) } else { self.reports.insert(id.clone(), report) };
        self.count_standing(&earlier.unwrap_or_default(), -1);
    }

    fn count_standing(&self, report: &[DriftedField], sign: i64) {
        for field in report.iter().filter(|field| field.stands()) {
            DRIFTED_FIELDS.with_label_values(&self.labels(field.state)).add(sign);
        }
    }

    fn labels(&self, state: DriftState) -> [String; 2] {
        [self.member.clone(), format!("{state:?}").to_lowercase()]
    }
}

/// The gauges outlive a member that this process no longer serves.
impl Drop for Ledger {
    fn drop(&mut self) {
        self.reports.values().for_each(|report| self.count_standing(report, -1));
    }
}
