//! What every Pennant process needs around its own logic: clients, watches, a queue, leases, probes and shutdown.

pub mod cache;
pub mod client;
pub mod conditions;
pub mod description;
pub mod discovery;
pub mod hash;
pub mod hub;
pub mod kinds;
pub mod lease;
pub mod member;
pub mod metrics;
pub mod object;
mod process;
pub mod queue;
pub mod server;
pub mod watch;

pub use process::{Process, ProcessOptions};
