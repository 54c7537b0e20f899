//! A script or a webhook. Both get the same requests, and their answers are trusted equally little.

mod answer;
mod gate;

use std::sync::{Arc, LazyLock};
use std::time::Instant;

use pennant_crds::config::{InterpreterWebhook, Operation};
use pennant_crds::work::{AggregatedStatusItem, Component};
use pennant_runtime::conditions::shorten;
use pennant_runtime::hash::Hash;
use pennant_runtime::metrics;
use pennant_runtime::object::ObjectId;
use prometheus::HistogramVec;
use serde_json::Value;

use crate::lua::Script;
use crate::webhook::Webhook;
use crate::{Error, Needs, Workload};
use answer::Identity;
use gate::Gate;

/// With the levels that a Work adds, this stays below what serde_json reads back.
pub const DEEPEST: usize = 100;
/// For one answer. Several times what an API server stores.
pub const LARGEST: usize = 8 << 20;

static CALLS: LazyLock<HistogramVec> = LazyLock::new(|| {
    let labels = ["hook", "operation", "result"];
    metrics::histogram("pennant_hook_duration_seconds", "How long a script or an interpreter webhook took.", &labels)
});

pub struct Request {
    pub operation: Operation,
    pub object: Value,
    pub observed: Option<Value>,
    pub replicas: i32,
    pub items: Option<Vec<AggregatedStatusItem>>,
}

impl Request {
    fn new(operation: Operation, object: Value) -> Self {
        Self { operation, object, observed: None, replicas: 0, items: None }
    }

    /// Whether the answer is an edit of `object`.
    pub fn edits(&self) -> bool {
        matches!(self.operation, Operation::Retain | Operation::ReviseReplica | Operation::AggregateStatus)
    }
}

/// What the operation's Lua function returns. Only `GetReplicas` has a second value.
pub type Answer = [Value; 2];

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub cause: Cause,
    pub line: Option<usize>,
    pub problem: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// An error or an unusable answer, in words that may quote the object.
    Wrong,
    Unreachable,
    /// It ran out of time or memory.
    Overrun,
    Busy,
}

impl Failure {
    pub fn new(cause: Cause, problem: impl ToString) -> Self {
        Self { cause, line: None, problem: problem.to_string() }
    }
}

pub struct Hook {
    /// That of a customization, or `<configuration>/<webhook>`.
    pub(crate) name: String,
    pub(crate) revision: Hash,
    backend: Backend,
    gate: Gate,
}

enum Backend {
    Script(Script),
    Webhook(Box<Webhook>),
}

impl Hook {
    pub(crate) fn script(name: &str, operation: Operation, source: &str) -> Self {
        let (revision, backend) = (Hash::of(&(name, operation, source)), Backend::Script(Script::new(source)));
        Self { name: name.to_owned(), revision, backend, gate: Gate::default() }
    }

    pub(crate) fn webhook(configuration: &str, webhook: InterpreterWebhook) -> Self {
        let name = format!("{configuration}/{}", webhook.name);
        let revision = Hash::of(&(&name, &webhook.client_config, webhook.timeout_seconds));
        Self { name, revision, backend: Backend::Webhook(Box::new(Webhook::new(webhook))), gate: Gate::default() }
    }

    /// Whether this is a webhook with a rule for the operation.
    pub(crate) fn serves(&self, api_version: &str, kind: &str, operation: Operation) -> bool {
        matches!(&self.backend, Backend::Webhook(webhook) if webhook.serves(api_version, kind, operation))
    }

    pub async fn retain(&self, desired: Value, observed: &Value) -> Result<Value, Error> {
        self.edit(Request { observed: Some(observed.clone()), ..Request::new(Operation::Retain, desired) }).await
    }

    pub async fn revise(&self, object: Value, replicas: i32) -> Result<Value, Error> {
        self.edit(Request { replicas, ..Request::new(Operation::ReviseReplica, object) }).await
    }

    /// The template, with its new status.
    pub async fn aggregate(&self, template: &Value, items: Option<Vec<AggregatedStatusItem>>) -> Result<Value, Error> {
        let request = Request { items, ..Request::new(Operation::AggregateStatus, template.clone()) };
        self.ask(request, |[template, _]| answer::with_status(template)).await
    }

    pub async fn replicas(&self, object: &Value) -> Result<Workload, Error> {
        self.ask(Request::new(Operation::InterpretReplica, object.clone()), answer::replicas).await
    }

    pub async fn components(&self, object: &Value) -> Result<Vec<Component>, Error> {
        self.ask(Request::new(Operation::InterpretComponent, object.clone()), |[list, _]| answer::components(list))
            .await
    }

    pub async fn reflect(&self, observed: &Value) -> Result<Value, Error> {
        self.ask(Request::new(Operation::InterpretStatus, observed.clone()), |[status, _]| answer::map(status)).await
    }

    pub async fn healthy(&self, observed: &Value) -> Result<bool, Error> {
        let read = |[verdict, _]: Answer| verdict.as_bool().ok_or_else(|| "the result is not true or false".to_owned());
        self.ask(Request::new(Operation::InterpretHealth, observed.clone()), read).await
    }

    async fn edit(&self, request: Request) -> Result<Value, Error> {
        let identity = Identity::of(&request.object);
        self.ask(request, |[edited, _]| identity.restore(edited)).await
    }

    async fn ask<T>(&self, request: Request, read: impl FnOnce(Answer) -> Result<T, String>) -> Result<T, Error> {
        let (id, operation) = (ObjectId::of(&request.object).unwrap_or_default(), request.operation);
        let call = async {
            let started = Instant::now();
            let answer = match &self.backend {
                Backend::Script(script) => script.call(request).await,
                // Boxed, or every job of every queue would carry room for an HTTP exchange.
                Backend::Webhook(webhook) => Box::pin(webhook.call(request)).await,
            };
            let result = answer.and_then(|answer| read(answer).map_err(|problem| Failure::new(Cause::Wrong, problem)));
            let labels = [self.name.as_str(), operation.name(), metrics::result_label(result.is_ok())];
            CALLS.with_label_values(&labels).observe(started.elapsed().as_secs_f64());
            result
        };
        let result = self.gate.pass(&id, call).await;
        result.map_err(|failure| self.explain(failure, operation, id.kind.is_core("Secret")))
    }

    fn explain(&self, Failure { cause, line, problem }: Failure, operation: Operation, secret: bool) -> Error {
        let (hook, remote) = match self.backend {
            Backend::Script(_) => (format!("the {} script of {}", operation.function(), self.name), false),
            Backend::Webhook(_) => (format!("the interpreter webhook {}", self.name), true),
        };
        let problem = match cause {
            Cause::Busy => return Error::Busy { hook },
            Cause::Wrong if secret => "it failed; its message is withheld, as it can quote a Secret",
            _ => shorten(&problem),
        };
        let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
        Error::Hook { message: format!("{hook}{line}: {problem}"), transient: remote || cause != Cause::Wrong }
    }
}

/// What all of `hooks` find.
pub async fn dependencies(hooks: &[Arc<Hook>], object: &Value) -> Result<Needs, Error> {
    let (mut needs, namespace) = (Needs::default(), object["metadata"]["namespace"].as_str().unwrap_or_default());
    for hook in hooks {
        let request = Request::new(Operation::InterpretDependency, object.clone());
        hook.ask(request, |[list, _]| answer::add_dependencies(list, namespace, &mut needs)).await?;
    }
    needs.named.sort();
    needs.named.dedup();
    Ok(needs)
}
