//! Requests to one API server: bounded in number, each with a deadline.

use std::sync::Arc;
use std::time::Duration;

use kube::api::{ApiResource, DeleteParams, GetParams, ListParams, Patch, PatchParams, PostParams, Preconditions};
use kube::core::{Request, Status, request};
use kube::{Client, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;

use crate::object::{ObjectKey, Raw};

const IN_FLIGHT: usize = 48;
/// Covers kube's own back-off on 429 and 503.
const DEADLINE: Duration = Duration::from_secs(30);
pub const FIELD_MANAGER: &str = "pennant";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", .0.message)]
    Refused(Box<Status>),
    #[error("the API server cannot be reached: {0}")]
    Unreachable(String),
    #[error("the request is not valid: {0}")]
    Invalid(#[from] request::Error),
}

impl Error {
    fn code(&self) -> Option<u16> {
        match self {
            Self::Refused(status) => Some(status.code),
            Self::Unreachable(_) | Self::Invalid(_) => None,
        }
    }

    /// The object exists already, or has changed since it was read.
    pub fn is_conflict(&self) -> bool {
        self.code() == Some(409)
    }

    /// The fault is not this request's: the server, or a balancer in front of it, gives no answer.
    pub fn is_outage(&self) -> bool {
        matches!(self, Self::Unreachable(_)) || matches!(self.code(), Some(502..=504))
    }

    /// The server will never take this object.
    pub fn is_invalid(&self) -> bool {
        self.code() == Some(422)
    }

    /// The server knows the kind and says that this object is not there. A bare 404 means that it lacks the kind.
    pub fn is_missing(&self, key: &ObjectKey) -> bool {
        matches!(self, Self::Refused(status)
            if status.code == 404 && status.details.as_ref().is_some_and(|details| *details.name == *key.name))
    }

    /// Drops the server's words, which can quote what it was sent, and keeps the reason and the fields at fault.
    pub fn redact(mut self) -> Self {
        if let Self::Refused(status) = &mut self
            && !matches!(status.code, 401 | 404 | 409)
        {
            let causes = status.details.iter().flat_map(|details| &details.causes);
            let fields: String = causes.map(|cause| format!(", {} at {}", cause.reason, cause.field)).collect();
            status.message = format!(
                "refused with {} {}{fields}; the server's message is withheld, as it can quote a Secret",
                status.code, status.reason
            );
        }
        self
    }
}

/// A kube error in one line, with its root cause and without any response body.
pub fn describe(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) => status.message.clone(),
        kube::Error::SerdeError(_) => "its answer is not the expected JSON".to_owned(),
        other => {
            let causes = std::iter::successors(Some(other as &dyn std::error::Error), |error| error.source());
            causes.last().map(ToString::to_string).unwrap_or_default()
        }
    }
}

#[derive(Clone)]
pub struct Server {
    name: Arc<str>,
    client: Client,
    permits: Arc<Semaphore>,
}

impl Server {
    /// `name` is `hub` or a member's, for logs and metrics.
    pub fn new(name: &str, client: Client) -> Self {
        Self { name: name.into(), client, permits: Arc::new(Semaphore::new(IN_FLIGHT)) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn client(&self) -> Client {
        self.client.clone()
    }

    /// Names one object, for a request.
    pub fn object<'a>(&'a self, resource: &ApiResource, key: &'a ObjectKey) -> Target<'a> {
        let secret = resource.group.is_empty() && resource.kind == "Secret";
        Target { server: self, collection: Request::new(Raw::url_path(resource, key.namespace())), key, secret }
    }

    /// Lists the metadata of every object of a kind, in one namespace or in all. Never served from a stale cache.
    pub async fn list_metadata(
        &self,
        resource: &ApiResource,
        namespace: Option<&str>,
    ) -> Result<Vec<kube::api::ObjectMeta>, Error> {
        let collection = Request::new(Raw::url_path(resource, namespace));
        let (mut params, mut found) = (ListParams::default().limit(500), Vec::new());
        loop {
            let page: kube::api::ObjectList<kube::core::PartialObjectMeta> =
                self.send(collection.list_metadata(&params)?).await?;
            found.extend(page.items.into_iter().map(|item| item.metadata));
            match page.metadata.continue_.filter(|token| !token.is_empty()) {
                Some(token) => params = params.continue_token(&token),
                None => return Ok(found),
            }
        }
    }

    /// Runs any call of the client under this server's bound and deadline.
    pub async fn call<T>(&self, call: impl Future<Output = kube::Result<T>>) -> Result<T, Error> {
        let _permit = self.permits.acquire().await;
        match tokio::time::timeout(DEADLINE, call).await {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(kube::Error::Api(status))) => Err(Error::Refused(status)),
            Ok(Err(error)) => Err(Error::Unreachable(describe(&error))),
            Err(_) => Err(Error::Unreachable(format!("no answer in {} s", DEADLINE.as_secs()))),
        }
    }

    async fn send<T: DeserializeOwned>(&self, request: http::Request<Vec<u8>>) -> Result<T, Error> {
        self.call(self.client.request(request)).await
    }
}

/// One object on one server. Each write returns the server's reply.
pub struct Target<'a> {
    server: &'a Server,
    collection: Request,
    key: &'a ObjectKey,
    secret: bool,
}

