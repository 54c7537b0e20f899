//! Pennant's own processes in a fleet, each under the hub user that it has in a real install.

use anyhow::{Result, ensure};
use tokio::process::Command;

use super::{
    CLUSTERS, Fleet, Group, HUB, PULL_MEMBER, Process, Recipe,
    credentials::{PUSH_AGENT, SCHEDULER, WEBHOOK},
    lifecycle::{Plan, State, url},
    ports::Port,
    run, write_whole,
};
use crate::{server::has_condition, wait::eventually};

/// The host has no nodes, so nothing pulls it.
const IMAGE: &str = "example.test/pennant:local";

/// Where a member claims to be, so that placement has something to choose by.
struct Topology {
    env: &'static str,
    provider: &'static str,
    region: &'static str,
    zones: &'static [&'static str],
}

impl Topology {
    fn flags(&self) -> [String; 4] {
        [
            format!("--cluster-labels=env={}", self.env),
            format!("--cluster-provider={}", self.provider),
            format!("--cluster-region={}", self.region),
            format!("--cluster-zones={}", self.zones.join(",")),
        ]
    }
}

const TOPOLOGIES: [Topology; 3] = [
    Topology { env: "prod", provider: "aws", region: "us-east", zones: &["zone-a", "zone-b", "zone-c"] },
    Topology { env: "prod", provider: "gcp", region: "eu-west", zones: &["zone-a"] },
    Topology { env: "staging", provider: "aws", region: "eu-west", zones: &["zone-d"] },
];

pub async fn start(plan: &Plan, fleet: &Fleet) -> Result<()> {
    let State { ports, shape } = plan.state;
    let webhook_address = ports.address(Port::Webhook);
    run(Command::new(&plan.programs.pennant).args([
        "prepare-hub".into(),
        plan.file_flag("hub-kubeconfig", "hub.kubeconfig"),
        format!("--webhook-url=https://{webhook_address}"),
        plan.file_flag("webhook-ca", "pki/ca.crt"),
    ]))
    .await?;

    let webhook = vec![
        "webhook".into(),
        hub_user(plan, "webhook", WEBHOOK)?,
        format!("--listen={webhook_address}"),
        plan.file_flag("tls-cert", "pki/tls.crt"),
        plan.file_flag("tls-key", "pki/tls.key"),
    ];
    launch(plan, "webhook", Port::WebhookMetrics, webhook).await?.ready().await?;

    let scheduler = vec!["scheduler".into(), hub_user(plan, "scheduler", SCHEDULER)?];
    let push_agent = vec!["agent".into(), hub_user(plan, "agent", PUSH_AGENT)?];
    let push_agent = launch(plan, "agent", Port::PushAgentMetrics, push_agent).await?;
    let mut processes = vec![launch(plan, "scheduler", Port::SchedulerMetrics, scheduler).await?];
    if shape.has_host() {
        processes.push(operator(plan).await?);
    }
    let mut agents = Vec::new();
    for ((member, _), topology) in plan.state.members().zip(TOPOLOGIES.iter().cycle()) {
        let topology = (!shape.bare).then_some(topology);
        let agent = if member == PULL_MEMBER {
            pull_agent(plan, fleet, topology).await?
        } else {
            eventually(60, || join(plan, &member, topology)).await?;
            push_agent.clone()
        };
        agents.push((member, agent));
    }
    for (member, agent) in &agents {
        agent.until(|| is_ready(fleet, member)).await?;
    }
    for process in processes.iter().chain([&push_agent]).chain(agents.iter().map(|(_, agent)| agent)) {
        process.ready().await?;
    }
    Ok(())
}

async fn launch(plan: &Plan, name: &str, metrics: Port, arguments: Vec<String>) -> Result<Process> {
    let (program, metrics_address) = (plan.programs.pennant.clone(), Some(plan.state.ports.address(metrics)));
    Recipe { name: name.into(), group: Group::Product, program, arguments, metrics_address }.ensure(&plan.dir).await
}

/// Writes a process's own kubeconfig for the hub, and returns the flag that names it.
fn hub_user(plan: &Plan, process: &str, user: &str) -> Result<String> {
    let file = format!("users/{process}.kubeconfig");
    plan.credentials.write_kubeconfig(&plan.dir.join(&file), HUB, &url(plan.state.ports.number(Port::Hub)), user)?;
    Ok(plan.file_flag("hub-kubeconfig", &file))
}

async fn operator(plan: &Plan) -> Result<Process> {
    let kubeconfig = plan.file_flag("kubeconfig", "host.kubeconfig");
    run(Command::new(&plan.programs.pennant).args(["install-crd", &kubeconfig])).await?;
    let arguments = vec!["operator".into(), kubeconfig, "--all-namespaces".into(), format!("--image={IMAGE}")];
    launch(plan, "operator", Port::OperatorMetrics, arguments).await
}

async fn pull_agent(plan: &Plan, fleet: &Fleet, topology: Option<&Topology>) -> Result<Process> {
    let name = format!("agent-{PULL_MEMBER}");
    let token_file = format!("users/{name}.token");
    if !plan.dir.join(&token_file).exists() {
        let token =
            run(plan.programs.pennantctl(fleet).args(["token", "create", "--allow-names", PULL_MEMBER])).await?;
        write_whole(&plan.dir.join(&token_file), token)?;
    }
    let hash = run(plan.programs.pennantctl(fleet).args(["token", "hash"])).await?;
    let mut arguments = vec![
        "agent".into(),
        format!("--hub-url={}", url(plan.state.ports.number(Port::Hub))),
        format!("--hub-ca-hash={}", hash.trim()),
        plan.file_flag("hub-token-file", &token_file),
        format!("--cluster-name={PULL_MEMBER}"),
        plan.file_flag("kubeconfig", &format!("{PULL_MEMBER}.kubeconfig")),
    ];
    arguments.extend(topology.into_iter().flat_map(Topology::flags));
    launch(plan, &name, Port::PullAgentMetrics, arguments).await
}

async fn join(plan: &Plan, member: &str, topology: Option<&Topology>) -> Result<()> {
    let mut join = Command::new(plan.programs.ctl());
    join.args(["join", member, "--wait=0s", &plan.file_flag("kubeconfig", "hub.kubeconfig")]);
    join.arg(plan.file_flag("cluster-kubeconfig", &format!("{member}.kubeconfig")));
    run(join.args(topology.into_iter().flat_map(Topology::flags))).await.map(drop)
}

async fn is_ready(fleet: &Fleet, member: &str) -> Result<()> {
    let cluster = fleet.hub().get(&format!("{CLUSTERS}/{member}")).await?;
    ensure!(has_condition(&cluster, "Ready"), "{member} is not Ready: {}", cluster["status"]["conditions"]);
    Ok(())
}
