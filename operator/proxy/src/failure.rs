//! Errors in the form that Kubernetes clients print.

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use http::header::CONNECTION;
use serde_json::json;

/// An answer of the proxy itself, as opposed to a member's.
#[derive(Debug, PartialEq)]
pub struct Failure {
    pub code: StatusCode,
    pub message: String,
}

impl Failure {
    pub fn new(code: StatusCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    /// The member cannot be reached. Not a 503, which clients repeat and take for trouble with the hub.
    pub fn unreachable(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_GATEWAY, message)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = json!({
            "apiVersion": "v1", "kind": "Status", "status": "Failure", "code": self.code.as_u16(),
            "reason": self.code.canonical_reason().unwrap_or_default().replace(' ', ""), "message": self.message,
        });
        // The next try then gets a new connection, and with it perhaps another replica.
        (self.code, [(CONNECTION, "close")], Json(status)).into_response()
    }
}
