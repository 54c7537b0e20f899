//! Pennant's decisions, as pure functions: no client, no clock, no randomness.
//!
//! A template passes through the modules in order: [`matching`] finds the policy that claims it, [`placement`] its
//! clusters and their shares, and [`overrides`] what each cluster's copy looks like.

pub mod matching;
pub mod overrides;
pub mod placement;

mod labels;
