//! Admission for the hub, and its [`aggregated`] APIs.
//!
//! A rule lives in the first of these places that can express it, since each depends on less than the next:
//! the CRD's schema or CEL (`pennant-crds`), an admission policy that the API server evaluates itself (`guards`),
//! and this process (`defaults`, `validate`). [`registration`] gives the hub objects that put the last two in force.

pub mod aggregated;
mod customizations;
mod defaults;
mod findings;
mod guards;
mod kind;
mod proxy;
mod registration;
mod review;
mod server;
mod tls;
mod validate;

pub use registration::registration;
pub use server::{Options, run};
