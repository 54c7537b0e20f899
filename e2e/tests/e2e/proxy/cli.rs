//! The verbs of `pennantctl` that use the proxy, and those that install.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use pennant_e2e::conformance::Run;
use pennant_e2e::fleet::{CLUSTERS, HOST, HUB, PULL_MEMBER, run as succeed};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::time::timeout;

use super::denials::{account, answers, grant};
use super::{PATIENCE, reachable, root};
use crate::harness::{Test, programs};

pub fn tests() -> Vec<Test> {
    vec![
        Test::parallel("get_shows_the_hub_and_every_member", get),
        Test::parallel("get_watches_every_member", watch),
        Test::parallel("kubectls_own_verbs_reach_a_member", passthrough),
        Test::parallel("deinit_keeps_the_keys_and_init_resumes", install).on_host(),
        Test::alone("a_member_that_fails_is_named_and_its_impersonator_is_used", impersonator),
    ]
}

/// `words` are split at spaces.
fn ctl(run: &Run, server: &str, words: &str) -> Command {
    let (programs, fleet) = (programs(), run.fleet());
    let mut command = Command::new(programs.pennant.with_file_name("pennantctl"));
    command.env("KUBECTL", programs.tool("kubectl")).env("HELM", programs.tool("helm"));
    command.env("KUBECACHEDIR", fleet.dir().join("kubectl-cache"));
    command.args(words.split(' ')).args(["-n", run.namespace(), "--kubeconfig"]).arg(fleet.kubeconfig(server));
    command
}

/// What is printed, with one space between columns, lines joined by `|`, and no ages.
async fn table(run: &Run, words: &str) -> Result<String> {
    let printed = succeed(&mut ctl(run, HUB, words)).await?;
    Ok(printed.lines().map(squeezed).collect::<Vec<_>>().join("|"))
}

fn squeezed(line: &str) -> String {
    let is_age = |cell: &&str| cell.starts_with(|first: char| first.is_ascii_digit()) && cell.ends_with(['s', 'm']);
    line.split_whitespace().filter(|cell| !is_age(cell)).collect::<Vec<_>>().join(" ")
}

async fn failure(run: &Run, server: &str, words: &str, want: &str) -> Result<String> {
    let output = ctl(run, server, words).stdin(Stdio::null()).output().await?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.code() == Some(1) && said.contains(want), "{words}: {}, {said}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// `shared` is on the hub, member1 and member3, and `local` is member2's own.
async fn populate(run: &Run) -> Result<()> {
    run.steps(
        "- apply: {ConfigMap/shared: {labels: {a: b}}, pp/p: {spec.placement.clusterAffinity.clusterNames: [member1, member3],
                   spec.resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: shared}]}}\n\
         - {in: member2, apply: {ConfigMap/local: {}}}\n\
         - expect: {ConfigMap/shared: [member1, member3]}",
    )
    .await?;
    reachable(run, PULL_MEMBER).await
}

async fn get(run: Run) -> Result<()> {
    populate(&run).await?;
    for (words, want) in [
        ("get cm", "NAME CLUSTER DATA AGE|shared Hub 1"),
        (
            "get cm -s all",
            "NAME CLUSTER DATA AGE ADOPTION|shared Hub 1 -|shared member1 1 Y|local member2 1 N|shared member3 1 Y",
        ),
        ("get configmap/local -s members --no-headers", "local member2 1 N"),
        ("get cm -C member3,member2 --labels a=b --no-headers", "shared member3 1 Y"),
        ("get cm,secrets -C member2 --no-headers", "configmap/local member2 1 N"),
        ("get cm absent -s all --ignore-not-found", ""),
        ("get cm -s members -o name", "member1 configmap/shared|member2 configmap/local|member3 configmap/shared"),
        ("get cm -C member1,member2 -o custom-columns=N:.metadata.name", "CLUSTER N|member1 shared|member2 local"),
        ("get cm local -C member2 -o jsonpath={.kind}", "ConfigMap"),
    ] {
        let found = table(&run, words).await?;
        ensure!(found == want, "{words}: {found}");
    }
    let list: Value = serde_saphyr::from_str(&succeed(&mut ctl(&run, HUB, "get cm shared -s all -o yaml")).await?)?;
    let places =
        list["items"].as_array().into_iter().flatten().map(|it| &it["metadata"]["annotations"]["pennant.dev/cluster"]);
    ensure!(json!(Vec::from_iter(places)) == json!([null, "member1", "member3"]), "the list is {list}");

    failure(&run, HUB, "get cm absent -s all", "cm \"absent\" not found").await?;
    failure(&run, HUB, "get gadgets -s all", "has the type \"gadgets\"").await?;
    failure(&run, HUB, "get cm -C ../x", "is no cluster's name").await?;
    let rest = failure(&run, HUB, "get cm -C member2,nowhere", "nowhere: the hub has no such Cluster").await?;
    ensure!(rest.contains("local"), "the member that answered is missing from {rest}");
    Ok(())
}

