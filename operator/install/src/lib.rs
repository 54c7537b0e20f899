//! The operator: a `Pennant` resource becomes a running control plane.
