//! Several replicas, restarts, and what the hub is left with when nothing serves the proxy.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use pennant_e2e::conformance::Run;
use pennant_e2e::fleet::{HUB, PULL_MEMBER, Process, Recipe, run as run_program};
use pennant_e2e::server::has_condition;
use pennant_e2e::wait::eventually;
use rustix::process::Signal;
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::process::Command;
use tokio_util::task::AbortOnDropHandle;

use super::{reachable, root};
use crate::harness::{Test, programs};

const API_SERVICE: &str = "/apis/apiregistration.k8s.io/v1/apiservices/v1alpha1.proxy.pennant.dev";
const SERVICE: &str = "/api/v1/namespaces/karmada-system/services/pennant-webhook";

pub fn tests() -> Vec<Test> {
    vec![
        Test::alone("any_replica_serves_and_any_may_end", |run| restoring(run, replicas)),
        Test::alone("a_webhook_that_has_ended_leaves_discovery_whole", |run| restoring(run, ended)),
        Test::alone("a_webhook_that_the_hub_cannot_reach_withdraws", |run| restoring(run, out_of_reach)),
    ]
}

async fn restoring(run: Run, test: impl AsyncFnOnce(&Run, &Process) -> Result<()>) -> Result<()> {
    let (fleet, agent) = (run.fleet(), format!("agent-{PULL_MEMBER}"));
    let (webhook, agent) = (fleet.process("webhook")?, fleet.process(&agent)?);
    reachable(&run, PULL_MEMBER).await?;
    let outcome = test(&run, &webhook).await;
    for second in fleet.processes()?.iter().filter(|process| process.recipe.name.ends_with("-second")) {
        second.remove().await?;
    }
    route(&run, address(&webhook)?).await?;
    for process in [webhook, agent] {
        process.recipe.ensure(fleet.dir()).await?.ready().await?;
    }
    outcome.and(reachable(&run, PULL_MEMBER).await)
}

fn address(webhook: &Process) -> Result<&str> {
    webhook.recipe.arguments.iter().find_map(|it| it.strip_prefix("--listen=")).context("no --listen")
}

/// Has the hub look for the proxy at `address`.
async fn route(run: &Run, address: &str) -> Result<()> {
    let (hub, port) = (run.fleet().hub(), address.parse::<std::net::SocketAddr>()?.port());
    hub.patch(SERVICE, &json!({"spec": {"ports": [{"name": "https", "port": port}]}})).await?;
    if hub.find(API_SERVICE).await?.is_some() {
        hub.patch(API_SERVICE, &json!({"spec": {"service": {"port": port}}})).await?;
    }
    Ok(())
}

async fn start_second(run: &Run, first: &Process) -> Result<Process> {
    let (mut recipe, fleet) = (first.recipe.clone(), run.fleet());
    let listen = fleet.spare_address()?;
    let held = std::net::TcpListener::bind(&listen)?;
    let metrics_address = Some(fleet.spare_address()?);
    drop(held);
    for argument in recipe.arguments.iter_mut().filter(|it| it.starts_with("--listen=")) {
        *argument = format!("--listen={listen}");
    }
    let second =
        Recipe { name: format!("{}-second", recipe.name), metrics_address, ..recipe }.ensure(fleet.dir()).await?;
    second.ready().await.map(|()| second)
}

/// Does what a Service does: gives each connection to the next replica that takes it.
async fn balance(listener: TcpListener, replicas: [String; 2]) {
    let (replicas, turn) = (Arc::new(replicas), AtomicUsize::new(0));
    while let Ok((mut caller, _)) = listener.accept().await {
        let (replicas, first) = (replicas.clone(), turn.fetch_add(1, Ordering::Relaxed));
        tokio::spawn(async move {
            for next in [first, first + 1] {
                if let Ok(mut replica) = TcpStream::connect(&replicas[next % 2]).await {
                    return drop(tokio::io::copy_bidirectional(&mut caller, &mut replica).await);
                }
            }
        });
    }
}

