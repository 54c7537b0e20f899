//! Requests as kubectl makes them: with dry runs, field validation, and the server's warnings shown.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt;
use std::rc::Rc;

use anyhow::anyhow;
use futures::{StreamExt, stream};
use http::Method;
use http::header::{ACCEPT, CONTENT_TYPE, WARNING};
use kube::Resource;
use kube::api::ApiResource;
use kube::core::{Status, request};
use pennant_runtime::object::{GroupKind, ObjectId, ObjectKey, Raw};
use pennant_runtime::server::{Error, Server};
use serde_json::{Value, json};

use super::flags::{DryRun, Validation};
use crate::output;

/// Each costs a connection, and more would only queue in the server.
const AT_ONCE: usize = 32;
const JSON: &str = "application/json";
pub const METADATA: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
/// From each of these on, a server's message names fields and no values.
const HARMLESS: [&str; 3] = ["strict decoding error: ", "illegal base64 data", "Go struct field "];

/// Runs the tasks side by side. The results are in their order.
pub async fn together<T>(tasks: impl IntoIterator<Item = impl Future<Output = T>>) -> Vec<T> {
    let numbered = tasks.into_iter().enumerate().map(|(position, task)| async move { (position, task.await) });
    let mut results: Vec<_> = stream::iter(numbered).buffer_unordered(AT_ONCE).collect().await;
    results.sort_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}

/// One object, in one API version. It is shown as kubectl shows it: `deployment.apps/web`.
#[derive(Clone, Debug)]
pub struct Address {
    pub resource: ApiResource,
    pub id: ObjectId,
}

impl Address {
    pub fn new(resource: ApiResource, key: ObjectKey) -> Self {
        Self { id: ObjectId { kind: GroupKind::new(&resource.api_version, &resource.kind), key }, resource }
    }

    /// Where an object that a server has listed is.
    pub fn of(resource: &ApiResource, object: &Value) -> Self {
        Self::new(resource.clone(), key_of(object))
    }

    fn collection(&self) -> String {
        collection(&self.resource, self.id.key.namespace())
    }

    fn path(&self) -> String {
        format!("{}/{}", self.collection(), segment(&self.id.key.name))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", qualified(&self.id.kind), self.id.key.name)
    }
}

pub fn key_of(object: &Value) -> ObjectKey {
    let text = |field: &str| object["metadata"][field].as_str().unwrap_or_default();
    ObjectKey::new(text("namespace"), text("name"))
}

/// Such as `deployment.apps`.
pub fn qualified(kind: &GroupKind) -> String {
    format!("{}.{}", kind.kind.to_lowercase(), kind.group).trim_end_matches('.').to_owned()
}

fn collection(resource: &ApiResource, namespace: Option<&str>) -> String {
    Raw::url_path(resource, namespace.map(segment).as_deref())
}

fn segment(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

pub fn has_code(error: &Error, code: u16) -> bool {
    matches!(error, Error::Refused(status) if status.code == code)
}

/// With the server's reason, which scripts look for.
pub fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::Refused(status) if !status.reason.is_empty() => anyhow!("{} ({})", status.message, status.reason),
        other => other.into(),
    }
}

#[derive(Clone)]
pub struct Endpoint {
    pub server: Server,
    pub dry_run: DryRun,
    pub validation: Validation,
    warned: Rc<RefCell<HashSet<String>>>,
}

impl Endpoint {
    pub fn new(server: Server, dry_run: DryRun) -> Self {
        Self { server, dry_run, validation: Validation::default(), warned: Rc::default() }
    }

    pub fn with_dry_run(&self, dry_run: DryRun) -> Self {
        let mut endpoint = self.clone();
        endpoint.dry_run = dry_run;
        endpoint
    }

    /// That of `--namespace`, or else of the context.
    pub fn namespace(&self) -> String {
        self.server.client().default_namespace().to_owned()
    }

    /// Says each thing once.
    pub fn warn(&self, warning: &str) {
        if self.warned.borrow_mut().insert(warning.to_owned()) {
            output::warn(format_args!("Warning: {warning}"));
        }
    }

    pub async fn get(&self, address: &Address) -> Result<Option<Value>, Error> {
        found(address, self.send(Method::GET, &address.path(), &[], JSON, None).await)
    }

    /// In one namespace, or in all. `accept` may be [`METADATA`].
    pub async fn list(
        &self,
        resource: &ApiResource,
        namespace: Option<&str>,
        labels: &str,
        accept: Option<&str>,
    ) -> Result<Vec<Value>, Error> {
        let (path, mut next, mut items) = (collection(resource, namespace), String::new(), Vec::new());
        loop {
            let query = [("limit", "500"), ("labelSelector", labels), ("continue", &next)];
            let mut page = self.send(Method::GET, &path, &query, accept.unwrap_or(JSON), None).await?;
            items.extend(page.get_mut("items").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default());
            next = page["metadata"]["continue"].as_str().unwrap_or_default().to_owned();
            if next.is_empty() {
                return Ok(items);
            }
        }
    }

