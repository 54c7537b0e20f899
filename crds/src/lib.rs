//! Every API that Pennant serves, as Rust types.

// Clippy takes two printer columns of the same type for a repeated attribute.
#![allow(clippy::duplicated_attributes)]

pub mod capacity;
pub mod cluster;
pub mod config;
mod definitions;
pub mod envelope;
pub mod keys;
pub mod operator;
pub mod policy;
pub mod rebalancer;
pub mod remedy;
pub mod work;

pub use definitions::{crd_files, host_crd, hub_crds};
