//! What a Work says about edits made in its member, under both drift policies.

mod loops;

use anyhow::{Context, Result, ensure};
use pennant_e2e::{
    conformance::Run,
    fleet::{self, HUB},
    wait::eventually,
};
use rustix::process::Signal;
use tokio::process::Command;

use crate::harness::{Test, programs};

pub fn tests() -> Vec<Test> {
    vec![
        Test::parallel("a_repair_says_what_changed_and_who_did_it", repair),
        Test::parallel("a_secrets_values_stay_out_of_the_report", secret),
        Test::parallel("a_refused_repair_is_reported", refused),
        Test::alone("reported_drift_stays_across_a_restart", report),
        Test::alone("a_job_that_is_deleted_before_its_end_is_reported_does_not_run_again", cleaned_up_job),
        Test::quiet("an_autoscaler_and_a_webhook_cause_no_write_loop", loops::autoscaler_and_webhook),
    ]
}

async fn kubectl(run: &Run, member: &str, line: &str) -> Result<()> {
    let mut command = Command::new(programs().tool("kubectl"));
    command.args(line.split(' ')).args(["--namespace", run.namespace()]);
    fleet::run(command.env("KUBECONFIG", run.fleet().kubeconfig(member))).await.map(drop)
}

/// The reference to an object's Work, once the member has answered.
async fn work(run: &Run, member: &str, name: &str) -> Result<String> {
    eventually(30, || async {
        let list = run.read(HUB, &format!("Work@karmada-es-{member}")).await?.unwrap_or_default();
        let work = list["items"].as_array().into_iter().flatten().find(|work| {
            let object = &work["status"]["manifestStatuses"][0]["identifier"];
            object["namespace"] == run.namespace() && object["name"] == name
        });
        let name = work.and_then(|work| work["metadata"]["name"].as_str()).context("no Work has reported on it")?;
        Ok(format!("Work/{name}@karmada-es-{member}"))
    })
    .await
}

/// Waits for this drift report, and for the condition `Drifted` to match `drifted`.
async fn expect_report(run: &Run, work: &str, drifted: &str, fields: &str) -> Result<()> {
    let want = format!("{{conditions.Drifted: {drifted}, status.manifestStatuses.0.drift: {fields}}}");
    run.steps(&format!("- expect: {{{work}: {want}}}")).await
}

