//! What the operator does on a host, where a YAML case cannot say it. `cases/install.yaml` has the rest.

mod chain;

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use pennant_e2e::{
    admission::{has_injected_keys, inject_on_create},
    conformance::Run,
    fleet::{HOST, Process, Recipe},
    wait::{eventually, throughout},
};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::Test;

pub fn tests() -> Vec<Test> {
    [
        Test::parallel("keys_that_admission_adds_outlive_the_users_last_key", injected_keys_stay),
        Test::parallel("a_label_on_the_claim_template_does_not_block_edits", claim_template),
        Test::parallel("an_autoscaler_keeps_replicas_until_the_spec_names_them", autoscaler),
        Test::parallel("default_pods_pass_the_restricted_level", restricted),
        Test::parallel("fifty_edits_end_where_a_fresh_install_does", chain::check),
        Test::quiet("restarts_and_takeovers_write_nothing", restarts),
        Test::alone("five_thousand_foreign_secrets_cost_no_memory", memory),
    ]
    .map(Test::on_host)
    .into()
}

/// Creates the resource `main`, or replaces its spec, and waits until the operator has seen that.
pub async fn set_spec(run: &Run, spec: &Value) -> Result<Value> {
    let (host, path) = (run.fleet().server(HOST)?, run.path(HOST, "Pennant/main").await?);
    host.apply(&path, &json!({"apiVersion": "operator.pennant.dev/v1alpha1", "kind": "Pennant", "metadata": {"name": "main"}, "spec": spec})).await?;
    run.steps("- {expect: {Pennant/main: {use: observed}}, in: host}").await?;
    read(run, "Pennant/main").await
}

async fn read(run: &Run, reference: &str) -> Result<Value> {
    run.read(HOST, reference).await?.with_context(|| format!("no {reference}"))
}

async fn injected_keys_stay(run: Run) -> Result<()> {
    inject_on_create(run.fleet().server(HOST)?, run.namespace()).await?;
    let mine = json!({"mine": "1"});
    let options = json!({
        "labels": mine, "annotations": mine, "podLabels": mine, "podAnnotations": mine,
        "serviceAccountAnnotations": mine, "service": {"annotations": mine},
    });
    let emptied = json!({"labels": {}, "annotations": {}, "podLabels": {}, "podAnnotations": {}, "service": {}});
    let specs = [json!({"common": options}), json!({"common": emptied}), json!({"common": {}}), json!({})];
    for (spec, users) in specs.into_iter().zip([json!("1"), Value::Null, Value::Null, Value::Null]) {
        set_spec(&run, &spec).await?;
        for reference in
            ["Deployment/main-agent", "StatefulSet/main-etcd", "Service/main-webhook", "ServiceAccount/main-agent"]
        {
            let object = read(&run, reference).await?;
            for part in [Some(&object), object.pointer("/spec/template")].into_iter().flatten() {
                ensure!(has_injected_keys(part), "{reference} lost an injected key: {}", part["metadata"]);
                ensure!(part["metadata"]["annotations"]["mine"] == users, "{reference} has {}", part["metadata"]);
            }
        }
    }
    Ok(())
}

async fn claim_template(run: Run) -> Result<()> {
    const ETCD: &str = "StatefulSet/main-etcd";
    set_spec(&run, &json!({})).await?;
    set_spec(&run, &json!({"suspend": true})).await?;
    // The template is immutable, so the label can only come with a new StatefulSet, as it does from admission.
    let mut etcd = read(&run, ETCD).await?;
    etcd["metadata"] = json!({"name": "main-etcd", "labels": etcd["metadata"]["labels"]});
    etcd["spec"]["volumeClaimTemplates"][0]["metadata"]["labels"]["backup"] = "daily".into();
    let host = run.fleet().server(HOST)?;
    host.delete(&run.path(HOST, ETCD).await?).await?;
    host.create(&run.path(HOST, "StatefulSet").await?, &etcd).await?;

    let pennant = set_spec(&run, &json!({"etcd": {"podLabels": {"a": "b"}}})).await?;
    let labels = read(&run, ETCD).await?["spec"]["template"]["metadata"]["labels"].take();
    ensure!(labels["a"] == "b", "the edit did not arrive: {}", pennant["status"]["conditions"]);
    Ok(())
}

async fn autoscaler(run: Run) -> Result<()> {
    let replicas = async || anyhow::Ok(read(&run, "Deployment/main-webhook").await?["spec"]["replicas"].take());
    set_spec(&run, &json!({})).await?;
    let scale = run.path(HOST, "Deployment/main-webhook").await? + "/scale";
    run.fleet().server(HOST)?.patch(&scale, &json!({"spec": {"replicas": 4}})).await?;
    for (webhook, want) in [(json!({"podLabels": {"a": "b"}}), 4), (json!({"replicas": 2}), 2), (json!({}), 1)] {
        set_spec(&run, &json!({"webhook": webhook})).await?;
        ensure!(replicas().await? == want, "with {webhook} there are {} replicas", replicas().await?);
    }
    Ok(())
}

