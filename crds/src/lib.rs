//! Every API that Pennant serves, as Rust types.
