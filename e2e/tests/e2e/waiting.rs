//! kubectl and Helm, pointed at the hub, return once every member is done and not before.

use anyhow::{Result, bail, ensure};
use futures::{StreamExt, TryStreamExt, stream::FuturesUnordered};
use pennant_e2e::{
    conformance::Run,
    fleet::{self, HUB},
};
use tokio::process::Command;

use crate::harness::{Test, programs};

const DIVIDED: &str = "weights: {member1: 1, member3: 1}";
const COPIED: &str = "to: [member1, member3]";

pub fn tests() -> Vec<Test> {
    vec![
        Test::parallel("kubectl_follows_a_deployment", |run| rollout(run, "Deployment")),
        Test::parallel("kubectl_follows_a_stateful_set", |run| rollout(run, "StatefulSet")),
        Test::parallel("kubectl_reports_a_missed_deadline", missed_deadline),
        Test::parallel("kubectl_waits_for_a_job", job),
        Test::parallel("helm_waits_for_a_divided_deployment", |run| helm(run, "Deployment", DIVIDED, "--wait")),
        Test::parallel("helm_waits_for_a_divided_stateful_set", |run| helm(run, "StatefulSet", DIVIDED, "--wait")),
        Test::parallel("helm_waits_for_full_copies_of_a_deployment", |run| helm(run, "Deployment", COPIED, "--wait")),
        Test::parallel("helm_waits_for_full_copies_of_a_stateful_set", |run| {
            helm(run, "StatefulSet", COPIED, "--wait")
        }),
        Test::parallel("helm_waits_the_old_way_for_a_stateful_set", |run| {
            helm(run, "StatefulSet", COPIED, "--wait=legacy")
        }),
    ]
}

/// Runs a command line against the test's namespace on the hub.
async fn tool(run: &Run, line: &[&str]) -> Result<String> {
    let mut command = Command::new(programs().tool(line[0]));
    command.args(&line[1..]).args(["--timeout=90s", "--namespace", run.namespace()]);
    fleet::run(command.env("KUBECONFIG", run.fleet().kubeconfig(HUB))).await
}

/// The commands keep waiting through the steps `before`, and all succeed after the steps `last`.
async fn wait_for_last(run: &Run, commands: &[&[&str]], before: &str, last: &str) -> Result<()> {
    let mut waiting: FuturesUnordered<_> = commands.iter().map(|line| tool(run, line)).collect();
    tokio::select! {
        early = waiting.next() => bail!("a command returned before the last member was done: {early:?}"),
        played = run.steps(before) => played?,
    }
    run.steps(last).await?;
    waiting.try_collect::<Vec<_>>().await.map(drop)
}

/// Full copies, so that the first member alone has as many replicas as the template asks for.
async fn rollout(run: Run, kind: &str) -> Result<()> {
    let web = format!("{kind}/web");
    let commands: [&[&str]; 2] =
        [&["kubectl", "rollout", "status", &web], &["kubectl", "wait", "--for=condition=Available", &web]];
    let commands = if kind == "Deployment" { &commands[..] } else { &commands[..1] };

    run.steps(&format!("- apply: {{pp/p: {{select: [{kind}], to: [member1, member3]}}}}")).await?;
    for image in ["example.test/team/app:v1", "example.test/team/app:v2"] {
        run.steps(&format!("- apply: {{{web}: {{image: '{image}'}}}}")).await?;
        let before = format!(
            "
- {{expect: {{{web}: {{image: '{image}'}}}}, in: [member1, member3]}}
- {{patch: {{{web}: {{use: ready}}}}, in: member1}}
- {{patch: {{{web}: {{use: observed, status: {{replicas: 0, updatedReplicas: 0, readyReplicas: 0, availableReplicas: 0}}}}}}, in: member3}}
- expect: &half {{{web}: {{status.readyReplicas: 2}}}}
- hold: *half
"
        );
        wait_for_last(&run, commands, &before, &format!("- {{patch: {{{web}: {{use: ready}}}}, in: member3}}")).await?;
    }
    Ok(())
}

async fn missed_deadline(run: Run) -> Result<()> {
    run.steps(
        "
- apply: {Deployment/web: {}, pp/p: {to: [member1, member3]}}
- {patch: {Deployment/web: {use: ready}}, in: member1}
- patch: {Deployment/web: {use: observed, conditions: [{type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}]}}
  in: member3
",
    )
    .await?;
    let outcome = format!("{:?}", tool(&run, &["kubectl", "rollout", "status", "deployment/web"]).await);
    ensure!(outcome.contains("exceeded its progress deadline"), "{outcome}");
    Ok(())
}

async fn job(run: Run) -> Result<()> {
    run.steps("- apply: {Job/batch: {}, pp/p: {select: [Job], to: [member1, member3]}}").await?;
    let before = "
- {patch: {Job/batch: {use: jobComplete}}, in: member1}
- expect: &half {Job/batch: {status.succeeded: 1}}
- hold: *half
";
    let last = "- {patch: {Job/batch: {use: jobComplete}}, in: member3}";
    wait_for_last(&run, &[&["kubectl", "wait", "--for=condition=Complete", "job/batch"]], before, last).await
}

async fn helm(run: Run, kind: &str, placement: &str, wait: &str) -> Result<()> {
    let (web, chart) = (format!("{kind}/web"), tempfile::tempdir()?);
    std::fs::create_dir(chart.path().join("templates"))?;
    std::fs::write(chart.path().join("Chart.yaml"), "{apiVersion: v2, name: web, version: 1.0.0}")?;
    let workload = run.build(HUB, &web, &Default::default()).await?;
    std::fs::write(chart.path().join("templates/web.yaml"), workload.to_string())?;

    run.steps(&format!("- apply: {{pp/p: {{select: [{kind}], {placement}}}}}")).await?;
    // The counts add up, but member3's controller has not said which spec they describe.
    let before = format!(
        "
- {{patch: {{{web}: {{use: ready, status: &current {current}}}}}, in: member1, within: 60}}
- {{patch: {{{web}: {{use: ready, status: *current, status.observedGeneration: null}}}}, in: member3}}
- expect: &counted {{{web}: {{status.readyReplicas: 2}}}}
- hold: *counted
",
        current = if kind == "StatefulSet" { "{currentReplicas: $.spec.replicas}" } else { "{}" }
    );
    let last = format!("- {{patch: {{{web}: {{use: observed}}}}, in: member3}}");
    wait_for_last(&run, &[&["helm", "install", "web", &chart.path().to_string_lossy(), wait]], &before, &last).await
}
