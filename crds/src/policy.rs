//! `policy.karmada.io/v1alpha1`: what goes where, and how it differs per cluster.
//!
//! Doc comments on types and fields become the text of `kubectl explain`. Rules between fields stand beside their
//! type as CEL; those that CEL cannot express are in `pennant-webhook`.

mod affinity;
mod drift;
mod failover;
mod overriders;
mod overrides;
mod placement;
mod propagation;
mod taints;

pub use affinity::*;
pub use drift::*;
pub use failover::*;
pub use overriders::*;
pub use overrides::*;
pub use placement::*;
pub use propagation::*;
use serde::{Deserialize, Deserializer};
pub use taints::*;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Karmada reads `""` and `0` as "not set", and generated manifests spell them out.
pub(crate) fn zero_as_none<'de, D, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default + PartialEq,
{
    Ok(Option::deserialize(deserializer)?.filter(|value| !is_default(value)))
}
