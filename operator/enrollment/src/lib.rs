//! How a Pull agent gets its identity on the hub. The agent, the scheduler and the CLI share this.
//!
//! ```text
//! member                                          hub
//! authority  fetch the CA, check its hash  <----  kube-public/pennant-hub-ca
//! store      keep a new key in a Secret
//! enroll     ask, with a token             ---->  the scheduler checks identity, token and limits,
//!                                                 creates the Cluster and its roles, and approves
//! store      keep the certificate          <----  the controller manager signs
//! enroll     ask again, with that certificate, before it expires
//! ```

pub mod authority;
mod enroll;
pub mod identity;
pub mod limits;
mod store;
pub mod token;

pub use enroll::{DEFAULT_LIFETIME, Enrollment, parse_lifetime};
pub use store::{Credentials, Store};

/// The SHA-256 hash of a DER-encoded public key, in hexadecimal.
fn fingerprint(public_key: &[u8]) -> String {
    ring::digest::digest(&ring::digest::SHA256, public_key).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}
