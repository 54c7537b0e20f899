//! A member stays in its lane, even if RBAC gives its agent too much.

use anyhow::{Context, Result, ensure};
use pennant_e2e::{
    conformance::{Run, items},
    fleet::CLUSTERS,
};
use serde_json::{Value, json};

use super::{ACCEPTED, DryRun, clusters::cluster, fields, judge};
use crate::harness::Test;

const PUSH: &str = "system:pennant:agent";
const PULL: &str = "system:karmada:agent:member3";
const OTHER: &str = "system:karmada:agent:member1";
const NEWCOMER: &str = "system:karmada:agent:new";
const ADMIN: &str = "an-administrator";

/// What only an administrator may set.
const RESERVED: [(&str, &str); 4] = [
    ("apiEndpoint: 'https://elsewhere.test'", "spec.apiEndpoint: an agent may not"),
    ("proxyURL: 'http://elsewhere.test'", "spec.proxyURL: an agent may not"),
    ("secretRef: {namespace: karmada-cluster, name: member2}", "spec.secretRef: an agent may not"),
    ("insecureSkipTLSVerification: true", "spec.insecureSkipTLSVerification: an agent may not"),
];

pub fn tests() -> Vec<Test> {
    vec![
        Test::parallel("an_agent_registers_only_its_own_cluster", registering),
        Test::parallel("an_agent_does_not_repoint_a_cluster", editing),
        Test::parallel("an_agent_only_reports_on_its_works", works),
    ]
}

async fn registering(run: Run) -> Result<()> {
    let mut rows = vec![
        (NEWCOMER, "syncMode: Pull, id: a, region: b, zone: c".to_owned(), ACCEPTED),
        (NEWCOMER, "syncMode: Push".to_owned(), "spec.syncMode .. Pull mode"),
        (PULL, "syncMode: Pull".to_owned(), "metadata.name .. named after"),
        (PUSH, "syncMode: Push".to_owned(), "may not create a Cluster"),
    ];
    rows.extend(RESERVED.map(|(field, want)| (NEWCOMER, format!("syncMode: Pull, {field}"), want)));
    for (user, spec, want) in rows {
        let reply = DryRun::as_user(&run, user).await?.create(CLUSTERS, &cluster("new", &spec)?).await?;
        judge(&format!("{user} {spec}"), reply, want)?;
    }

    let (newcomer, leases) =
        (DryRun::as_user(&run, NEWCOMER).await?, "/apis/coordination.k8s.io/v1/namespaces/karmada-cluster/leases");
    for (name, want) in [("new", ACCEPTED), ("another", "metadata.name .. named after its cluster")] {
        judge(name, newcomer.create(leases, &json!({"metadata": {"name": name}})).await?, want)?;
    }
    Ok(())
}

async fn editing(run: Run) -> Result<()> {
    run.steps("- expect: {Cluster/member3: {spec.id: {$re: .}}}").await?;
    let describe = "metadata: {labels: {a: b}}";
    let report = "status: {kubernetesVersion: v0}";
    let owner = "metadata: {ownerReferences: [{apiVersion: v1, kind: Node, name: a, uid: b}]}";
    let mut rows: Vec<_> = [
        (PULL, "member3", describe, ACCEPTED),
        (PUSH, "member1", describe, ACCEPTED),
        (PULL, "member3/status", report, ACCEPTED),
        (PUSH, "member1/status", report, ACCEPTED),
        (PULL, "member1", describe, "metadata.name .. named after"),
        (PULL, "member1/status", report, "metadata.name .. named after"),
        (OTHER, "member1", describe, "spec.syncMode .. Pull mode"),
        (OTHER, "member1", "spec: {syncMode: Pull}", "spec.syncMode .. an administrator"),
        (PULL, "member3", "spec: {syncMode: Push}", "spec.syncMode"),
        (PUSH, "member3", "spec: {syncMode: Push}", "spec.syncMode .. an administrator"),
        (PULL, "member3", "spec: {id: other}", "spec.id .. an administrator"),
        (PUSH, "member3", "spec: {id: null}", "spec.id .. an administrator"),
        (PUSH, "member1", "spec: {secretRef: null}", "spec.secretRef .. an administrator"),
        (PULL, "member3", owner, "metadata.ownerReferences .. an administrator"),
        (ADMIN, "member3", "spec: {id: null, syncMode: Push, apiEndpoint: 'https://member.test'}", ACCEPTED),
    ]
    .map(|(user, target, change, want)| (user, target, change.to_owned(), want))
    .into();
    for (user, target) in [(PUSH, "member1"), (PULL, "member3")] {
        rows.extend(RESERVED.map(|(field, want)| (user, target, format!("spec: {{{field}}}"), want)));
        let reply = DryRun::as_user(&run, user).await?.delete(&format!("{CLUSTERS}/{target}")).await?;
        judge(user, reply, "may not delete a Cluster")?;
    }
    for (user, target, change, want) in rows {
        let reply =
            DryRun::as_user(&run, user).await?.patch(&format!("{CLUSTERS}/{target}"), &fields(&change)?).await?;
        judge(&format!("{user} {target} {change}"), reply, want)?;
    }
    Ok(())
}

/// That an agent may delete a withdrawn Work is shown by every case that deletes a template.
async fn works(run: Run) -> Result<()> {
    run.steps(
        "
- apply: {ConfigMap/c: {}, pp/p: {select: [ConfigMap], to: [member3]}}
- expect: {ConfigMap/c: {works: [member3]}}
",
    )
    .await?;
    let works = "/apis/work.karmada.io/v1alpha1/namespaces/karmada-es-member3/works";
    let listed = run.fleet().hub().get(works).await?;
    let is_ours = |work: &&Value| work["spec"]["workload"]["manifests"][0]["metadata"]["namespace"] == run.namespace();
    let name = items(&listed["items"]).iter().find(is_ours).and_then(|work| work["metadata"]["name"].as_str());
    let path = format!("{works}/{}", name.context("the Work is not listed")?);
    let (status, report) = (format!("{path}/status"), fields("status: {conditions: []}")?);

    for user in [PUSH, PULL] {
        let agent = DryRun::as_user(&run, user).await?;
        judge(user, agent.patch(&status, &report).await?, ACCEPTED)?;
        for change in ["spec: {withdrawal: Released}", "spec: {workload: null}", "metadata: {labels: {a: b}}"] {
            judge(change, agent.patch(&path, &fields(change)?).await?, "only the status of a Work")?;
        }
        judge(user, agent.delete(&path).await?, "spec.withdrawal .. has withdrawn it")?;
    }
    judge(OTHER, DryRun::as_user(&run, OTHER).await?.delete(&path).await?, "metadata.namespace .. its cluster")?;

    // Creation is the hot path, so no admission rule looks at it.
    let create =
        json!({"verb": "create", "group": "work.karmada.io", "resource": "works", "namespace": "karmada-es-member1"});
    let review = json!({"spec": {"user": PUSH, "resourceAttributes": create}});
    let review = run.fleet().hub().create("/apis/authorization.k8s.io/v1/subjectaccessreviews", &review).await?;
    ensure!(review["status"]["allowed"] == false, "RBAC lets the Push agent create a Work: {review}");

    judge(ADMIN, DryRun::as_user(&run, ADMIN).await?.delete(&path).await?, ACCEPTED)
}
