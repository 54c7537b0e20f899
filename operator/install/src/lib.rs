//! The operator: a `Pennant` resource becomes workloads, certificates and a prepared hub.
//!
//! ```text
//! controller -> reconcile -> sources      read the keys and the user's Secrets
//!                            credentials  keep or issue each certificate      (pure)
//!                            render       spec -> objects                     (pure)
//!                            apply        write what differs, prune the rest
//!                            hub          CRDs, RBAC and admission, in a task of its own
//!                            status       what was seen -> status             (pure)
//! ```

mod apply;
mod cache;
mod controller;
mod credentials;
mod drift;
mod hub;
mod install;
mod metrics;
mod problem;
mod reconcile;
mod render;
mod sources;
mod status;

pub mod commands;
pub mod standalone;

pub use controller::{Options, run};
