//! Other shapes of work than the main benchmark's, and larger ones. `docs/performance.md` has the method.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::process::Command;

use super::{
    BETWEEN_EDITS,
    meter::Meter,
    name, relay,
    trial::{Batch, repeat},
};
use crate::{
    conformance::Run,
    fleet::{self, CLUSTERS, HUB},
    wait::eventually,
};

const EDITS: usize = 11;
const ROUND_TRIP: Duration = Duration::from_millis(100);
const SECRETS: &str = "/api/v1/namespaces/karmada-cluster/secrets";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Scenario {
    /// Deployments under one policy, as in the main benchmark, but only their creation.
    Plain,
    /// A quarter as many ConfigMaps of 500 KiB.
    Big,
    /// Custom resources that Lua scripts divide, retain and judge.
    Lua,
    /// A policy for each Deployment.
    Policies,
    /// 200 override policies that all apply.
    Overrides,
    /// Five ConfigMaps that every Deployment needs.
    Dependencies,
    /// A policy edit that moves every Deployment to another cluster.
    Move,
    /// Edits of one Deployment while the others are being created.
    Burst,
    /// Dry runs of a policy, which pass through both webhooks.
    Admission,
    /// The CLI's verbs.
    Verbs,
    /// Push members that are 100 ms away.
    Far,
    /// One template for this many more Push clusters.
    Fleet,
    /// A cluster joins, and leaves again. It leaves the fleet without member2.
    Membership,
}

impl Scenario {
    pub async fn play(self, run: &Run, meter: &mut Meter<'_>, count: u64, ctl: &Path) -> Result<()> {
        let deployments = async |fields: Value| Batch::new(run, "Deployment", fields).await;
        let batch = match self {
            Self::Admission => return admission(run, meter).await,
            Self::Fleet => return many_clusters(run, meter, count).await,
            Self::Membership => return membership(run, meter, count).await,
            Self::Far => return far_members(run, meter, count).await,
            Self::Big => Batch::new(run, "ConfigMap", json!({"data.key": "0123456789".repeat(51_200)})).await?,
            Self::Lua => widgets(run).await?,
            Self::Dependencies => {
                let sources: Value = (0..5).map(|n| json!({"configMapRef": {"name": format!("shared-{n}")}})).collect();
                deployments(json!({"container.envFrom": sources})).await?
            }
            _ => deployments(json!({})).await?,
        };
        run.steps(&format!("- apply: {}", self.set_up(count))).await?;
        meter.skip().await?;
        let count = if self == Self::Big { count.div_ceil(4) } else { count };
        let label = |what: &str| format!("{self:?}: {what}");
        match self {
            Self::Move => {
                batch.time(batch.create(0..count), |at, copies| at != 0 || copies == count).await?;
                meter.skip().await?;
                let edit = run.steps("- patch: {pp/all: {to: [member2]}}");
                let wall = batch.time(edit, |at, copies| copies == if at == 1 { count } else { 0 }).await?;
                meter.row(&label("all moved"), wall, count).await
            }
            Self::Burst => {
                batch.deliver(1).await?;
                let burst = batch.time(batch.create(1..count), |_, copies| copies == count);
                let edits = async {
                    batch.time(async { Ok(()) }, |_, copies| copies >= count / 10).await?;
                    batch.edit(EDITS, BETWEEN_EDITS).await
                };
                let (wall, latency) = tokio::try_join!(burst, edits)?;
                meter.milestone(&label("an edit meanwhile"), latency);
                meter.row(&label("all delivered"), wall, count).await
            }
            Self::Verbs => {
                batch.deliver(count).await?;
                meter.skip().await?;
                verbs(run, meter, ctl).await
            }
            _ => {
                meter.row(&label("all delivered"), batch.deliver(count).await?, count).await?;
                meter.milestone(&label("one edit"), batch.edit(EDITS, BETWEEN_EDITS).await?);
                Ok(())
            }
        }
    }

    /// What the hub has before the clock starts.
    fn set_up(self, count: u64) -> Value {
        let annotate =
            |n: u64| json!({"overriders.annotationsOverrider": [{"operator": "add", "value": {format!("o{n}"): "x"}}]});
        let (policy, others): (Value, Vec<(String, Value)>) = match self {
            Self::Big => (json!({"select": ["ConfigMap"]}), Vec::new()),
            Self::Lua => (json!({"select": ["Widget.$GROUP"], "use": "weighted"}), Vec::new()),
            Self::Move => (json!({"to": ["member1"]}), Vec::new()),
            Self::Overrides => (json!({}), (0..200).map(|n| (format!("op/o{n}"), annotate(n))).collect()),
            Self::Dependencies => (
                json!({"spec.propagateDeps": true}),
                (0..5).map(|n| (format!("ConfigMap/shared-{n}"), json!({}))).collect(),
            ),
            Self::Policies => {
                let own = |n| (format!("pp/{}", name(n)), json!({"select": [format!("Deployment/{}", name(n))]}));
                return (0..count).map(own).collect();
            }
            _ => (json!({}), Vec::new()),
        };
        others.into_iter().chain([("pp/all".to_owned(), policy)]).collect()
    }
}