    pub async fn create(&self, address: &Address, object: &Value, manager: &str) -> Result<Value, Error> {
        self.write(Method::POST, address, &[("fieldManager", manager)], JSON, object).await
    }

    /// The object's resource version is the precondition.
    pub async fn replace(&self, address: &Address, object: &Value, manager: &str) -> Result<Value, Error> {
        self.write(Method::PUT, address, &[("fieldManager", manager)], JSON, object).await
    }

    pub async fn merge(&self, address: &Address, patch: &Value) -> Result<Value, Error> {
        self.write(Method::PATCH, address, &[], "application/merge-patch+json", patch).await
    }

    pub async fn apply(&self, address: &Address, object: &Value, manager: &str, force: bool) -> Result<Value, Error> {
        let query = [("fieldManager", manager), ("force", if force { "true" } else { "" })];
        self.write(Method::PATCH, address, &query, "application/apply-patch+yaml", object).await
    }

    /// Returns the UID of what was deleted, or `None` if there was no such object.
    pub async fn delete(&self, address: &Address, mut options: Value) -> Result<Option<String>, Error> {
        // With a body, the server reads nothing from the query.
        options["dryRun"] = json!((self.dry_run == DryRun::Server).then_some(["All"]));
        let reply = match self.dry_run {
            DryRun::Client => self.get(address).await?,
            _ => found(address, self.send(Method::DELETE, &address.path(), &[], JSON, Some(&options)).await)?,
        };
        let uid = |reply: Value| reply["metadata"]["uid"].as_str().or(reply["details"]["uid"].as_str()).map(Into::into);
        Ok(reply.map(|reply| uid(reply).unwrap_or_default()))
    }

    async fn write(
        &self,
        method: Method,
        address: &Address,
        query: &[(&str, &str)],
        media_type: &str,
        body: &Value,
    ) -> Result<Value, Error> {
        let dry_run = match self.dry_run {
            DryRun::Client => return Ok(body.clone()),
            DryRun::Server => "All",
            DryRun::None => "",
        };
        let validation = format!("{:?}", self.validation);
        let query = [query, &[("dryRun", dry_run), ("fieldValidation", &validation)]].concat();
        let path = if method == Method::POST { address.collection() } else { address.path() };
        let reply = self.send(method, &path, &query, media_type, Some(body)).await;
        reply.map_err(|error| if address.id.kind.is_core("Secret") { redact(error) } else { error })
    }

    /// `media_type` is that of the body or, without one, of the answer. Empty parameters are left out.
    async fn send(
        &self,
        method: Method,
        path: &str,
        query: &[(&str, &str)],
        media_type: &str,
        body: Option<&Value>,
    ) -> Result<Value, Error> {
        let is_write = method != Method::GET;
        let given = query.iter().filter(|(_, value)| !value.is_empty());
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
        let request = http::Request::builder().method(method).uri(format!("{path}?{query}"));
        let request = request.header(if body.is_some() { CONTENT_TYPE } else { ACCEPT }, media_type);
        let body = body.map(Value::to_string).unwrap_or_default().into_bytes();
        let request = request.body(body.into()).map_err(request::Error::BuildRequest)?;
        let exchange = async {
            let (head, body) = self.server.client().send(request).await?.into_parts();
            let warnings = head.headers.get_all(WARNING).iter().filter(|_| is_write).filter_map(|it| it.to_str().ok());
            let texts = warnings.filter_map(|it| serde_json::from_str::<String>(it.strip_prefix("299 - ")?).ok());
            texts.for_each(|text| self.warn(&text));
            let bytes = body.collect_bytes().await?;
            if head.status.is_success() {
                return serde_json::from_slice(&bytes).map_err(kube::Error::SerdeError);
            }
            let bare = |_| Status::failure(&head.status.to_string(), "");
            let status = serde_json::from_slice(&bytes).unwrap_or_else(bare).with_code(head.status.as_u16());
            Err(kube::Error::Api(status.boxed()))
        };
        self.server.call(exchange).await
    }
}

fn found(address: &Address, answer: Result<Value, Error>) -> Result<Option<Value>, Error> {
    match answer {
        Err(error) if error.is_missing(&address.id.key) => Ok(None),
        other => other.map(Some),
    }
}

fn redact(mut error: Error) -> Error {
    if let Error::Refused(status) = &mut error
        && !status.message.contains("denied")
        && let Some(start) = HARMLESS.iter().filter_map(|words| status.message.rfind(words)).max()
    {
        status.message.drain(..start);
        return error;
    }
    error.redact()
}
