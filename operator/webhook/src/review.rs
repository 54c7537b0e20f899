//! From an admission request to its response. The clock and fresh ids come in here, so the rules stay pure.

use jiff::Timestamp;
use kube::core::{
    DynamicObject, Status,
    admission::{AdmissionRequest, AdmissionResponse},
    response::{StatusCause, StatusDetails, reason},
};
use uuid::Uuid;

use crate::{defaults, findings::Findings, kind::Kind, validate};

pub type Request = AdmissionRequest<DynamicObject>;

pub fn default(kind: Kind, request: Request) -> AdmissionResponse {
    let allowed = AdmissionResponse::from(&request);
    let Some(sent) = request.object else { return allowed };

    let mut defaulted = sent.clone();
    let namespace = request.namespace.unwrap_or_default();
    let context = defaults::Context {
        namespace: &namespace,
        stored: request.old_object.as_ref(),
        new_id: Uuid::new_v4(),
        now: Timestamp::now(),
    };
    defaults::apply(kind, &mut defaulted, &context);
    if defaulted == sent {
        return allowed;
    }
    let patch = json_patch::diff(&serde_json::json!(sent), &serde_json::json!(defaulted));
    allowed.clone().with_patch(patch).unwrap_or_else(|error| allowed.deny(error))
}

pub fn validate(kind: Kind, request: Request) -> AdmissionResponse {
    let findings = request.object.as_ref().map(|object| validate::check(kind, object, request.old_object.as_ref()));
    respond(request, findings.unwrap_or_default())
}

pub fn respond(request: Request, Findings { refusals, warnings }: Findings) -> AdmissionResponse {
    let mut response = AdmissionResponse::from(&request);
    response.warnings = Some(warnings.iter().map(ToString::to_string).collect());
    if !refusals.is_empty() {
        let message = refusals.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
        // With causes, kubectl prints these as it prints the schema's refusals: a line for each field.
        let causes = refusals.into_iter().map(|refusal| StatusCause {
            reason: "FieldValueInvalid".to_owned(),
            field: refusal.field,
            message: refusal.problem,
        });
        response.allowed = false;
        response.result = Status::failure(&message, reason::INVALID).with_code(422).with_details(StatusDetails {
            name: request.name,
            group: request.kind.group,
            kind: request.kind.kind,
            uid: String::new(),
            causes: causes.collect(),
            retry_after_seconds: 0,
        });
    }
    response
}
