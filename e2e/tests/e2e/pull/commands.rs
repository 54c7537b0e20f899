//! `register`, `unregister` and the other ways to run an agent. The host stands in for a new member.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use kube::config::Kubeconfig;
use pennant_e2e::{
    conformance::{Run, items},
    fleet::{self, CLUSTERS, Group, HOST, HUB, Process, Recipe},
    repository,
    server::Server,
    wait::eventually,
};
use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

use super::{REQUESTS, ctl, forget, new_token, text, until_gone};
use crate::harness::{Test, programs};

const AGENTS: [&str; 2] = ["agent-guest", "agent-guest-second"];
const DEPLOYMENT: &str = "Deployment/pennant-pull-agent";
const CERTIFICATE: &str = "Secret/pennant-pull-agent-certificate";

pub fn tests() -> Vec<Test> {
    [
        Test::alone("a_member_registers_runs_and_unregisters", |run| Guest::visit(run, life)),
        Test::alone("an_agent_with_its_own_credentials_works_and_can_move_to_a_token", |run| Guest::visit(run, own)),
        Test::parallel("the_operator_gives_the_agent_a_token_that_may_be_deleted", operator),
    ]
    .map(Test::on_host)
    .into()
}

struct Guest {
    run: Run,
    name: String,
    url: String,
    hash: String,
    files: TempDir,
}

impl Guest {
    async fn visit(run: Run, test: impl AsyncFnOnce(&Self) -> Result<()>) -> Result<()> {
        let url = text(&kubeconfig(&run, HUB)?["clusters"][0]["cluster"]["server"])?.to_owned();
        let hash = fleet::run(&mut ctl(&run, ["token", "hash"])).await?.trim().to_owned();
        let guest = Self { name: run.namespace().to_owned(), run, url, hash, files: tempfile::tempdir()? };
        let outcome = test(&guest).await;
        for process in AGENTS.iter().filter_map(|name| guest.run.fleet().process(name).ok()) {
            process.remove().await?;
        }
        outcome.and(forget(&guest.run, &guest.name).await)
    }

    fn host(&self) -> Result<&Server> {
        self.run.fleet().server(HOST)
    }

    fn ctl(&self, arguments: &str) -> Command {
        let mut command = ctl(&self.run, arguments.split_whitespace());
        command
            .args(["--namespace", self.run.namespace(), "--cluster-kubeconfig"])
            .arg(self.run.fleet().kubeconfig(HOST));
        command
    }

    fn register(&self, name: &str, hash: &str, flags: &str) -> Command {
        let fixed = "--image example.test/pennant:1 --wait 0";
        self.ctl(&format!("register {} --ca-cert-hash {hash} --cluster-name {name} {fixed} {flags}", self.url))
    }

    async fn registers(&self, flags: &str) -> Result<String> {
        fleet::run(&mut self.register(&self.name, &self.hash, flags)).await
    }

    fn write(&self, name: &str, content: impl ToString) -> Result<PathBuf> {
        let path = self.files.path().join(name);
        std::fs::write(&path, content.to_string())?;
        Ok(path)
    }

    /// Starts an agent in the test's namespace of the host, with an administrator's token unless given another.
    async fn start(&self, process: &str, mut arguments: Vec<String>, token: Option<Value>) -> Result<Process> {
        let (fleet, mut member) = (self.run.fleet(), kubeconfig(&self.run, HOST)?);
        member["contexts"][0]["context"]["namespace"] = self.run.namespace().into();
        token.into_iter().for_each(|token| member["users"][0]["user"]["token"] = token);
        arguments.push(format!("--kubeconfig={}", self.write(process, member)?.display()));
        let (program, metrics_address) = (programs().pennant, Some(fleet.spare_address()?));
        let recipe = Recipe { name: process.into(), group: Group::Product, program, arguments, metrics_address };
        let process = recipe.ensure(fleet.dir()).await?;
        process.ready().await?;
        Ok(process)
    }

    /// The host has no nodes, so this does for the Deployment what a kubelet would.
    async fn start_pod(&self, process: &str) -> Result<Process> {
        let pod = self.run.read(HOST, DEPLOYMENT).await?.context("no Deployment")?["spec"]["template"]["spec"].take();
        let arguments = items(&pod["containers"][0]["args"]).iter().filter_map(Value::as_str);
        let is_local = |flag: &&str| !flag.starts_with("--metrics-address") && !flag.starts_with("--hub-token-file");
        let account = self.run.path(HOST, &format!("ServiceAccount/{}", text(&pod["serviceAccountName"])?)).await?;
        let token = self.host()?.create(&format!("{account}/token"), &json!({})).await?["status"]["token"].take();
        self.start(process, arguments.filter(is_local).map(str::to_owned).collect(), Some(token)).await
    }

