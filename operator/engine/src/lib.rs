//! Pennant's decisions, as pure functions: no client, no clock, no randomness.
//!
//! A template passes through the modules in order: [`matching`] finds the policy that claims it, [`placement`] its
//! clusters and their shares, and [`overrides`] what each cluster's copy looks like. [`failover`] says when it moves.

pub mod failover;
pub mod inert;
pub mod matching;
pub mod overrides;
pub mod placement;
pub mod syntax;

mod labels;

/// The 32-bit FNV-1a hash, from which Karmada derives names and breaks ties.
pub fn fnv1a(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// FNV-1a in decimal, with each digit swapped so that the result spells no word.
pub fn karmada_hash(text: &str) -> String {
    let hash = fnv1a(text);
    hash.to_string().bytes().map(|digit| char::from(b"456789bcdf"[usize::from(digit - b'0')])).collect()
}
