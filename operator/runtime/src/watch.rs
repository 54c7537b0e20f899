//! Watches that never end.

use std::fmt::Debug;
use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use kube::api::{ApiResource, ListParams};
use kube::runtime::watcher::{self, Event};
use kube::{Api, Resource};
use serde::de::DeserializeOwned;

use crate::metrics;
use crate::object::Raw;
use crate::queue::backoff;
use crate::server::{Error, Server, describe};

const PAGE_SIZE: u32 = 250;
/// Short, so that everything resumes soon after a server returns.
const LONGEST_PAUSE: Duration = Duration::from_secs(4);
/// kube gives a list no deadline of its own.
const PAGE_DEADLINE: Duration = Duration::from_secs(90);

/// Which objects of a kind to watch.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    pub namespace: Option<&'a str>,
    pub labels: Option<&'a str>,
    pub fields: Option<&'a str>,
}

/// Hands every event on a kind to `handle`, for ever.
pub async fn follow(server: &Server, resource: &ApiResource, scope: Scope<'_>, handle: impl FnMut(Event<Raw>)) {
    follow_api(server.name(), api(server, resource, scope), scope, handle).await;
}

/// What such a watch would begin with.
pub async fn list(server: &Server, resource: &ApiResource, scope: Scope<'_>) -> Result<Vec<Raw>, Error> {
    list_where(server, resource, scope, |_| true).await
}

/// The same, without ever holding more than a page of those that are not `wanted`.
pub async fn list_where(
    server: &Server,
    resource: &ApiResource,
    scope: Scope<'_>,
    wanted: impl Fn(&Raw) -> bool,
) -> Result<Vec<Raw>, Error> {
    let (label_selector, field_selector) = (scope.labels.map(Into::into), scope.fields.map(Into::into));
    let mut params = ListParams { label_selector, field_selector, ..ListParams::default().limit(PAGE_SIZE) };
    let (api, mut found) = (api(server, resource, scope), Vec::new());
    loop {
        let page = server.call(api.list(&params)).await?;
        found.extend(page.items.into_iter().filter(&wanted));
        params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        if params.continue_token.is_none() {
            return Ok(found);
        }
    }
}

fn api(server: &Server, resource: &ApiResource, scope: Scope<'_>) -> Api<Raw> {
    match scope.namespace {
        Some(namespace) => Api::namespaced_with(server.client(), namespace, resource),
        None => Api::all_with(server.client(), resource),
    }
}

/// The same for a typed `api`, which already has its namespace.
pub async fn follow_api<K>(server: &str, api: Api<K>, scope: Scope<'_>, mut handle: impl FnMut(Event<K>))
where
    K: Resource + Clone + DeserializeOwned + Debug + Send + 'static,
{
    let config = watcher::Config {
        label_selector: scope.labels.map(Into::into),
        field_selector: scope.fields.map(Into::into),
        ..watcher::Config::default().page_size(PAGE_SIZE)
    };
    let mut failures = 0;
    let mut last_error = String::new();
    loop {
        let mut events = pin!(watcher::watcher(api.clone(), config.clone()));
        let mut listing = true;
        loop {
            let next = match listing {
                true => tokio::time::timeout(PAGE_DEADLINE, events.next()).await.ok().flatten(),
                false => events.next().await,
            };
            match next {
                None => break,
                Some(Ok(event)) => {
                    listing = matches!(event, Event::Init | Event::InitApply(_));
                    if !listing {
                        failures = 0;
                        last_error.clear();
                    }
                    handle(event);
                }
                // Routine: the watcher lists again.
                Some(Err(watcher::Error::WatchError(status))) if status.code == 410 => {}
                Some(Err(error)) => {
                    metrics::WATCH_ERRORS.with_label_values(&[server]).inc();
                    let error = explain(&error);
                    if error != last_error {
                        tracing::warn!(server, path = api.resource_url(), error, "cannot watch; retrying");
                        last_error = error;
                    }
                    tokio::time::sleep(backoff(failures + 2, LONGEST_PAUSE)).await;
                    failures += 1;
                }
            }
        }
    }
}

fn explain(error: &watcher::Error) -> String {
    use watcher::Error::{InitialListFailed, WatchFailed, WatchStartFailed};
    match error {
        InitialListFailed(cause) | WatchStartFailed(cause) | WatchFailed(cause) => describe(cause),
        other => other.to_string(),
    }
}
