//! What the webhook, the Pull agent and the CLI share of the member proxy.
//!
//! ```text
//! kubectl -> hub's API server -> webhook -> Push member
//!                                   '-> tunnel, which the agent opened through the hub -> agent -> Pull member
//! ```
//!
//! Both the webhook and the agent [`relay`] each request, and each is one end of the [`tunnel`].

mod failure;
mod relay;
pub mod tunnel;

pub use failure::Failure;
pub use relay::relay;

pub const GROUP: &str = "proxy.pennant.dev";
pub const VERSION: &str = "v1alpha1";
/// The API's root on the hub.
pub const API_PATH: &str = "/apis/proxy.pennant.dev/v1alpha1";

/// The path on the hub under which a member's API is served.
pub fn member_path(cluster: &str) -> String {
    format!("{API_PATH}/clusters/{cluster}/proxy")
}

/// Whether `text` could be a Cluster's name, and so stays one segment of a path.
pub fn is_cluster_name(text: &str) -> bool {
    (1..=63).contains(&text.len()) && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}
