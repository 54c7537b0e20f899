//! A policy's claim, as the keys on bindings, templates and members' objects spell it.

use pennant_crds::keys;
use pennant_engine::matching::{Policy, PolicyKey};
use pennant_runtime::hash::Hash;
use serde_json::{Value, json};

use super::Marks;

const LABELS: [&str; 2] = [keys::POLICY_ID, keys::CLUSTER_POLICY_ID];
const ANNOTATIONS: [&str; 4] =
    [keys::POLICY_NAMESPACE, keys::POLICY_NAME, keys::CLUSTER_POLICY_NAME, keys::AWAITING_EDIT];

#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub policy: PolicyKey,
    pub id: String,
}

impl Claim {
    pub fn by(policy: &Policy) -> Self {
        Self { policy: policy.key.clone(), id: policy.id.clone() }
    }

    pub fn read(marks: &Marks) -> Option<Self> {
        let read = |id, name, namespace| {
            let policy = PolicyKey { namespace, name: marks.annotations.get(name)?.clone() };
            Some(Self { policy, id: marks.labels.get(id)?.clone() })
        };
        let namespace = marks.annotations.get(keys::POLICY_NAMESPACE).cloned();
        namespace
            .and_then(|namespace| read(keys::POLICY_ID, keys::POLICY_NAME, Some(namespace)))
            .or_else(|| read(keys::CLUSTER_POLICY_ID, keys::CLUSTER_POLICY_NAME, None))
    }

    pub fn stamp(&self, marks: &mut Marks) {
        match &self.policy.namespace {
            Some(namespace) => {
                marks.label(keys::POLICY_ID, &self.id);
                marks.annotate(keys::POLICY_NAMESPACE, namespace);
                marks.annotate(keys::POLICY_NAME, &self.policy.name);
            }
            None => {
                marks.label(keys::CLUSTER_POLICY_ID, &self.id);
                marks.annotate(keys::CLUSTER_POLICY_NAME, &self.policy.name);
            }
        }
    }
}

/// The copy of a claim on the template itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mirror {
    pub claim: Option<Claim>,
    /// Under a Lazy policy with no binding yet: the content that was claimed.
    pub awaiting_edit: Option<Hash>,
}

impl Mirror {
    pub fn read(marks: &Marks) -> Self {
        let awaiting_edit = marks.annotations.get(keys::AWAITING_EDIT).and_then(|text| Hash::parse(text));
        Self { claim: Claim::read(marks), awaiting_edit }
    }

    /// A merge patch, which cannot bring back a deleted template. The UID keeps it off a successor.
    pub fn patch(&self, template_uid: &str) -> Value {
        let mut marks = Marks::default();
        self.claim.iter().for_each(|claim| claim.stamp(&mut marks));
        self.awaiting_edit.iter().for_each(|content| marks.annotate(keys::AWAITING_EDIT, content.to_string()));
        let set_or_clear =
            |all: &[&str], set: &super::Strings| all.iter().map(|key| (*key, json!(set.get(*key)))).collect::<Value>();
        json!({"metadata": {
            "uid": template_uid,
            "labels": set_or_clear(&LABELS, &marks.labels),
            "annotations": set_or_clear(&ANNOTATIONS, &marks.annotations),
        }})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claim(namespace: Option<&str>) -> Claim {
        Claim { policy: PolicyKey { namespace: namespace.map(Into::into), name: "p".into() }, id: "1".into() }
    }

    #[test]
    fn a_claim_reads_back() {
        for claim in [claim(Some("shop")), claim(None)] {
            let mut marks = Marks::default();
            claim.stamp(&mut marks);
            assert_eq!(Claim::read(&marks), Some(claim));
        }
    }

    #[test]
    fn one_kind_of_claim_erases_the_other() {
        let patch = Mirror { claim: Some(claim(Some("shop"))), awaiting_edit: None }.patch("u");
        assert_eq!(patch["metadata"]["labels"], json!({keys::POLICY_ID: "1", keys::CLUSTER_POLICY_ID: null}));
    }
}
