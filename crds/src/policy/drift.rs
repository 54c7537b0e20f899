//! What becomes of an edit that is made in a member.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Whether an edit made in a member is undone. Either way the Work's status lists it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum DriftPolicy {
    #[default]
    Repair,
    Report,
}

impl DriftPolicy {
    pub fn is_repair(&self) -> bool {
        *self == Self::Repair
    }
}
