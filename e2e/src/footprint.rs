//! The Push agent's memory for a large member. `docs/clusters.md` has the method.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use crate::{
    fleet::{CLUSTERS, Fleet, Process},
    server::{Server, status_code},
    wait::eventually,
};

const MEMBER: &str = "member1";
const NAMESPACE: &str = "footprint";
const PODS_OF_A_DEPLOYMENT: u32 = 10;
const CONCURRENCY: usize = 16;

#[derive(clap::Args)]
pub struct Options {
    /// A running bare fleet. Its member1 keeps the nodes and pods, so a second run only measures.
    dir: PathBuf,
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    nodes: u32,
    #[arg(long, default_value_t = 30_000, value_parser = clap::value_parser!(u32).range(1..))]
    pods: u32,
}

pub async fn measure(Options { dir, nodes, pods }: Options) -> Result<()> {
    let fleet = Fleet::open(&dir).await?;
    let (member, cluster) = (fleet.server(MEMBER)?, format!("{CLUSTERS}/{MEMBER}"));
    let is_counted = || async {
        let status = &fleet.hub().get(&cluster).await?["status"];
        let counts = json!([status["nodeSummary"]["totalNum"], status["resourceSummary"]["allocated"]["pods"]]);
        ensure!(counts == json!([nodes, pods.to_string()]), "the Cluster counts {counts} nodes and pods");
        Ok(())
    };
    println!("{:<28}{:>12}{:>12}{:>12}", "", "resident", "its peak", "heap");
    if is_counted().await.is_err() {
        let agent = fleet.process("agent")?;
        print_row("before", &agent)?;
        let within = |plural: &str| format!("/api/v1/namespaces/{NAMESPACE}/{plural}");
        create(member, "/api/v1/namespaces", [json!({"metadata": {"name": NAMESPACE}})]).await?;
        create(member, &within("serviceaccounts"), [json!({"metadata": {"name": "default"}})]).await?;
        create(member, "/api/v1/nodes", (0..nodes).map(node)).await?;
        let owners = (0..pods.div_ceil(PODS_OF_A_DEPLOYMENT)).map(replica_set);
        let sets = format!("/apis/apps/v1/namespaces/{NAMESPACE}/replicasets");
        create(member, &sets, owners).await?;
        // The garbage collector deletes a pod whose owner is not there.
        let sets = member.get(&sets).await?;
        let sets = sets["items"].as_array().context("the member lists no ReplicaSets")?;
        let pod = |number| pod(number, number % nodes, &sets[(number / PODS_OF_A_DEPLOYMENT) as usize]);
        create(member, &within("pods"), (0..pods).map(pod)).await?;
        eventually(600, is_counted).await?;
        print_row("after watching them come", &agent)?;
    }

    // The new agent has listed everything once it has put the sums back.
    let agent = fleet.process("agent")?;
    agent.kill().await?;
    fleet.hub().patch(&format!("{cluster}/status"), &json!({"status": {"nodeSummary": null}})).await?;
    let agent = agent.recipe.ensure(fleet.dir()).await?;
    eventually(600, is_counted).await?;
    print_row("after a restart's list", &agent)
}

/// Skips those that an earlier run made.
async fn create(member: &Server, path: &str, objects: impl IntoIterator<Item = Value>) -> Result<()> {
    let create = |object| async move {
        match member.create(path, &object).await {
            Err(error) if status_code(&error) != Some(409) => Err(error),
            _ => Ok(()),
        }
    };
    stream::iter(objects).map(create).buffer_unordered(CONCURRENCY).try_collect().await
}

fn print_row(label: &str, agent: &Process) -> Result<()> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", agent.pid))?;
    print!("{label:<28}");
    for field in ["VmRSS:", "VmHWM:", "RssAnon:"] {
        let kib = status.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"));
        print!("{:>8.1} MiB", kib.context("the agent has ended")?.trim().parse::<f64>()? / 1024.0);
    }
    println!();
    Ok(())
}

fn node(number: u32) -> Value {
    let name = node_name(number);
    let labels = json!({
        "kubernetes.io/hostname": name,
        "kubernetes.io/os": "linux",
        "kubernetes.io/arch": "amd64",
        "node.kubernetes.io/instance-type": format!("type-{}", number % 5),
        "topology.kubernetes.io/region": "eu-west-1",
        "topology.kubernetes.io/zone": format!("zone-{}", number % 3),
        "example.test/rack": format!("rack-{}", number % 50),
    });
    let image = |n: u32| json!({"names": [format!("example.test/team/app@sha256:{n:064x}")], "sizeBytes": 100_000_000});
    let status = json!({
        "allocatable": {"cpu": "32", "memory": format!("{}Ki", 131_000_000 + number), "pods": "110"},
        "conditions": [{"type": "Ready", "status": "True"}],
        "images": Vec::from_iter((0..50).map(image)),
    });
    json!({"metadata": {"name": name, "labels": labels}, "status": status})
}

fn replica_set(number: u32) -> Value {
    let labels = json!({"app": format!("service-{number}"), "pod-template-hash": "7c5ddbdf54"});
    let variable = |n: u32| json!({"name": format!("SETTING_{n}"), "value": format!("value-of-setting-{n}-{number}")});
    let container = json!({
        "name": "app",
        "image": format!("example.test/team/service-{number}:v1"),
        "env": Vec::from_iter((0..12).map(variable)),
        "resources": {"requests": {"cpu": format!("{}m", 50 + number % 400), "memory": format!("{}Mi", 64 + number % 999)}},
    });
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
    json!({
        "metadata": {"name": format!("service-{number}-7c5ddbdf54")},
        "spec": {"replicas": PODS_OF_A_DEPLOYMENT, "selector": {"matchLabels": labels}, "template": template},
    })
}

fn pod(number: u32, on_node: u32, set: &Value) -> Value {
    let (name, uid) = (set["metadata"]["name"].as_str().unwrap_or_default(), &set["metadata"]["uid"]);
    let owner = json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": name, "uid": uid, "controller": true});
    let mut pod = set["spec"]["template"].clone();
    pod["metadata"]["name"] = json!(format!("{name}-{number}"));
    pod["metadata"]["ownerReferences"] = json!([owner]);
    pod["spec"]["nodeName"] = json!(node_name(on_node));
    pod
}

fn node_name(number: u32) -> String {
    format!("ip-10-0-{}-{}.eu-west-1.compute.internal", number / 250, number % 250)
}