async fn replicas(run: &Run, webhook: &Process) -> Result<()> {
    let (fleet, agent) = (run.fleet(), run.fleet().process(&format!("agent-{PULL_MEMBER}"))?);
    let (second_webhook, second_agent) = (start_second(run, webhook).await?, start_second(run, &agent).await?);
    let front = fleet.spare_address()?;
    let backs = [address(webhook)?.to_owned(), address(&second_webhook)?.to_owned()];
    let _balancer = AbortOnDropHandle::new(tokio::spawn(balance(TcpListener::bind(&front).await?, backs)));
    route(run, &front).await?;
    reachable(run, PULL_MEMBER).await?;

    // Requests at one time take several of the hub's connections, and none of them may fail.
    let (path, review) = (format!("{}/apis/authentication.k8s.io/v1/selfsubjectreviews", root(PULL_MEMBER)), json!({}));
    let burst = async || try_join_all((0..16).map(|_| fleet.hub().create(&path, &review))).await.map(drop);
    let has_served = async |replica: &Process| {
        let metrics = replica.endpoints()?.text("/metrics").await?;
        anyhow::Ok(metrics.contains("pennant_proxy_requests_total{code=\"200\"}"))
    };
    while !has_served(&second_webhook).await? {
        burst().await?;
    }

    agent.kill().await?;
    eventually(15, burst).await.context("with the standby agent alone")?;
    second_agent.kill().await?;
    agent.recipe.ensure(fleet.dir()).await?;
    eventually(30, burst).await.context("with an agent that has restarted")?;

    let registered = fleet.hub().get(API_SERVICE).await?["metadata"]["uid"].take();
    webhook.signal(Signal::TERM)?;
    webhook.ended().await?;
    eventually(15, burst).await.context("with the second webhook alone")?;
    ensure!(fleet.hub().get(API_SERVICE).await?["metadata"]["uid"] == registered, "the APIService was withdrawn");
    second_webhook.kill().await?;
    webhook.recipe.ensure(fleet.dir()).await?;
    eventually(60, burst).await.context("with a webhook that has restarted")
}

/// The APIService is gone, and kubectl has no complaint.
async fn is_unharmed(run: &Run, seconds: u64) -> Result<()> {
    let hub = run.fleet().hub();
    eventually(seconds, || async {
        ensure!(hub.find(API_SERVICE).await?.is_none(), "the APIService is still there");
        run_program(programs().kubectl(run.fleet(), HUB).arg("api-resources")).await
    })
    .await?;
    Ok(())
}

async fn ended(run: &Run, webhook: &Process) -> Result<()> {
    webhook.signal(Signal::TERM)?;
    is_unharmed(run, 30).await?;
    run.steps(
        "- apply: {Namespace/$NS-x: {labels: {namespace.karmada.io/skip-auto-propagation: 'true'}}}\n\
         - delete: [Namespace/$NS-x]\n- expect: {Namespace/$NS-x: absent}",
    )
    .await?;

    // One that is killed cannot tidy up, so the operator does.
    webhook.ended().await?;
    let restarted = webhook.recipe.ensure(run.fleet().dir()).await?;
    reachable(run, "member1").await?;
    restarted.kill().await?;
    let hub = run.fleet().hub();
    hub.patch(API_SERVICE, &json!({"metadata": {"labels": {"check": "again"}}})).await?;
    eventually(60, || async {
        let mut status = hub.get(API_SERVICE).await?;
        ensure!(!has_condition(&status, "Available"), "the hub has not noticed");
        status["status"]["conditions"][0]["lastTransitionTime"] = "2020-01-01T00:00:00Z".into();
        hub.replace(&format!("{API_SERVICE}/status"), &status).await
    })
    .await?;
    let mut prepare = Command::new(programs().pennant);
    prepare
        .current_dir(run.fleet().dir())
        .arg("prepare-hub")
        .arg(format!("--webhook-url=https://{}", address(webhook)?));
    run_program(prepare.args(["--hub-kubeconfig=hub.kubeconfig", "--webhook-ca=pki/ca.crt"])).await?;
    is_unharmed(run, 10).await
}

async fn out_of_reach(run: &Run, webhook: &Process) -> Result<()> {
    route(run, &run.fleet().spare_address()?).await?;
    // A new process checks at once.
    webhook.kill().await?;
    webhook.recipe.ensure(run.fleet().dir()).await?;
    is_unharmed(run, 90).await
}