    /// A new namespace reaches the member, and the agent reports that.
    async fn delivers(&self, round: &str) -> Result<()> {
        let (hub, namespace) = (self.run.fleet().hub(), format!("{}-{round}", self.name));
        let path = format!("/api/v1/namespaces/{namespace}");
        hub.create("/api/v1/namespaces", &json!({"metadata": {"name": namespace}})).await?;
        let reported = eventually(60, || async {
            let works = hub.get(&super::works(&self.name)).await?;
            let is_it = |work: &&Value| work["spec"]["workload"]["manifests"][0]["metadata"]["name"] == namespace;
            ensure!(
                items(&works["items"]).iter().find(is_it).is_some_and(|work| !work["status"].is_null()),
                "no report"
            );
            self.host()?.get(&path).await
        });
        let outcome = reported.await.with_context(|| format!("in the round {round}"));
        hub.delete(&path).await.and(outcome.map(drop))
    }

    async fn cluster_has(&self, fields: &str) -> Result<()> {
        self.run.steps(&format!("- {{expect: {{Cluster/{}: {{{fields}}}}}, within: 60}}", self.name)).await
    }
}

fn kubeconfig(run: &Run, server: &str) -> Result<Value> {
    Ok(json!(Kubeconfig::read_from(run.fleet().kubeconfig(server))?))
}

async fn fails(mut command: Command, want: &str) -> Result<()> {
    let error = fleet::run(&mut command).await.err().with_context(|| format!("wanted {want:?}, but it succeeded"))?;
    ensure!(error.to_string().contains(want), "wanted {want:?}, got {error}");
    Ok(())
}

async fn life(guest: &Guest) -> Result<()> {
    let Guest { run, name, hash, .. } = guest;
    let (hub, cluster) = (run.fleet().hub(), format!("{CLUSTERS}/{name}"));
    let token = new_token(run, "--allow-labels env=*,site=*").await?;
    let flags = format!("--token {token} --cluster-labels env=edge,site=1 --cluster-region north");
    fails(guest.register(name, &format!("sha256:{}", "0".repeat(64)), &flags), "no authority with the hash").await?;
    fails(guest.register(name, hash, "--token abcdef.0123456789abcdef"), "does not know the token").await?;
    fails(guest.register(name, hash, &format!("--token {token} --cluster-labels gpu=1")), "not allow the label")
        .await?;
    fails(guest.register("member1", hash, &flags), "is taken").await?;
    fails(guest.register(name, hash, "--cluster-zone a"), "--cluster-zones").await?;

    interrupt(guest, &flags).await?;
    guest.cluster_has("labels: {env: edge, site: '1'}, spec.region: north").await?;
    run.steps(&format!("- {{expect: {{{DEPLOYMENT}: absent}}, in: host}}")).await?;
    fails(guest.register("twin", hash, &flags), "already a member").await?;
    guest.registers(&flags).await?;
    fails(guest.register("twin", hash, &flags), "already registered as").await?;

    fleet::run(&mut ctl(run, ["token", "delete", &token])).await?;
    guest.start_pod(AGENTS[0]).await?;
    guest.cluster_has("conditions.Ready.status: 'True'").await?;
    guest.delivers("first").await?;

    hub.patch(&cluster, &json!({"metadata": {"labels": {"site": "admin"}}})).await?;
    fails(guest.register(name, hash, "--cluster-labels gpu=1"), "gpu=1 is not allowed").await?;
    guest.registers("--cluster-labels env=far,site=2 --certificate-lifetime 36h30m").await?;
    let leader = guest.start_pod(AGENTS[0]).await?;
    guest.cluster_has("labels: {env: far, site: admin}, spec.region: null").await?;

    // The earlier certificate loses its rights here, so both replicas must have taken up the new one as they ran.
    guest.start_pod(AGENTS[1]).await?;
    guest.host()?.delete(&run.path(HOST, CERTIFICATE).await?).await?;
    guest.registers(&format!("--token {}", new_token(run, &format!("--replace {name}")).await?)).await?;
    guest.delivers("second").await?;
    leader.signal(Signal::TERM)?;
    leader.ended().await?;
    guest.delivers("third").await?;

    fails(guest.ctl("unregister member3"), "another cluster than member3").await?;
    fails(guest.ctl("unregister other"), "is registered as").await?;
    // Without the member first, as if it had been interrupted half-way.
    fleet::run(&mut ctl(run, ["unregister", name])).await?;
    until_gone(hub, &cluster).await?;
    for _ in 0..2 {
        fleet::run(&mut guest.ctl(&format!("unregister {name}"))).await?;
    }
    let binding = format!("'ClusterRoleBinding/pennant-pull-agent:{name}'");
    run.steps(&format!("- {{expect: {{{DEPLOYMENT}: absent, {CERTIFICATE}: absent, {binding}: absent}}, in: host}}"))
        .await
}