async fn widgets(run: &Run) -> Result<Batch<'_>> {
    run.steps(
        "
        - {apply: {crd/widgets.$GROUP: {}}, in: [hub, member1, member2, member3]}
        - apply:
            ric/$NS:
              hooks.replicaResource.luaScript: function GetReplicas(it) return it.spec.size, nil end
              hooks.replicaRevision.luaScript: function ReviseReplica(it, n) it.spec.size = n return it end
              hooks.retention.luaScript: function Retain(it, seen) it.spec.token = seen.spec.token return it end
              hooks.healthInterpretation.luaScript: function InterpretHealth(it) return it.status ~= nil end
        - expect: {Cluster/member1: &serves {use: servesWidgets}, Cluster/member2: *serves, Cluster/member3: *serves}
          within: 90
        - apply: {Widget.$GROUP/served: {}}
        - delete: [Widget.$GROUP/served]
        ",
    )
    .await?;
    Batch::new(run, &format!("Widget.{}.example.test", run.namespace()), json!({"spec.size": 6})).await
}

async fn admission(run: &Run, meter: &Meter<'_>) -> Result<()> {
    for (label, kind, selectors) in
        [("no webhook", "ConfigMap", 0), ("a policy", "pp", 1), ("1,000 selectors", "pp", 1000)]
    {
        let mut object = run.build(HUB, &format!("{kind}/dry"), &Default::default()).await?;
        if selectors > 0 {
            let selector = |n| json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": name(n)});
            object["spec"]["resourceSelectors"] = (0..selectors).map(selector).collect();
        }
        let path = format!("{}?dryRun=All&", run.path(HUB, kind).await?);
        let wall = repeat(51, async || run.fleet().hub().create(&path, &object).await).await?;
        meter.milestone(&format!("Admission: {label}"), wall);
    }
    Ok(())
}

/// A verb that the CLI lacks is shown as such, so that another control plane's can be measured too.
async fn verbs(run: &Run, meter: &Meter<'_>, ctl: &Path) -> Result<()> {
    let (folder, first) = (tempfile::tempdir()?, name(0));
    let manifest = run.build(HUB, &format!("Deployment/{first}"), &Default::default()).await?;
    std::fs::write(folder.path().join("one.json"), manifest.to_string())?;
    for line in [
        "version",
        "get deployments",
        "get deployments -s members",
        &format!("describe deployment {first} -s members --cluster member1"),
        "apply -f one.json",
        "apply -f one.json --all-clusters --dry-run=server",
        "delete -f one.json --dry-run=server",
        "cordon member1 --dry-run",
        "token list",
        &format!("status deployment/{first}"),
        &format!("why deployment/{first}"),
        "diff -f one.json",
    ] {
        let call = async || {
            let mut command = Command::new(ctl);
            command.args(line.split(' ')).current_dir(&folder).env("HOME", folder.path());
            if !["version", "cordon", "token"].iter().any(|verb| line.starts_with(verb)) {
                command.arg(format!("--namespace={}", run.namespace()));
            }
            let path = std::env::join_paths([std::path::absolute(crate::tools().join("bin"))?])?;
            fleet::run(command.env("KUBECONFIG", run.fleet().kubeconfig(HUB)).env("PATH", path)).await
        };
        match repeat(7, call).await {
            Ok(wall) => meter.milestone(&format!("{:.31}", line), wall),
            Err(error) => println!("{line}: {:.200}", error.to_string().replace('\n', " ")),
        }
    }
    Ok(())
}