impl Target<'_> {
    /// Treats errors as those of a Secret, for an object that carries one.
    pub fn carrying_secret(self, secret: bool) -> Self {
        Self { secret: self.secret || secret, ..self }
    }

    pub async fn get(&self) -> Result<Option<Raw>, Error> {
        let found = self.server.send(self.collection.get(&self.key.name, &GetParams::default())?).await;
        self.unless_missing(found)
    }

    pub async fn create(&self, object: &impl Serialize) -> Result<Raw, Error> {
        self.write(self.collection.create(&post_params(), body(object)?)?).await
    }

    /// The object's resource version is the precondition.
    pub async fn replace(&self, object: &impl Serialize) -> Result<Raw, Error> {
        self.write(self.collection.replace(&self.key.name, &post_params(), body(object)?)?).await
    }

    /// What [`Self::replace`] would store, with the server's defaults and admission. Nothing is stored.
    pub async fn rehearse_replace(&self, object: &impl Serialize) -> Result<Raw, Error> {
        let params = PostParams { dry_run: true, ..post_params() };
        self.write(self.collection.replace(&self.key.name, &params, body(object)?)?).await
    }

    pub async fn replace_status(&self, object: &impl Serialize) -> Result<Raw, Error> {
        self.write(self.collection.replace_subresource("status", &self.key.name, &post_params(), body(object)?)?).await
    }

    pub async fn patch(&self, patch: &Patch<serde_json::Value>) -> Result<Raw, Error> {
        self.write(self.collection.patch(&self.key.name, &patch_params(), patch)?).await
    }

    pub async fn patch_status(&self, patch: &Patch<serde_json::Value>) -> Result<Raw, Error> {
        self.write(self.collection.patch_subresource("status", &self.key.name, &patch_params(), patch)?).await
    }

    /// Deletes exactly the object with this UID. The reply, if any, is a `Status` or the object.
    pub async fn delete(&self, uid: &str, resource_version: Option<&str>) -> Result<Option<Raw>, Error> {
        let preconditions = Preconditions { uid: Some(uid.into()), resource_version: resource_version.map(Into::into) };
        let params = DeleteParams::background().preconditions(preconditions);
        self.unless_missing(self.write(self.collection.delete(&self.key.name, &params)?).await)
    }

    async fn write(&self, request: http::Request<Vec<u8>>) -> Result<Raw, Error> {
        self.server.send(request).await.map_err(|error| if self.secret { error.redact() } else { error })
    }

    fn unless_missing(&self, answer: Result<Raw, Error>) -> Result<Option<Raw>, Error> {
        match answer {
            Err(error) if error.is_missing(self.key) => Ok(None),
            other => other.map(Some),
        }
    }
}

fn body(object: &impl Serialize) -> Result<Vec<u8>, request::Error> {
    serde_json::to_vec(object).map_err(request::Error::SerializeBody)
}

fn post_params() -> PostParams {
    PostParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PostParams::default() }
}

fn patch_params() -> PatchParams {
    PatchParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PatchParams::default() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn refusal(status: serde_json::Value) -> Error {
        Error::Refused(serde_json::from_value(status).unwrap())
    }

    #[test]
    fn only_a_404_that_names_the_object_means_that_it_is_missing() {
        for (case, status, missing) in [
            ("the object", json!({"code": 404, "details": {"name": "web"}}), true),
            ("its namespace", json!({"code": 404, "details": {"name": "shop"}}), false),
            ("its kind", json!({"code": 404, "details": {}}), false),
            ("a proxy's page", json!({"code": 404}), false),
            ("forbidden", json!({"code": 403, "details": {"name": "web"}}), false),
        ] {
            assert_eq!(refusal(status).is_missing(&ObjectKey::new("shop", "web")), missing, "{case}");
        }
    }

    #[test]
    fn a_redacted_refusal_names_the_field_and_not_the_value() {
        let cause = json!({"reason": "FieldValueInvalid", "field": "data[key]", "message": "bad: hunter2"});
        let status = json!({"code": 422, "reason": "Invalid", "message": "hunter2", "details": {"causes": [cause]}});
        let text = refusal(status).redact().to_string();
        assert!(text.contains("data[key]") && !text.contains("hunter2"), "{text}");
    }
}