/// Kills `register` between its request and the answer, so that the hub gives the name to a command that has gone.
async fn interrupt(guest: &Guest, flags: &str) -> Result<()> {
    let fleet = guest.run.fleet();
    let scheduler = fleet.process("scheduler")?;
    scheduler.signal(Signal::STOP)?;
    let asked = async {
        let mut command = guest.register(&guest.name, &guest.hash, flags).kill_on_drop(true).spawn()?;
        eventually(30, || async {
            let requests = fleet.hub().get(REQUESTS).await?;
            let is_open = |request: &Value| request["status"]["conditions"].is_null();
            ensure!(items(&requests["items"]).iter().any(is_open), "it has not asked");
            Ok(())
        })
        .await?;
        anyhow::Ok(command.kill().await?)
    };
    asked.await.and(scheduler.signal(Signal::CONT))
}

async fn own(guest: &Guest) -> Result<()> {
    let Guest { run, name, url, hash, .. } = guest;
    let rights = std::fs::read_to_string(repository("docs/pull-member-rbac.yaml"))?.replace("MEMBER", name);
    let rights = guest.write("rights.yaml", rights)?;
    let kubectl = |verb: &str| {
        let mut command = programs().kubectl(run.fleet(), HUB);
        command.args([verb, "--filename"]).arg(&rights);
        command
    };
    fleet::run(&mut kubectl("apply")).await?;
    let mut access = kubeconfig(run, HUB)?;
    access["users"][0]["user"]["as"] = format!("system:karmada:agent:{name}").into();
    let access = guest.write("hub.kubeconfig", access)?;
    let arguments = |more: &[String]| {
        [&["agent".into(), format!("--cluster-name={name}"), "--cluster-labels=env=edge".into()], more].concat()
    };
    guest.start(AGENTS[0], arguments(&[format!("--hub-kubeconfig={}", access.display())]), None).await?;
    guest.cluster_has("labels: {env: edge}, conditions.Ready.status: 'True'").await?;
    guest.delivers("own").await?;

    run.steps(&format!("- remember: [Cluster/{name}]")).await?;
    let token = guest.write("token", new_token(run, &format!("--replace {name}")).await?)?;
    let bootstrap =
        [format!("--hub-url={url}"), format!("--hub-ca-hash={hash}"), format!("--hub-token-file={}", token.display())];
    let agent = guest.start(AGENTS[0], arguments(&bootstrap), None).await?;
    guest.cluster_has("uid: $same, labels: {pennant.dev/registration: {$re: .}}").await?;
    guest.delivers("token").await?;
    let earlier = Server::connect(&access).await?;
    super::until_allowed(&earlier, &super::works(name), false).await?;

    // Deleting the Cluster shuts the agent out, though it still has the token.
    agent.kill().await?;
    forget(run, name).await?;
    let agent = agent.recipe.ensure(run.fleet().dir()).await?;
    eventually(30, || async {
        ensure!(agent.log()?.contains("register with a new token: the token has been used"), "it gives no reason");
        Ok(())
    })
    .await?;
    fleet::run(kubectl("delete").args(["--ignore-not-found", "--wait=false"])).await.map(drop)
}

async fn operator(run: Run) -> Result<()> {
    let hash = format!("sha256:{}", "0".repeat(64));
    run.steps(&format!(
        "
- in: host
  apply:
    Pennant/main:
      spec.externalHub: null
      spec.member:
        cluster: {{name: edge}}
        hub: {{bootstrap: {{url: 'https://hub.test', caCertHash: '{hash}', tokenSecretRef: {{name: token}}}}}}
- in: host
  expect:
    Pennant/main: {{status.endpoint: 'https://hub.test', conditions.Ready.reason: Progressing}}
    Deployment/main-agent:
      container.args: {{$has: '--hub-ca-hash={hash}'}}
      pod.volumes.0.secret: {{secretName: token, optional: true}}
- {{refuse: {{Pennant/main: {{spec.member.hub.kubeconfigSecretRef: {{name: hub}}}}}}, in: host}}
"
    ))
    .await
}