async fn watch(run: Run) -> Result<()> {
    populate(&run).await?;
    let mut command = ctl(&run, HUB, "get cm -s members -w --output-watch-events --no-headers");
    let mut child = command.stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
    let mut lines = BufReader::new(child.stdout.take().context("no pipe")?).lines();
    for (step, want) in [
        ("[]", "ADDED shared member1 1 Y"),
        ("[]", "ADDED local member2 1 N"),
        ("[]", "ADDED shared member3 1 Y"),
        ("- {in: member3, apply: {ConfigMap/new: {}}}", "ADDED new member3 1 N"),
        ("- {in: member2, delete: [ConfigMap/local]}", "DELETED local member2 1 N"),
    ] {
        run.steps(step).await?;
        let line = timeout(PATIENCE, lines.next_line()).await??.unwrap_or_default();
        ensure!(squeezed(&line) == want, "it printed {line:?}");
    }
    drop(lines);
    run.steps("- {in: member3, delete: [ConfigMap/new]}").await?;
    ensure!(timeout(PATIENCE, child.wait()).await??.success(), "a closed pipe is no failure");
    Ok(())
}

async fn passthrough(run: Run) -> Result<()> {
    populate(&run).await?;
    let version = format!("Pennant: {}|Kubernetes: v1.", env!("CARGO_PKG_VERSION"));
    for (words, want) in [
        ("describe cm local -s members --cluster member2", "Name: local|"),
        ("describe -C member1,member3 cm shared", "==> member3 <==|Name: shared|"),
        ("version", &version),
    ] {
        let found = table(&run, words).await?;
        ensure!(found.contains(want), "{words}: {found}");
    }
    failure(&run, HUB, "logs web", "name it with -C").await?;
    failure(&run, HUB, "logs -f web -Cmember3", "pods \"web\" not found").await?;
    failure(&run, HUB, "exec web -C nowhere", "nowhere: the hub has no such Cluster").await?;
    failure(&run, HUB, "top pod", "member3: error: Metrics API not available").await?;

    let folder = tempfile::tempdir()?;
    std::os::unix::fs::symlink(programs().pennant.with_file_name("pennantctl"), folder.path().join("kubectl-pennant"))?;
    let mut kubectl = Command::new(programs().tool("kubectl"));
    let help = succeed(kubectl.env("PATH", folder.path()).args(["pennant", "get", "--help"])).await?;
    ensure!(help.contains("Usage: kubectl pennant get"), "{help}");
    Ok(())
}

/// The fleet's own operator serves the install, and the host runs no pods, so it never becomes Ready.
async fn install(run: Run) -> Result<()> {
    let init = "init --set=operator.enabled=false --etcd-replicas=3 --cert-validity-period=48h --timeout";
    succeed(&mut ctl(&run, HOST, &format!("{init}=0s"))).await?;
    run.steps(
        "- {in: host, expect: {Pennant/main: {spec.etcd.replicas: 3, spec.certificates.lifetime: 48h}}}\n\
         - {in: host, remember: [Secret/main-keys]}",
    )
    .await?;
    failure(&run, HOST, "init --etcd-storage-mode=hostPath", "--storage-class").await?;
    failure(&run, HOST, "deinit", "add --force").await?;
    failure(&run, HOST, "deinit --force --name=other --purge-namespace", "holds no keys").await?;
    for _ in 0..2 {
        succeed(&mut ctl(&run, HOST, "deinit --force")).await?;
    }
    run.steps("- {in: host, expect: {Pennant/main: absent, StatefulSet/main-etcd: absent}}").await?;
    failure(&run, HOST, &format!("{init}=3s"), "not Ready yet").await?;
    run.steps("- {in: host, expect: {StatefulSet/main-etcd: present, Secret/main-keys: {metadata.uid: $same}}}")
        .await?;
    succeed(&mut ctl(&run, HOST, "deinit --force --purge-namespace")).await?;
    run.steps("- {in: host, expect: {Secret/main-keys: absent}, within: 90}").await
}

async fn impersonator(run: Run) -> Result<()> {
    populate(&run).await?;
    let (hub, cluster) = (run.fleet().hub(), format!("{CLUSTERS}/member2"));
    let secret = format!("/api/v1/namespaces/karmada-cluster/secrets/{}", run.namespace());
    let store = async |token: &str| {
        let metadata = json!({"name": run.namespace()});
        hub.apply(
            &secret,
            &json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"token": token}}),
        )
        .await
    };
    let reference = json!({"namespace": "karmada-cluster", "name": run.namespace()});
    hub.patch(&cluster, &json!({"spec": {"impersonatorSecretRef": reference}})).await?;
    let checks = async {
        let rest = failure(&run, HUB, "get cm -s members", "member2: spec.impersonatorSecretRef").await?;
        ensure!(rest.contains("member1") && rest.contains("member3"), "the others are missing from {rest}");
        let (member, path) = (run.fleet().server("member2")?, format!("{}/api/v1/nodes", root("member2")));
        store("revoked").await?;
        answers(&hub.client(), &path, 502, "refuses Pennant's own credentials").await?;
        let (name, token) = account(&run, member).await?;
        store(&token).await?;
        answers(&hub.client(), &path, 403, "cannot impersonate").await?;
        grant(
            &run,
            member,
            &name,
            json!({"apiGroups": [""], "resources": ["users", "groups"], "verbs": ["impersonate"]}),
        )
        .await?;
        answers(&hub.client(), &path, 200, "").await
    };
    let outcome = checks.await;
    hub.patch(&cluster, &json!({"spec": {"impersonatorSecretRef": null}})).await?;
    outcome.and(hub.delete(&secret).await)
}
