//! Failover from a member that really does not answer.

use anyhow::Result;
use pennant_e2e::conformance::Run;
use rustix::process::Signal;

use crate::harness::Test;

pub fn tests() -> Vec<Test> {
    vec![Test::alone("a_returning_cluster_is_cleaned_of_what_moved_away", a_returning_cluster_is_cleaned)]
}

async fn a_returning_cluster_is_cleaned(run: Run) -> Result<()> {
    run.steps(
        "
        - apply:
            ConfigMap/settings: {}
            Deployment/web: {replicas: 4, container.envFrom: [{configMapRef: {name: settings}}]}
            pp/p: {to: [member1, member2], use: weighted, spec.propagateDeps: true}
        - expect: {Deployment/web: {split: {member1: 2, member2: 2}}}
        ",
    )
    .await?;
    let member = run.fleet().process("member1-apiserver")?;
    member.signal(Signal::STOP)?;
    let meanwhile = run.steps(
        "
        - patch: {Cluster/member1: {spec.taints: [{key: outage, effect: NoExecute}]}}
        - {expect: {Deployment/web: {replicas: 4}}, in: member2}
        - {patch: {Deployment/web: {use: ready}}, in: member2}
        - expect: {rb/web-deployment: {spec.gracefulEvictionTasks: null}, Deployment/web: {status.readyReplicas: 4}}
        ",
    );
    let meanwhile = meanwhile.await;
    member.signal(Signal::CONT)?;
    let cleaned = run.steps("- expect: {Deployment/web: {split: {member2: 4}}, ConfigMap/settings: [member2]}").await;
    run.set_topology().await?;
    meanwhile.and(cleaned)
}
