//! The life of many Deployments on a bare fleet, whichever control plane drives it. `docs/performance.md` has the method.

pub mod ctl;
mod meter;
mod observer;
mod relay;
mod scenarios;
mod trial;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, future::try_join_all, stream};
use meter::{Meter, QUIET};
use observer::{Observer, View};
use scenarios::Scenario;
use serde_json::json;

use crate::{
    conformance::{MEMBERS, Run, Suite},
    fleet::{self, Fleet, Group, HUB, Programs, Shape},
    interrupted,
    writes::Budget,
};

/// How many Deployments the benchmark writes at a time.
const CONCURRENCY: usize = 8;
const REPLICAS: u64 = 2;
const SINGLE_EDITS: u64 = 21;
/// Lets one edit's statuses be written before the next edit is timed.
const BETWEEN_EDITS: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
pub struct Options {
    /// A running bare fleet to measure. Without it, one is started and removed again.
    dir: Option<PathBuf>,
    /// How many Deployments.
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// Play these in place of the main benchmark, each in a namespace of its own.
    #[arg(long = "scenario", value_delimiter = ',', value_name = "NAME")]
    scenarios: Vec<Scenario>,
    /// The CLI for the scenario `verbs` [default: the pennantctl beside --pennant]
    #[arg(long, value_name = "FILE")]
    cli: Option<PathBuf>,
    /// Have the Retain script of `examples/retain.yaml` run for every update of the main benchmark.
    #[arg(long, conflicts_with = "scenarios")]
    retain: bool,
    /// List each phase's writes by verb, resource and status code.
    #[arg(long)]
    verbose: bool,
    #[command(flatten)]
    programs: Programs,
}

pub async fn measure(options: Options) -> Result<()> {
    on_fleet(options.dir.as_deref(), &options.programs, async |suite, started| play(suite, &options, started).await)
        .await
}

/// Measures on the fleet in `dir` or on a new one, and cleans up however that ends.
async fn on_fleet(
    dir: Option<&Path>,
    programs: &Programs,
    measure: impl AsyncFnOnce(&Arc<Suite>, &mut Option<Run>) -> Result<()>,
) -> Result<()> {
    let own_dir = programs.e2e.with_file_name("bench-fleet");
    let work = async {
        let fleet = match dir {
            Some(dir) => Fleet::open(dir).await?,
            None => {
                fleet::down(&own_dir).await?;
                let programs = programs.clone();
                fleet::up(&own_dir, &fleet::Options { shape: Shape::BARE, kubernetes_only: false, programs }).await?
            }
        };
        Suite::new(fleet, "pennantctl".as_ref(), false)
    };
    let mut started = None;
    let outcome = tokio::select! {
        biased;
        error = interrupted() => Err(error),
        outcome = async { measure(&work.await?, &mut started).await } => outcome,
    };
    match (dir, started) {
        (None, _) => drop(fleet::down(&own_dir).await?),
        (_, Some(run)) => run.sweep().await,
        _ => {}
    }
    outcome
}

/// `started` is the run whose namespace is yet to be swept.
async fn play(suite: &Arc<Suite>, options: &Options, started: &mut Option<Run>) -> Result<()> {
    if options.scenarios.is_empty() {
        let bench = Bench::prepare(started.insert(Run::new(suite)?), options.count).await?;
        if options.retain {
            retain_max_surge(bench.run).await?;
        }
        return bench.phases(options.verbose).await;
    }
    let cli =
        std::path::absolute(options.cli.clone().unwrap_or(options.programs.pennant.with_file_name("pennantctl")))?;
    let mut meter = Meter::start(suite.fleet(), options.verbose).await?;
    for scenario in &options.scenarios {
        if let Some(last) = started.take() {
            last.sweep().await;
            last.steps("- {expect: {Namespace/$NS: absent}, in: [hub, member1, member2, member3], within: 900}")
                .await?;
        }
        let run = started.insert(Run::new(suite)?);
        run.enter(&[], true).await?;
        scenario.play(run, &mut meter, options.count, &cli).await?;
    }
    Ok(())
}

/// Applies `examples/retain.yaml`, under a name by which the run cleans it up.
pub async fn retain_max_surge(run: &Run) -> Result<()> {
    let example: serde_json::Value = serde_saphyr::from_str(include_str!("../../../examples/retain.yaml"))?;
    run.steps(&json!([{"apply": {"ric/$NS": {"spec": example["spec"]}}}]).to_string()).await
}

struct Bench<'a> {
    run: &'a Run,
    count: u64,
    /// The path of the Deployments, which is the same on every server.
    collection: String,
    observer: Observer,
}

fn name(number: u64) -> String {
    format!("app-{number:05}")
}

fn image(tag: &str) -> String {
    format!("example.test/team/app:{tag}")
}

impl<'a> Bench<'a> {
    async fn prepare(run: &'a Run, count: u64) -> Result<Self> {
        let (fleet, members) = (run.fleet(), run.fleet().members().len());
        ensure!(members >= MEMBERS.len(), "the benchmark needs at least three members, and this fleet has {members}");
        for member in fleet.members() {
            let no_nodes = member.get("/api/v1/nodes?limit=1").await?["items"] == json!([]);
            ensure!(no_nodes, "{} has nodes; the benchmark needs a bare fleet (`make up BARE=1`)", member.name());
        }
        run.enter(&[], true).await?;
        run.steps("- apply: {pp/all: {}}").await?;
        let processes = fleet.pids(Group::Product)?.len();
        println!("{count} Deployments, {members} members, {processes} processes of the control plane\n");
        let collection = run.path(HUB, "Deployment").await?;
        Ok(Self { run, count, collection, observer: Observer::start(fleet, run.namespace()) })
    }