async fn restricted(run: Run) -> Result<()> {
    run.steps("- {patch: {Namespace/$NS: {labels: {pod-security.kubernetes.io/enforce: restricted}}}, in: host}")
        .await?;
    set_spec(&run, &json!({})).await?;
    let mut workloads = read(&run, "Deployment").await?["items"].as_array().cloned().unwrap_or_default();
    workloads.push(read(&run, "StatefulSet/main-etcd").await?);
    ensure!(workloads.len() == 6, "there are {} workloads", workloads.len());
    for workload in workloads {
        let mut pod =
            json!({"metadata": {"name": workload["metadata"]["name"]}, "spec": workload["spec"]["template"]["spec"]});
        if workload["kind"] == "StatefulSet" {
            // The StatefulSet controller would add this.
            let volumes = pod["spec"]["volumes"].as_array_mut().context("etcd has no volumes")?;
            volumes.push(json!({"name": "data", "persistentVolumeClaim": {"claimName": "data"}}));
        }
        run.fleet().server(HOST)?.create(&run.path(HOST, "Pod").await?, &pod).await?;
    }
    Ok(())
}

/// The lines of a process's metrics that start with `prefix`.
async fn samples(process: &Process, prefix: &str) -> Result<Vec<String>> {
    let metrics = process.endpoints()?.text("/metrics").await?;
    Ok(metrics.lines().filter(|line| line.starts_with(prefix)).map(str::to_owned).collect())
}

async fn reconciled(process: &Process) -> Result<()> {
    eventually(60, || async {
        ensure!(!samples(process, "pennant_reconciles_total").await?.is_empty(), "{} is idle", process.recipe.name);
        Ok(())
    })
    .await
}

async fn restarts(run: Run) -> Result<()> {
    let (fleet, first) = (run.fleet(), run.fleet().process("operator")?);
    let spec = json!({"common": {"replicas": 2, "resources": {"limits": {"cpu": "500m"}}}, "etcd": {"replicas": 3}});
    set_spec(&run, &spec).await?;
    let second = Recipe {
        name: "operator-second".into(),
        metrics_address: Some(fleet.spare_address()?),
        ..first.recipe.clone()
    };
    let second = second.ensure(fleet.dir()).await?;
    let writes_nothing = async |process: &Process| {
        reconciled(process).await?;
        throughout(2, || async {
            let writes = samples(process, "pennant_api_writes_total").await?;
            ensure!(writes.is_empty(), "{} wrote: {writes:?}", process.recipe.name);
            Ok(())
        })
        .await
    };
    let outcome = async {
        second.ready().await?;
        set_spec(&run, &json!({"agent": {"replicas": 2}, "etcd": {"replicas": 3}})).await?;
        ensure!(samples(&second, "pennant_reconciles_total").await?.is_empty(), "the standby reconciled");
        first.signal(Signal::TERM)?;
        writes_nothing(&second).await?;
        second.kill().await?;
        writes_nothing(&second.recipe.ensure(fleet.dir()).await?).await
    };
    let outcome = outcome.await;

    let second = fleet.process(&second.recipe.name)?;
    second.signal(Signal::TERM)?;
    second.ended().await?;
    second.remove().await?;
    reconciled(&first.recipe.ensure(fleet.dir()).await?).await.and(outcome)
}

async fn memory(run: Run) -> Result<()> {
    const LIMIT_KIB: u64 = 25 * 1024;
    let (fleet, host, secrets) = (run.fleet(), run.fleet().server(HOST)?, run.path(HOST, "Secret").await?);
    // Together they are larger than the limit.
    let value = "x".repeat(6 * 1024);
    let create = async |number| {
        host.create(&secrets, &json!({"metadata": {"name": format!("foreign-{number}")}, "stringData": {"key": value}}))
            .await
    };
    stream::iter(0..5000).map(create).buffer_unordered(16).try_for_each(async |_| Ok(())).await?;

    let operator = fleet.process("operator")?;
    operator.kill().await?;
    let operator = operator.recipe.ensure(fleet.dir()).await?;
    set_spec(&run, &json!({})).await?;
    // The rest of the resident set is the program's own code, which in a debug build is several times larger.
    let status = std::fs::read_to_string(format!("/proc/{}/status", operator.pid))?;
    let used =
        status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
    let used = used.context("the kernel does not report RssAnon")?;
    println!("the operator holds {used} KiB");
    ensure!(used < LIMIT_KIB, "the operator holds {used} KiB");
    Ok(())
}
