//! Runs the tests on one shared fleet, which starts when the first test needs it and is always removed.
//!
//! With `PENNANT_FLEET=DIR` they use the bare fleet that runs there instead, and leave it running.

use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use anyhow::{Result, anyhow, ensure};
use futures::{FutureExt, future::LocalBoxFuture};
use libtest_mimic::{Arguments, Completion, Trial};
use parking_lot::Mutex;
use pennant_e2e::{
    conformance::{self, Case, Run, Suite, explain},
    fleet::{self, Fleet, HOST, Programs, Shape},
    interrupted, repository,
    wait::eventually,
};
use tokio::{runtime::Runtime, sync::OnceCell};
use tokio_util::sync::CancellationToken;

/// Tests mostly wait, so more run at a time than there are cores.
const AT_A_TIME: usize = 8;

/// The turns, in their order.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Quiet,
    Together,
    Alone,
}

type Outcome = LocalBoxFuture<'static, Result<()>>;

enum Body {
    InNamespace(Box<dyn FnOnce(Run) -> Outcome + Send>),
    Standalone(Box<dyn FnOnce() -> Outcome + Send>),
    Case(Case),
}

pub struct Test {
    name: String,
    turn: Turn,
    on_host: bool,
    body: Body,
}

// The topics between them need not use every kind of test.
#[allow(dead_code)]
impl Test {
    /// Runs beside other tests, in a namespace of its own on the hub and the members.
    pub fn parallel<F: Future<Output = Result<()>> + 'static>(
        name: &str,
        test: impl FnOnce(Run) -> F + Send + 'static,
    ) -> Self {
        let body = Body::InNamespace(Box::new(|run| test(run).boxed_local()));
        Self { name: name.into(), turn: Turn::Together, on_host: false, body }
    }

    /// For a test that restarts processes or changes Clusters, Nodes or anything else that all share.
    pub fn alone<F: Future<Output = Result<()>> + 'static>(
        name: &str,
        test: impl FnOnce(Run) -> F + Send + 'static,
    ) -> Self {
        Self { turn: Turn::Alone, ..Self::parallel(name, test) }
    }

    /// For a test that counts writes: it runs alone and first, when no other's namespace is being deleted.
    pub fn quiet<F: Future<Output = Result<()>> + 'static>(
        name: &str,
        test: impl FnOnce(Run) -> F + Send + 'static,
    ) -> Self {
        Self { turn: Turn::Quiet, ..Self::parallel(name, test) }
    }

    /// Runs alone and does not use the shared fleet. One that it starts belongs in [`fleet_dir`].
    pub fn standalone<F: Future<Output = Result<()>> + 'static>(
        name: &str,
        test: impl FnOnce() -> F + Send + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            turn: Turn::Alone,
            on_host: false,
            body: Body::Standalone(Box::new(|| test().boxed_local())),
        }
    }

    /// Its namespace is on the host instead. It is skipped on a fleet that has none.
    pub fn on_host(self) -> Self {
        Self { on_host: true, ..self }
    }

    fn case(case: Case) -> Self {
        let turn = if case.alone { Turn::Alone } else { Turn::Together };
        Self { name: format!("conformance::{}", case.id()), turn, on_host: case.needs_host(), body: Body::Case(case) }
    }
}

/// The binaries of this build, and the installed tools.
pub fn programs() -> Programs {
    let e2e = PathBuf::from(env!("CARGO_BIN_EXE_pennant-e2e"));
    Programs { pennant: e2e.with_file_name("pennant"), tools: pennant_e2e::tools(), e2e }
}

