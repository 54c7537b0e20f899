//! The engine through its public API, with policies and clusters written as users write them.

mod capacity;
mod failover;
mod fixtures;
mod matching;
mod overrides;
mod placement;
mod properties;
mod stability;
