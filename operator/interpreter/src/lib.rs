//! What a kind means.