async fn far_members(run: &Run, meter: &mut Meter<'_>, count: u64) -> Result<()> {
    let (hub, mut moved) = (run.fleet().hub(), Vec::new());
    let point = async |path: &str, endpoint: &str| hub.patch(path, &json!({"spec": {"apiEndpoint": endpoint}})).await;
    for member in ["member1", "member2"] {
        let path = format!("{CLUSTERS}/{member}");
        let near = hub.get(&path).await?["spec"]["apiEndpoint"].as_str().context("no endpoint")?.to_owned();
        let relay = relay::delaying(near.trim_start_matches("https://").parse()?, ROUND_TRIP / 2).await?;
        point(&path, &format!("https://{}", relay.address)).await?;
        moved.push((path, near, relay));
    }
    let measured = async {
        let batch = Batch::new(run, "Deployment", json!({})).await?;
        run.steps("- apply: {pp/all: {}}").await?;
        meter.skip().await?;
        meter.row("Far: all delivered", batch.deliver(count).await?, count).await?;
        meter.milestone("Far: one edit", batch.edit(EDITS, ROUND_TRIP * 5).await?);
        Ok(())
    };
    let measured = measured.await;
    for (path, near, _) in &moved {
        point(path, near).await?;
    }
    measured
}

/// Each further cluster is a namespace of a real member, behind a relay that makes it look like a cluster of its own.
async fn many_clusters(run: &Run, meter: &mut Meter<'_>, count: u64) -> Result<()> {
    let (fleet, mut relays, mut homes) = (run.fleet(), Vec::new(), Vec::new());
    for (number, member) in (0..count).zip(fleet.members().into_iter().cycle()) {
        let alias = format!("{}-{number:03}", run.namespace());
        member.create("/api/v1/namespaces", &json!({"metadata": {"name": alias}})).await?;
        relays.push(relay::disguising(member.client(), run.namespace(), &alias).await?);
        homes.push((member.name().to_owned(), alias));
    }
    meter.skip().await?;
    let began = std::time::Instant::now();
    for (relay, (_, alias)) in relays.iter().zip(&homes) {
        let secret = json!({"metadata": {"name": alias}, "stringData": {"token": "unused"}});
        fleet.hub().create(SECRETS, &secret).await?;
        let spec = json!({
            "syncMode": "Push",
            "apiEndpoint": format!("http://{}", relay.address),
            "secretRef": {"namespace": "karmada-cluster", "name": alias},
        });
        let fields = json!({format!("Cluster/{alias}"): {"spec": spec, "labels": {"bench": run.namespace()}}});
        run.steps(&format!("- apply: {fields}")).await?;
    }
    for (_, alias) in &homes {
        let ready = "{conditions.Ready.status: 'True', spec.taints: null}";
        run.steps(&format!("- {{expect: {{Cluster/{alias}: {ready}}}, within: 300}}")).await?;
    }
    meter.row("Fleet: all Ready", began.elapsed(), count).await?;
    let batch = Batch::watching(run, "Deployment", json!({}), homes).await?;
    run.steps("- apply: {pp/all: {affinity.labelSelector.matchLabels: {bench: $NS}}}").await?;
    meter.skip().await?;
    meter.row("Fleet: one template for all", batch.deliver(1).await?, 1).await?;
    meter.row("Fleet: one edit", batch.edit(5, Duration::from_secs(3)).await?, 5).await?;
    tokio::time::sleep(Duration::from_secs(25)).await;
    meter.row("Fleet: idle", Duration::from_secs(30), 1).await
}

async fn membership(run: &Run, meter: &mut Meter<'_>, count: u64) -> Result<()> {
    let (hub, path) = (run.fleet().hub(), format!("{CLUSTERS}/member2"));
    let fresh = |object: Value| {
        let (name, field) = (&object["metadata"]["name"], if object["spec"].is_null() { "data" } else { "spec" });
        json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": {"name": name}, field: object[field]})
    };
    let (cluster, mut secrets) = (fresh(hub.get(&path).await?), Vec::new());
    for name in ["secretRef", "impersonatorSecretRef"].iter().filter_map(|it| cluster["spec"][it]["name"].as_str()) {
        secrets.push(fresh(hub.get(&format!("{SECRETS}/{name}")).await?));
    }
    let leave = async || {
        hub.delete(&path).await?;
        run.steps("- {expect: {Cluster/member2: absent, Namespace/karmada-es-member2: absent}, within: 600}").await
    };
    leave().await?;
    let batch = Batch::new(run, "Deployment", json!({})).await?;
    run.steps("- apply: {pp/all: {}}").await?;
    batch.time(batch.create(0..count), |at, copies| at == 1 || copies == count).await?;
    meter.skip().await?;
    let join = async {
        // Those that the Cluster did not own are still there.
        for secret in &secrets {
            hub.create(SECRETS, secret).await.ok();
        }
        eventually(60, || hub.create(CLUSTERS, &cluster)).await.map(drop)
    };
    meter.row("Membership: joined and filled", batch.time(join, |_, copies| copies == count).await?, count).await?;
    meter.row("Membership: left", repeat(1, leave).await?, count).await
}
