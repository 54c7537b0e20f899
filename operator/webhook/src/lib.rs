//! Admission for the hub.
