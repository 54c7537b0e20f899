//! Black-box cases in YAML, played against any fleet directory.

mod case;
mod ctl;
mod discovery;
mod document;
mod expect;
mod run;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use anyhow::{Context, Result, bail, ensure};
pub use case::{Case, Fields, load, parse_yaml};
use case::{OnKarmada, Stock};
use futures::{StreamExt, stream};
pub use run::Run;
use serde_json::Value;

use crate::{
    fleet::{Fleet, HOST},
    repository,
};

/// The members that cases are written for.
pub const MEMBERS: [&str; 3] = ["member1", "member2", "member3"];
pub const CASES: &str = "e2e/cases";

/// What the runs on one fleet share.
pub struct Suite {
    fleet: Fleet,
    ctl: PathBuf,
    peer: bool,
    stock: Stock,
    discovery: discovery::Discovery,
    topology: tokio::sync::OnceCell<()>,
}

impl Suite {
    /// `ctl` is the CLI under test. `peer` says that the fleet runs Karmada.
    pub fn new(fleet: Fleet, ctl: &Path, peer: bool) -> Result<Arc<Self>> {
        // The CLI runs in another folder; a bare name is looked up on PATH.
        let ctl = if ctl.components().count() > 1 { std::path::absolute(ctl)? } else { ctl.to_owned() };
        let stock = parse_yaml(include_str!("../../stock.yaml")).context("stock.yaml")?;
        Ok(Arc::new(Self { fleet, ctl, peer, stock, discovery: Default::default(), topology: Default::default() }))
    }

    pub fn fleet(&self) -> &Fleet {
        &self.fleet
    }

    /// Plays one case and cleans up after it.
    pub async fn play(self: &Arc<Self>, case: &Case) -> Result<()> {
        let run = Run::new(self)?;
        let outcome = self.play_steps(&run, case).await;
        run.sweep().await;
        let restored = if case.alone && case.is_federated() { run.set_topology().await } else { Ok(()) };
        outcome.and(restored)
    }

    async fn play_steps(&self, run: &Run, case: &Case) -> Result<()> {
        let servers: Vec<_> = case.steps.iter().flat_map(|step| step.places()).collect();
        if case.is_federated() {
            run.ensure_topology().await?;
        }
        run.enter(&servers, case.is_federated()).await.context("making the namespace")?;
        let must_depart = self.peer && case.karmada == Some(OnKarmada::Differs);
        for (number, step) in (1..).zip(&case.steps) {
            match run.step(step).await {
                Err(_) if must_depart && step.departs => return Ok(()),
                outcome => outcome.with_context(|| format!("step {number} in namespace {}", run.namespace()))?,
            }
        }
        ensure!(!must_depart, "marked `karmada: differs`, yet every step passed");
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Options {
    /// A throwaway fleet: the cases change its Clusters.
    dir: PathBuf,
    /// An area, a case or area/case. The default is all.
    #[arg(value_name = "AREA_OR_CASE")]
    only: Vec<String>,
    /// The folder of <area>.yaml files.
    #[arg(long, default_value_os_t = repository(CASES))]
    cases: PathBuf,
    /// The CLI that `ctl` steps run.
    #[arg(long, default_value = "pennantctl")]
    ctl: PathBuf,
    /// Cases at a time.
    #[arg(short, long, default_value = "8")]
    jobs: std::num::NonZeroUsize,
    /// The fleet runs Karmada: skip what it lacks, and require each marked departure to show.
    #[arg(long)]
    peer: bool,
}

/// Plays the chosen cases, with a line for each.
pub async fn play_all(options: Options) -> Result<()> {
    let mut cases = load(&options.cases)?;
    if let Some(name) = options.only.iter().find(|name| !cases.iter().any(|case| case.is_named(name))) {
        bail!("{} has no area or case {name}", options.cases.display());
    }
    let suite = Suite::new(Fleet::open(&options.dir).await?, &options.ctl, options.peer)?;
    let has_host = suite.fleet.server(HOST).is_ok();
    cases.retain(|case| match options.only.as_slice() {
        _ if options.peer && case.karmada == Some(OnKarmada::Lacks) => false,
        [] => has_host || !case.needs_host(),
        names => names.iter().any(|name| case.is_named(name)),
    });
    ensure!(!cases.is_empty(), "none of the cases can run on this fleet");

    let (alone, together): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.alone);
    let mut outcomes = Vec::new();
    for (batch, jobs) in [(together, options.jobs.get()), (alone, 1)] {
        outcomes.extend(
            stream::iter(batch).map(|case| report(&suite, case)).buffer_unordered(jobs).collect::<Vec<_>>().await,
        );
    }
    let failed = outcomes.iter().filter(|passed| !**passed).count();
    println!("{} passed, {failed} failed", cases.len() - failed);
    ensure!(failed == 0, "the processes' logs are in {}", suite.fleet.dir().join("logs").display());
    Ok(())
}

async fn report(suite: &Arc<Suite>, case: &Case) -> bool {
    let began = Instant::now();
    let outcome = suite.play(case).await;
    let line = format!("{} ({} s)", case.id(), began.elapsed().as_secs());
    match &outcome {
        Ok(()) => println!("ok   {line}"),
        Err(error) => println!("FAIL {line}\n     {}", explain(error).replace('\n', "\n     ")),
    }
    outcome.is_ok()
}

/// An error with its causes, one to a line.
pub fn explain(error: &anyhow::Error) -> String {
    error.chain().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

/// The items of a JSON list; anything else has none.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
