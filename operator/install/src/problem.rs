//! Why an install is not ready, in words for its Ready condition.

/// The variant is the condition's reason. The text names the field, the cause and the fix.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("spec.suspend is true, so nothing is changed, repaired or renewed; remove it to resume")]
    Suspended,
    #[error("{field}: {cause}; the workloads stay as they are until this is corrected")]
    InvalidSpec { field: String, cause: String },
    #[error("{field}: Secret {secret} {cause}")]
    InvalidSecret { field: String, secret: String, cause: String },
    #[error(
        "Secret {secret} is missing, and new keys could not read the hub's data; \
         restore it from a backup, or delete {dependents} to start an empty hub"
    )]
    KeysMissing { secret: String, dependents: String },
    #[error("{object} belongs to something else; delete it, or give this Pennant resource another name")]
    NameTaken { object: String },
    #[error("{object} was refused: {cause}; correct {field}")]
    Refused { object: String, field: String, cause: String },
    #[error("a call to the host cluster failed and is being retried: {0}")]
    Retrying(String),
    #[error("{0}")]
    Progressing(String),
    #[error("{0}")]
    HubNotReady(String),
}

impl Problem {
    pub fn reason(&self) -> &'static str {
        match self {
            Self::Suspended => "Suspended",
            Self::InvalidSpec { .. } => "InvalidSpec",
            Self::InvalidSecret { .. } => "InvalidSecret",
            Self::KeysMissing { .. } => "KeysMissing",
            Self::NameTaken { .. } => "NameTaken",
            Self::Refused { .. } => "Refused",
            Self::Retrying(_) => "Retrying",
            Self::Progressing(_) => "Progressing",
            Self::HubNotReady(_) => "HubNotReady",
        }
    }

    pub fn invalid_spec(field: impl Into<String>, cause: impl ToString) -> Self {
        Self::InvalidSpec { field: field.into(), cause: cause.to_string() }
    }

    pub fn invalid_secret(field: &str, secret: &str, cause: impl ToString) -> Self {
        Self::InvalidSecret { field: field.into(), secret: secret.into(), cause: cause.to_string() }
    }
}

/// An error with its causes, on one line. kube's own text repeats each cause, and dumps an API server's whole reply.
pub fn describe(error: &anyhow::Error) -> String {
    let mut parts = Vec::new();
    for cause in error.chain() {
        if let Some(cause) = cause.downcast_ref::<kube::Error>() {
            parts.push(pennant_runtime::server::describe(cause));
            break;
        }
        parts.push(cause.to_string());
    }
    parts.join(": ")
}
