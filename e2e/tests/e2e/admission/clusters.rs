//! The rules and defaults of a Cluster, and what still works while the webhook is down.

use anyhow::{Result, ensure};
use pennant_e2e::{conformance::Run, fleet::CLUSTERS};
use serde_json::{Value, json};

use super::{ACCEPTED, DryRun, fields, judge};
use crate::harness::Test;

const SPECS: &[(&str, &str)] = &[
    ("syncMode: Poll", "spec.syncMode .. Push"),
    ("apiEndpoint: 'https://[::1]:6443/k8s/c-1', proxyURL: 'socks5://user:word@proxy.test:1080'", ACCEPTED),
    ("apiEndpoint: '', proxyURL: '', provider: '', zone: '', zones: [a], resourceModels: []", ACCEPTED),
    ("apiEndpoint: 'member.test:6443'", "spec.apiEndpoint .. write it like"),
    ("apiEndpoint: 'https://'", "spec.apiEndpoint .. write it like"),
    ("apiEndpoint: 'https://member.test:port'", "spec.apiEndpoint .. write it like"),
    ("apiEndpoint: 'https://user:hunter2@member.test'", "spec.apiEndpoint .. without user"),
    ("apiEndpoint: 'https://member.test/?a=b'", "spec.apiEndpoint .. query"),
    ("apiEndpoint: 'https://member.test/#a'", "spec.apiEndpoint .. fragment"),
    ("proxyURL: 'ftp://user:hunter2@proxy.test'", "spec.proxyURL .. socks5"),
    ("secretRef: {namespace: karmada-cluster, name: a}", ACCEPTED),
    ("secretRef: {namespace: default, name: a}", "spec.secretRef .. karmada-cluster"),
    ("secretRef: {namespace: karmada-cluster, name: ''}", "spec.secretRef .. name it"),
    ("provider: a b", "spec.provider .. write up to 63"),
    ("region: eu/west", "spec.region .. write up to 63"),
    ("zone: a b", "spec.zones[0] .. write up to 63"),
    ("zone: a, zones: [a]", "spec.zone .. list every zone in zones"),
    ("taints: [{key: a.test/b, value: c, effect: NoSchedule}, {key: a.test/b, effect: NoExecute}]", ACCEPTED),
    ("taints: [{key: a, effect: NoSchedule}, {key: a, value: b, effect: NoSchedule}]", "spec.taints .. keep one"),
    ("taints: [{key: a, effect: PreferNoSchedule}]", "spec.taints[0].effect .. NoExecute"),
    ("taints: [{key: a b, effect: NoSchedule}]", "spec.taints[0].key .. write up to 63"),
    ("taints: [{key: a, value: b c, effect: NoSchedule}]", "spec.taints[0].value .. write up to 63"),
    ("taints: text", "spec.taints .. array"),
    ("taints: ['a=b:NoExecute']", "spec.taints[0] .. object"),
    ("resourceModels: [{grade: 0, ranges: [{name: cpu, min: '0', max: '9223372036854775807'}]}]", ACCEPTED),
    ("proxyURL: 'http://proxy.test', proxyHeader: {Proxy-Authorization: hunter2}", ACCEPTED),
    ("proxyURL: 'socks5://proxy.test', proxyHeader: {A: hunter2}", "spec.proxyHeader .. set proxyURL"),
    ("proxyHeader: {A: hunter2}", "spec.proxyHeader .. set proxyURL"),
    ("impersonatorSecretRef: {namespace: karmada-cluster, name: a}", ACCEPTED),
    ("impersonatorSecretRef: {namespace: default, name: a}", "spec.impersonatorSecretRef .. karmada-cluster"),
];

pub fn tests() -> Vec<Test> {
    vec![
        Test::parallel("a_refused_cluster_is_told_the_field_and_the_fix", refusals),
        Test::parallel("a_lone_zone_becomes_zones_and_no_execute_is_dated", defaults),
        Test::alone("without_the_webhook_only_policies_wait", outage),
    ]
}

/// In Push mode unless the fields say otherwise.
pub fn cluster(name: &str, spec: &str) -> Result<Value> {
    let mut spec = fields(spec)?;
    if spec["syncMode"].is_null() {
        spec["syncMode"] = json!("Push");
    }
    Ok(
        json!({"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "Cluster", "metadata": {"name": name}, "spec": spec}),
    )
}

async fn refusals(run: Run) -> Result<()> {
    let hub = DryRun::new(&run);
    for (spec, want) in SPECS {
        let reply = hub.create(CLUSTERS, &cluster("new", spec)?).await?;
        ensure!(!reply.as_ref().is_err_and(|refusal| refusal.message.contains("hunter2")), "{spec} is quoted");
        judge(spec, reply, want)?;
    }
    let bad_name = "metadata.name .. up to 48";
    for (name, want) in [("a".repeat(48), ACCEPTED), ("a".repeat(49), bad_name), ("a.b".into(), bad_name)] {
        judge(&name, hub.create(CLUSTERS, &cluster(&name, "")?).await?, want)?;
    }
    Ok(())
}

async fn defaults(run: Run) -> Result<()> {
    let hub = DryRun::new(&run);
    let zoned = hub.create(CLUSTERS, &cluster("new", "zone: a")?).await??;
    ensure!(zoned["spec"] == json!({"syncMode": "Push", "zones": ["a"]}), "{zoned}");

    let taints = fields("spec: {taints: [{key: a, effect: NoSchedule}, {key: a, effect: NoExecute}]}")?;
    let taints = &hub.patch(&format!("{CLUSTERS}/member2"), &taints).await??["spec"]["taints"];
    ensure!(taints[0]["timeAdded"].is_null() && taints[1]["timeAdded"].is_string(), "{taints}");

    let both = fields("spec: {zone: elsewhere}")?;
    judge("a zone beside zones", hub.patch(&format!("{CLUSTERS}/member2"), &both).await?, "spec.zone .. zones")
}

async fn outage(run: Run) -> Result<()> {
    run.steps("- apply: {pp/p: {select: [ConfigMap], to: [member1, member3]}}").await?;
    let webhook = run.fleet().process("webhook")?;
    webhook.kill().await?;
    let outcome = async {
        run.steps(
            "
- apply: {ConfigMap/c: {labels: {resourcetemplate.karmada.io/deletion-protected: Always}}}
- expect: {ConfigMap/c: [member1, member3]}
- refuse: {ConfigMap/c: delete}
- patch: {ConfigMap/c: {labels: {resourcetemplate.karmada.io/deletion-protected: null}}}
- delete: [ConfigMap/c]
- expect: {ConfigMap/c: []}
",
        )
        .await?;
        let hub = DryRun::new(&run);
        let cordon = fields("spec: {taints: [{key: cluster.karmada.io/unschedulable, effect: NoSchedule}]}")?;
        judge("a cordon", hub.patch(&format!("{CLUSTERS}/member2"), &cordon).await?, ACCEPTED)?;
        let edit = hub.patch(&run.path("hub", "pp/p").await?, &fields("spec: {priority: 1}")?).await;
        ensure!(edit.is_err_and(|error| error.to_string().contains("failed calling webhook")), "a policy got through");
        Ok(())
    };
    let outcome = outcome.await;
    webhook.recipe.ensure(run.fleet().dir()).await?.ready().await?;
    outcome?;
    run.steps("- patch: {pp/p: {spec.priority: 1}}").await
}
