//! `pennant operator`: the lease, the watches and the loop.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context as _;
use futures::StreamExt;
use kube::runtime::controller::{self, Action, Controller};
use kube::runtime::{WatchStreamExt, reflector, watcher};
use kube::{Api, Client, ResourceExt};
use parking_lot::Mutex;
use pennant_crds::operator::Pennant;
use pennant_runtime::{Process, client, lease};

use crate::cache::Cache;
use crate::metrics::InstallMetrics;
use crate::problem::describe;
use crate::reconcile::{Context, Memory, reconcile};

const LEASE: &str = "pennant-operator";
const CONCURRENT_INSTALLS: u16 = 8;
/// Lets the events of one change arrive together.
const DEBOUNCE: Duration = Duration::from_millis(50);
const RETRY_INTERVAL: Duration = Duration::from_secs(2);
/// A client has no deadline of its own.
const PASS_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The host cluster's kubeconfig [default: the cluster that this runs in]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The namespace to watch, and to hold the lease in [default: that of the pod or the kubeconfig]
    #[arg(long, value_name = "NAME")]
    namespace: Option<String>,
    /// Watch every namespace
    #[arg(long, conflicts_with = "namespace")]
    all_namespaces: bool,
    /// The image of the agent, scheduler and webhook, unless a Pennant resource names another
    #[arg(long)]
    image: String,
}

pub async fn run(options: Options, process: Process) -> anyhow::Result<()> {
    let client = client::connect(options.kubeconfig.as_deref(), "host").await?;
    let home = options.namespace.as_deref().unwrap_or(client.default_namespace());
    let scope = (!options.all_namespaces).then_some(home);
    let metrics = InstallMetrics::register()?;
    lease::lead(client.clone(), home, LEASE, &process, || control(&client, scope, &options.image, &metrics)).await
}

struct State {
    context: Context,
    /// By the UID of the resource.
    memories: Mutex<HashMap<String, Arc<tokio::sync::Mutex<Memory>>>>,
}

#[derive(Debug, thiserror::Error)]
#[error("{}", describe(.0))]
struct Failure(anyhow::Error);

async fn control(client: &Client, scope: Option<&str>, image: &str, metrics: &InstallMetrics) -> anyhow::Result<()> {
    let (wake, woken) = futures::channel::mpsc::unbounded();
    let (cache, changes) = Cache::watch(client, scope, &wake);
    let context = Context { client: client.clone(), cache, default_image: image.into(), wake };
    let state = Arc::new(State { context, memories: Mutex::default() });

    let api: Api<Pennant> =
        scope.map_or_else(|| Api::all(client.clone()), |namespace| Api::namespaced(client.clone(), namespace));
    let (installs, writer) = reflector::store::<Pennant>();
    let _reported = metrics.report(installs.clone());
    let (remaining, forgetful) = (installs.clone(), state.clone());
    let pennants = watcher(api, watcher::Config::default())
        .default_backoff()
        .modify(|pennant| pennant.managed_fields_mut().clear())
        .reflect(writer)
        .inspect(move |event| match event {
            Ok(watcher::Event::Delete(_) | watcher::Event::InitDone) => {
                let exists =
                    |uid: &String| remaining.find(|pennant| pennant.metadata.uid.as_ref() == Some(uid)).is_some();
                forgetful.memories.lock().retain(|uid, _| exists(uid));
            }
            Ok(_) => {}
            Err(error) => tracing::warn!(kind = "Pennant", %error, "cannot watch"),
        })
        .applied_objects();

    Controller::for_stream(pennants, installs)
        .with_config(controller::Config::default().debounce(DEBOUNCE).concurrency(CONCURRENT_INSTALLS))
        .reconcile_on(changes)
        .reconcile_all_on(woken)
        .run(pass, retry, state)
        .for_each(async |_| ())
        .await;
    Ok(())
}

async fn pass(pennant: Arc<Pennant>, state: Arc<State>) -> Result<Action, Failure> {
    // The cache wakes every install once it is complete. The garbage collector clears up after a deleted one.
    if !state.context.cache.is_synced() || pennant.metadata.deletion_timestamp.is_some() {
        return Ok(Action::await_change());
    }
    let memory = state.memories.lock().entry(pennant.uid().unwrap_or_default()).or_default().clone();
    let began = Instant::now();
    let outcome =
        tokio::time::timeout(PASS_TIMEOUT, reconcile(&pennant, &state.context, &mut *memory.lock().await)).await;
    let outcome = outcome.context("the host's API server did not answer").flatten();
    pennant_runtime::metrics::observe_reconcile("install", began.elapsed(), outcome.is_ok());
    outcome.map_err(Failure)
}

fn retry(pennant: Arc<Pennant>, error: &Failure, _: Arc<State>) -> Action {
    tracing::warn!(namespace = pennant.namespace(), name = pennant.name_any(), %error, "cannot reconcile; retrying");
    Action::requeue(RETRY_INTERVAL)
}