/// A place for a fleet. Whatever runs there is removed when the tests end, however they end.
pub fn fleet_dir(name: &str) -> PathBuf {
    scratch("fleets").join(name)
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

#[derive(Default)]
struct Shared {
    /// The error is kept too, so that a fleet that cannot start is tried once.
    suite: OnceCell<Result<Arc<Suite>, String>>,
    sweep_later: Mutex<Vec<Run>>,
    /// Stops the tests before the teardown, so that none starts a process behind it.
    interruption: CancellationToken,
}

impl Shared {
    async fn suite(&self) -> Result<&Arc<Suite>> {
        let start = async || {
            let programs = programs();
            let ctl = programs.ctl();
            let fleet = match std::env::var_os("PENNANT_FLEET").filter(|dir| !dir.is_empty()) {
                // Cargo runs tests in the package's folder, and users think from the repository's.
                Some(dir) => Fleet::open(&repository("").join(dir)).await?,
                None => {
                    let shape = Shape { host: true, ..Shape::BARE };
                    fleet::up(&fleet_dir("shared"), &fleet::Options { shape, kubernetes_only: false, programs }).await?
                }
            };
            Suite::new(fleet, &ctl, false)
        };
        let suite = self.suite.get_or_init(|| start().map(|started| started.map_err(|error| explain(&error)))).await;
        suite.as_ref().map_err(|error| anyhow!("the fleet did not start: {error}"))
    }

    async fn run(&self, Test { turn, on_host, body, .. }: Test) -> Result<Completion> {
        if let Body::Standalone(test) = body {
            return test().await.map(|()| Completion::Completed);
        }
        let suite = self.suite().await?;
        if on_host && suite.fleet().server(HOST).is_err() {
            return Ok(Completion::ignored_with("this fleet has no host"));
        }
        match body {
            Body::Standalone(_) => {}
            Body::Case(case) => suite.play(&case).await?,
            Body::InNamespace(test) => {
                let run = Run::new(suite)?;
                let outcome = async {
                    if on_host {
                        run.enter(&[HOST], false).await?
                    } else {
                        run.ensure_topology().await?;
                        run.enter(&[], true).await?
                    }
                    test(run.clone()).await
                };
                let outcome = outcome.await.map_err(|error| error.context(format!("in namespace {}", run.namespace())));
                match turn {
                    Turn::Quiet => self.sweep_later.lock().push(run),
                    Turn::Together | Turn::Alone => run.sweep().await,
                }
                outcome?;
            }
        }
        Ok(Completion::Completed)
    }
}

pub fn main(topics: Vec<(&str, Vec<Test>)>) -> ExitCode {
    run_all(topics).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run_all(topics: Vec<(&str, Vec<Test>)>) -> Result<ExitCode> {
    let arguments = Arguments::from_args();
    let mut tests: Vec<_> = conformance::load(&repository(conformance::CASES))?.into_iter().map(Test::case).collect();
    for (topic, more) in topics {
        tests.extend(more.into_iter().map(|test| Test { name: format!("{topic}::{}", test.name), ..test }));
    }
    let (runtime, shared) = (Runtime::new()?, Arc::new(Shared::default()));
    let mut trials: Vec<_> = tests.into_iter().map(|test| (test.turn, trial(test, &shared, &runtime))).collect();
    trials.retain(|(_, trial)| !arguments.is_filtered_out(trial));
    if arguments.list || trials.is_empty() {
        return Ok(libtest_mimic::run(&arguments, trials.into_iter().map(|(_, trial)| trial).collect()).exit_code());
    }

    // Two runs in one checkout take turns, and a run that was killed outright is cleared away by the next.
    fs::create_dir_all(scratch("fleets"))?;
    let lock = fs::File::open(scratch("fleets"))?;
    lock.lock()?;
    runtime.block_on(remove_fleets())?;
    let teardown = Teardown(&runtime);
    let interruption = shared.interruption.clone();
    runtime.spawn(interrupted().map(move |_| interruption.cancel()));

    let (mut passed, mut failed) = (0, 0);
    for turn in [Turn::Quiet, Turn::Together, Turn::Alone] {
        let batch: Vec<_> = trials.extract_if(.., |(its, _)| *its == turn).map(|(_, trial)| trial).collect();
        if !batch.is_empty() {
            let threads = if turn == Turn::Together { arguments.test_threads.unwrap_or(AT_A_TIME) } else { 1 };
            let conclusion = libtest_mimic::run(&Arguments { test_threads: Some(threads), ..arguments.clone() }, batch);
            (passed, failed) = (passed + conclusion.num_passed, failed + conclusion.num_failed);
        }
        for run in std::mem::take(&mut *shared.sweep_later.lock()) {
            runtime.block_on(run.sweep());
        }
    }
    drop(teardown);
    ensure!(!shared.interruption.is_cancelled(), "interrupted");
    if failed > 0 {
        println!("the logs of the fleets that these tests started are in {}", scratch("logs").display());
    }
    println!("{passed} passed, {failed} failed");
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn trial(test: Test, shared: &Arc<Shared>, runtime: &Runtime) -> Trial {
    let (shared, runtime) = (shared.clone(), runtime.handle().clone());
    Trial::ignorable_test(test.name.clone(), move || {
        let outcome = runtime.block_on(shared.interruption.run_until_cancelled(shared.run(test)));
        outcome.unwrap_or(Ok(Completion::ignored_with("interrupted"))).map_err(|error| explain(&error).into())
    })
}

/// Removes the fleets even after a panic, which printing to a closed pipe is.
struct Teardown<'a>(&'a Runtime);

impl Drop for Teardown<'_> {
    fn drop(&mut self) {
        // An `up` that was just killed may hold its fleet's lock for a moment longer.
        self.0.block_on(eventually(10, remove_fleets)).expect("the fleets are removed");
    }
}

/// Their logs are kept until a fleet of the same name replaces them.
async fn remove_fleets() -> Result<()> {
    fs::create_dir_all(scratch("logs"))?;
    for entry in fs::read_dir(scratch("fleets"))? {
        let entry = entry?;
        let (logs, kept) = (entry.path().join("logs"), scratch("logs").join(entry.file_name()));
        if logs.exists() {
            fs::remove_dir_all(&kept).ok();
            fs::rename(logs, kept)?;
        }
        fleet::down(&entry.path()).await?;
    }
    Ok(())
}
