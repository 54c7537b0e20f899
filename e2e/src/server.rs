//! A client for black-box checks: one server, paths and JSON in, JSON out.

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use anyhow::{Context, Result};
use http::{Method, Request, header::CONTENT_TYPE};
use kube::{Client, Config, config::Kubeconfig};
use serde_json::Value;

const DEADLINE: Duration = Duration::from_secs(60);
const JSON: &str = "application/json";

/// A reply that is not a success.
#[derive(Debug, thiserror::Error)]
#[error("{code} {message}")]
pub struct Rejected {
    pub code: u16,
    pub message: String,
}

/// The HTTP status behind `error`, if a server gave one.
pub fn status_code(error: &anyhow::Error) -> Option<u16> {
    error.downcast_ref::<Rejected>().map(|rejected| rejected.code)
}

/// Whether validation, admission or authorization turned the request down.
pub fn is_refusal(error: &anyhow::Error) -> bool {
    matches!(status_code(error), Some(400 | 403 | 422))
}

#[derive(Clone)]
pub struct Server {
    name: Arc<str>,
    client: Client,
    writes: Arc<AtomicU64>,
}

impl Server {
    /// The API server of a kubeconfig, named after the file.
    pub async fn connect(kubeconfig: &Path) -> Result<Self> {
        Self::connect_with(kubeconfig, |_| {}).await
    }

    /// The same, with changes to what the file says.
    pub async fn connect_with(kubeconfig: &Path, adjust: impl FnOnce(&mut Config)) -> Result<Self> {
        let file = Kubeconfig::read_from(kubeconfig)?;
        let mut config = Config::from_custom_kubeconfig(file, &Default::default()).await?;
        adjust(&mut config);
        Self::new(&kubeconfig.file_stem().unwrap_or_default().to_string_lossy(), config)
    }

    /// A plain HTTP server, such as a process's metrics address.
    pub fn plain(address: &str) -> Result<Self> {
        Self::new(address, Config::new(format!("http://{address}").parse()?))
    }

    fn new(name: &str, mut config: Config) -> Result<Self> {
        // A fleet is local, and a hidden retry would upset the count of our own writes.
        config.proxy_url = None;
        config.default_retry = false;
        Ok(Self { name: name.into(), client: config.try_into()?, writes: Arc::default() })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// For typed calls and watches. Writes made through it are not in [`Server::writes_sent`].
    pub fn client(&self) -> Client {
        self.client.clone()
    }

    /// How many writes this handle and its clones have sent, the failed ones included.
    pub fn writes_sent(&self) -> u64 {
        self.writes.load(Ordering::Relaxed)
    }

    pub async fn text(&self, path: &str) -> Result<String> {
        self.send(Method::GET, path, JSON, None).await
    }

    pub async fn get(&self, path: &str) -> Result<Value> {
        self.json(Method::GET, path, JSON, None).await
    }

    /// Like [`Server::get`], but absence is not an error.
    pub async fn find(&self, path: &str) -> Result<Option<Value>> {
        match self.get(path).await {
            Err(error) if status_code(&error) == Some(404) => Ok(None),
            found => found.map(Some),
        }
    }

    pub async fn create(&self, collection: &str, object: &Value) -> Result<Value> {
        self.json(Method::POST, &format!("{collection}?fieldValidation=Strict"), JSON, Some(object)).await
    }

    pub async fn replace(&self, path: &str, object: &Value) -> Result<Value> {
        self.json(Method::PUT, &format!("{path}?fieldValidation=Strict"), JSON, Some(object)).await
    }

    /// A JSON merge patch.
    pub async fn patch(&self, path: &str, change: &Value) -> Result<Value> {
        self.json(Method::PATCH, path, "application/merge-patch+json", Some(change)).await
    }

    /// A forced server-side apply.
    pub async fn apply(&self, path: &str, object: &Value) -> Result<Value> {
        let path = format!("{path}?fieldManager=pennant-e2e&force=true");
        self.json(Method::PATCH, &path, "application/apply-patch+yaml", Some(object)).await
    }

    pub async fn delete(&self, path: &str) -> Result<()> {
        self.send(Method::DELETE, path, JSON, None).await.map(drop)
    }

    async fn json(&self, method: Method, path: &str, content_type: &str, body: Option<&Value>) -> Result<Value> {
        Ok(serde_json::from_str(&self.send(method, path, content_type, body).await?)?)
    }

    async fn send(&self, method: Method, path: &str, content_type: &str, body: Option<&Value>) -> Result<String> {
        if method != Method::GET {
            self.writes.fetch_add(1, Ordering::Relaxed);
        }
        let body = body.map(serde_json::to_vec).transpose()?.unwrap_or_default();
        let request = Request::builder().method(&method).uri(path).header(CONTENT_TYPE, content_type).body(body)?;
        let reply = match tokio::time::timeout(DEADLINE, self.client.request_text(request)).await {
            Ok(Err(kube::Error::Api(status))) => Err(Rejected { code: status.code, message: status.message }.into()),
            Ok(reply) => reply.map_err(anyhow::Error::from),
            Err(late) => Err(late.into()),
        };
        reply.with_context(|| format!("{method} {path} on {}", self.name))
    }
}

/// Whether `object` has the status condition `kind` with status `True`.
pub fn has_condition(object: &Value, kind: &str) -> bool {
    let conditions = object["status"]["conditions"].as_array();
    conditions.into_iter().flatten().any(|condition| condition["type"] == kind && condition["status"] == "True")
}