    async fn phases(&self, verbose: bool) -> Result<()> {
        let (fleet, count) = (self.run.fleet(), self.count);
        let (members, all) = (fleet.members().len() as u64, count as usize);
        let mut meter = Meter::start(fleet, verbose).await?;

        let stock = self.run.build(HUB, "Deployment/app", &[("replicas".into(), json!(REPLICAS))].into()).await?;
        let began = Instant::now();
        let creating = self.for_each(|number| self.create(&stock, number));
        let delivering =
            self.observer.until("all are delivered", |view| view.members().iter().all(|it| it.len() == all));
        meter.milestone("created: all delivered", tokio::try_join!(creating, delivering)?.1 - began);
        let applied = |view: &View| view.bindings().len() == all && view.bindings().values().all(|it| it.fully_applied);
        self.observer.until("all bindings are FullyApplied", applied).await?;
        let wall = self.observer.last_change(QUIET).await - began;
        meter.phase("created: last status written", Some(wall), count, Budget::created(members)).await?;

        let summed = |view: &View| view.templates().values().all(|it| it.ready_replicas == REPLICAS * members);
        let wall =
            self.observer.time(self.for_each(|number| self.report_ready(number)), "Ready is summed", summed).await?;
        meter.phase("members' Ready summed on the hub", Some(wall), count, Budget::status_changed(members)).await?;

        let mut latencies = Vec::new();
        for edit in 0..SINGLE_EDITS {
            latencies.push(self.time_edit(edit * count / SINGLE_EDITS, &image(&format!("single-{edit}"))).await?);
            self.observer.last_change(BETWEEN_EDITS).await;
        }
        let median = trial::median(latencies);
        meter.phase("one edit delivered, median", Some(median), SINGLE_EDITS, Budget::edited(members)).await?;

        let second = image("v2");
        let edited = |view: &View| view.members().iter().all(|copies| copies.values().all(|it| it.revision == second));
        let wall =
            self.observer.time(self.for_each(|number| self.edit(number, &second)), "all edits arrive", edited).await?;
        self.observer.last_change(QUIET).await;
        meter.phase("edited: all delivered", Some(wall), count, Budget::edited(members)).await?;

        fleet.restart().await?;
        let resumed = self.time_edit(count / 2, &image("v3")).await?;
        meter.phase("restart: one edit delivered", Some(resumed), 1, Budget::edited(members)).await?;

        // Quiet proves nothing before the controllers are back at work, and the last restart showed how long that takes.
        fleet.restart().await?;
        tokio::time::sleep(2 * resumed).await;
        meter.phase("restart: nothing edited", None, count, Budget::NOTHING).await?;

        let deleting = self.for_each(|number| async move { fleet.hub().delete(&self.path(number)).await });
        let gone = |view: &View| view.members().iter().all(|copies| copies.is_empty());
        let wall = self.observer.time(deleting, "all copies are gone", gone).await?;
        self.observer.until("all bindings are gone", |view| view.bindings().is_empty()).await?;
        meter.phase("deleted: all copies gone", Some(wall), count, Budget::deleted(members)).await
    }

    async fn time_edit(&self, number: u64, image: &str) -> Result<Duration> {
        let name = name(number);
        let arrived =
            |view: &View| view.members().iter().all(|copies| copies.get(&name).is_some_and(|it| it.revision == image));
        self.observer.time(self.edit(number, image), "an edit arrives", arrived).await
    }

    async fn for_each<F: Future<Output = Result<()>>>(&self, write: impl Fn(u64) -> F) -> Result<()> {
        stream::iter(0..self.count).map(write).buffer_unordered(CONCURRENCY).try_collect().await
    }

    fn path(&self, number: u64) -> String {
        format!("{}/{}", self.collection, name(number))
    }

    async fn create(&self, stock: &serde_json::Value, number: u64) -> Result<()> {
        let mut deployment = stock.clone();
        for pointer in ["/metadata/name", "/spec/selector/matchLabels/app", "/spec/template/metadata/labels/app"] {
            deployment.pointer_mut(pointer).into_iter().for_each(|value| *value = name(number).into());
        }
        self.run.fleet().hub().create(&self.collection, &deployment).await.map(drop)
    }

    async fn edit(&self, number: u64, image: &str) -> Result<()> {
        let change = json!({"spec": {"template": {"spec": {"containers": [{"name": "app", "image": image}]}}}});
        self.run.fleet().hub().patch(&self.path(number), &change).await.map(drop)
    }

    /// Writes what the Deployment controller would, in all members together.
    async fn report_ready(&self, number: u64) -> Result<()> {
        let path = &format!("{}/status", self.path(number));
        let reports = self.run.fleet().members().into_iter().enumerate().map(|(at, member)| async move {
            let generation = self.observer.view().members()[at].get(&name(number)).map(|copy| copy.generation);
            let mut status = json!({"observedGeneration": generation});
            for count in ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"] {
                status[count] = REPLICAS.into();
            }
            member.patch(path, &json!({"status": status})).await
        });
        try_join_all(reports).await.map(drop)
    }
}
