//! What every process offers to those who run it: probes, metrics, JSON logs and a clean stop.

use anyhow::{Context, Result, ensure};
use pennant_e2e::{
    conformance::Run,
    fleet::{Process, Recipe},
};
use rustix::process::Signal;
use serde_json::Value;

use crate::harness::Test;

pub fn tests() -> Vec<Test> {
    let test = |name: &'static str| {
        Test::alone(&format!("{name}_is_observable_and_stops_cleanly"), move |run| check(run, name))
    };
    vec![test("scheduler"), test("agent"), test("agent-member3"), test("webhook"), test("operator").on_host()]
}

async fn check(run: Run, name: &str) -> Result<()> {
    let (dir, original) = (run.fleet().dir(), run.fleet().process(name)?);
    original.kill().await?;
    let outcome = with_json_logs(&run, &original).await;
    original.recipe.ensure(dir).await?.ready().await?;
    outcome
}

async fn with_json_logs(run: &Run, original: &Process) -> Result<()> {
    let earlier_lines = original.log()?.lines().count();
    let arguments = [original.recipe.arguments.clone(), vec!["--log-format=json".into()]].concat();
    let (process, mut child) = Recipe { arguments, ..original.recipe.clone() }.start(run.fleet().dir())?;
    process.ready().await?;

    let endpoints = process.endpoints()?;
    endpoints.text("/healthz").await?;
    let metrics = endpoints.text("/metrics").await?;
    ensure!(metrics.contains("# TYPE process_resident_memory_bytes gauge"), "not Prometheus's format:\n{metrics}");

    process.signal(Signal::TERM)?;
    process.ended().await?;
    let status = child.wait()?;
    ensure!(status.success(), "after SIGTERM it ended with {status}");

    let log = process.log()?;
    ensure!(log.lines().count() > earlier_lines, "it logged nothing");
    for line in log.lines().skip(earlier_lines) {
        let entry: Value = serde_json::from_str(line).with_context(|| format!("not JSON: {line}"))?;
        ensure!(entry["level"].is_string() && entry["timestamp"].is_string(), "no level or timestamp: {line}");
    }
    Ok(())
}