async fn repair(run: Run) -> Result<()> {
    run.steps("- apply: {Deployment/web: {}, pp/p: {to: [member1]}}").await?;
    let work = work(&run, "member1", "web").await?;
    expect_report(&run, &work, "null", "null").await?;
    // More often than a program would be put up with.
    for repairs in 1..=4 {
        kubectl(&run, "member1", "set image deployment/web app=rogue").await?;
        let fields = format!(
            "[{{path: 'spec.template.spec.containers[name=app].image', change: Changed, manager: kubectl-set, \
             time: {{$re: '^20.*Z$'}}, state: Repaired, repairs: {repairs}}}]"
        );
        expect_report(&run, &work, "null", &fields).await?;
    }
    run.steps(
        "
- {expect: {Deployment/web: {image: 'example.test/team/app:v1'}}, in: member1}
- {delete: [Deployment/web], in: member1}
",
    )
    .await?;
    expect_report(&run, &work, "null", "[{path: ., change: Removed, state: Repaired}, {state: Repaired}]").await?;
    let metrics = run.fleet().process("agent")?.endpoints()?.text("/metrics").await?;
    ensure!(total(&metrics, r#"pennant_drift_total{member_cluster="member1",state="repaired"}"#) >= 5);
    Ok(())
}

/// The sum of the series whose lines contain `series`.
fn total(metrics: &str, series: &str) -> u64 {
    metrics
        .lines()
        .filter(|line| line.contains(series))
        .filter_map(|line| line.rsplit(' ').next()?.parse::<u64>().ok())
        .sum()
}

async fn secret(run: Run) -> Result<()> {
    const VALUES: [&str; 2] = ["hunter2-local", "aHVudGVyMi1sb2NhbA"];
    run.steps("- apply: {Secret/login: {}, pp/p: {select: [Secret], to: [member1], spec.driftPolicy: Report}}").await?;
    let work = work(&run, "member1", "login").await?;
    let patch = format!(r#"{{"stringData":{{"key":"{0}","new.key":"{0}"}}}}"#, VALUES[0]);
    kubectl(&run, "member1", &format!("patch secret/login --field-manager=rotator -p {patch}")).await?;
    let fields = r#"[{path: data.key, change: Changed, manager: rotator}, {path: 'data["new.key"]', change: Added}]"#;
    expect_report(&run, &work, "{status: 'True'}", fields).await?;

    let mut texts = vec![run.fleet().process("agent")?.log()?, run.fleet().process("scheduler")?.log()?];
    for reference in [&work, "rb", "Event"] {
        texts.push(run.read(HUB, reference).await?.unwrap_or_default().to_string());
    }
    ensure!(texts.iter().all(|text| VALUES.iter().all(|value| !text.contains(value))), "the member's value got out");
    Ok(())
}

async fn refused(run: Run) -> Result<()> {
    run.steps("- apply: {ConfigMap/settings: {}, pp/p: {select: [ConfigMap], to: [member1]}}").await?;
    let work = work(&run, "member1", "settings").await?;
    kubectl(&run, "member1", r#"patch configmap/settings -p {"immutable":true}"#).await?;
    expect_report(&run, &work, "{message: immutable added by kubectl-patch}", "[{state: Reported}]").await?;
    run.steps(&format!("- hold: {{{work}: {{conditions.Applied.status: 'False'}}}}")).await
}

async fn report(run: Run) -> Result<()> {
    let policy = "pp/p: {select: [Deployment, ConfigMap], to: [member1], spec.driftPolicy: Report}";
    run.steps(&format!("- apply: {{Deployment/web: {{}}, ConfigMap/settings: {{}}, {policy}}}")).await?;
    let (web, settings) = (work(&run, "member1", "web").await?, work(&run, "member1", "settings").await?);
    kubectl(&run, "member1", "scale deployment/web --replicas=7").await?;
    kubectl(&run, "member1", "delete configmap/settings").await?;
    let scaled = "{path: spec.replicas, manager: kubectl, state: Reported}";
    expect_report(&run, &web, "{message: spec.replicas changed by kubectl}", &format!("[{scaled}]")).await?;
    expect_report(&run, &settings, "{message: the object was deleted}", "[{path: ., state: Reported}]").await?;

    // The next agent has never seen the copy in order.
    let agent = run.fleet().process("agent")?;
    agent.kill().await?;
    kubectl(&run, "member1", "rollout pause deployment/web").await?;
    let agent = agent.recipe.ensure(run.fleet().dir()).await?;
    let paused = |state| format!("{{path: spec.paused, change: Added, manager: kubectl-rollout, state: {state}}}");
    expect_report(&run, &web, "{status: 'True'}", &format!("[{}, {scaled}]", paused("Reported"))).await?;
    run.steps("- {hold: {Deployment/web: {replicas: 7}, ConfigMap/settings: absent}, in: member1}").await?;
    let metrics = agent.endpoints()?.text("/metrics").await?;
    ensure!(total(&metrics, r#"pennant_drifted_fields{member_cluster="member1",state="reported"}"#) >= 3);

    kubectl(&run, "member1", "rollout resume deployment/web").await?;
    expect_report(&run, &web, "{status: 'True'}", &format!("[{scaled}, {}]", paused("Resolved"))).await?;
    run.steps(
        "
- patch: {pp/p: {spec.driftPolicy: Repair}}
- {expect: {Deployment/web: {replicas: 2}, ConfigMap/settings: present}, in: member1}
",
    )
    .await?;
    expect_report(&run, &web, "null", "[{path: spec.replicas, state: Repaired}, {state: Resolved}]").await
}

async fn cleaned_up_job(run: Run) -> Result<()> {
    run.steps("- apply: {Job/batch: {}, pp/p: {select: [Job], to: [member1]}}").await?;
    work(&run, "member1", "batch").await?;
    let agent = run.fleet().process("agent")?;
    agent.signal(Signal::STOP)?;
    let ended = run.steps(
        "
- {patch: {Job/batch: {use: jobComplete}}, in: member1}
- {delete: ['Job/batch?propagationPolicy=Background'], in: member1}
",
    );
    ended.await.and(agent.signal(Signal::CONT))?;
    run.steps("- expect: {Job/batch: {conditions.Complete.status: 'True'}}\n- hold: {Job/batch: []}").await
}
