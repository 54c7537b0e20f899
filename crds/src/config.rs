//! `config.karmada.io/v1alpha1`: scripts and webhooks that say what a kind means.

mod customization;
mod webhook;

use std::fmt;

pub use customization::*;
use serde::{Deserialize, Serialize};
pub use webhook::*;

/// A question about an object, which a script or a webhook can answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operation {
    Retain,
    InterpretReplica,
    InterpretComponent,
    ReviseReplica,
    InterpretStatus,
    AggregateStatus,
    InterpretHealth,
    InterpretDependency,
}

impl Operation {
    pub const ALL: [Self; 8] = [
        Self::Retain,
        Self::InterpretReplica,
        Self::InterpretComponent,
        Self::ReviseReplica,
        Self::InterpretStatus,
        Self::AggregateStatus,
        Self::InterpretHealth,
        Self::InterpretDependency,
    ];

    /// Its name in a webhook's rules and requests.
    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// Its key in `spec.customizations`.
    pub fn field(self) -> &'static str {
        self.names()[1]
    }

    /// The function that its script defines.
    pub fn function(self) -> &'static str {
        self.names()[2]
    }

    fn names(self) -> [&'static str; 3] {
        match self {
            Self::Retain => ["Retain", "retention", "Retain"],
            Self::InterpretReplica => ["InterpretReplica", "replicaResource", "GetReplicas"],
            Self::InterpretComponent => ["InterpretComponent", "componentResource", "GetComponents"],
            Self::ReviseReplica => ["ReviseReplica", "replicaRevision", "ReviseReplica"],
            Self::InterpretStatus => ["InterpretStatus", "statusReflection", "ReflectStatus"],
            Self::AggregateStatus => ["AggregateStatus", "statusAggregation", "AggregateStatus"],
            Self::InterpretHealth => ["InterpretHealth", "healthInterpretation", "InterpretHealth"],
            Self::InterpretDependency => ["InterpretDependency", "dependencyInterpretation", "GetDependencies"],
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
