//! A Push member's life: joining, its token, taints and removal. The host stands in for a fourth member, `$NS`.

mod proxy;
mod reaching;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use pennant_e2e::{
    conformance::Run,
    fleet::{HOST, HUB},
    wait::eventually,
};
use rustix::process::Signal;

use crate::harness::Test;

const JOIN: &str = "join $NS --cluster-kubeconfig $FLEET/host.kubeconfig";
const UNJOIN: &str = "unjoin $NS --cluster-kubeconfig $FLEET/host.kubeconfig";

pub fn tests() -> Vec<Test> {
    vec![
        with_host("one_cluster_has_one_name", one_cluster_has_one_name),
        with_host("a_token_is_renewed_and_join_recovers_a_lost_one", tokens),
        with_host("unjoin_keeps_the_objects_and_revokes_the_access", unjoin),
        with_host("a_purge_deletes_what_it_lists_and_says_what_blocks_it", purge),
        with_host("an_interrupted_purge_does_not_arm_a_later_deletion", interrupted_purge),
        with_host("removing_a_dead_cluster_explains_and_force_finishes", dead),
        with_host("a_karmada_cluster_is_reached_through_its_proxy", reaching::through_a_proxy),
        with_host("the_agent_serves_only_the_member_that_is_meant", reaching::only_the_member_meant),
        with_host("a_new_token_leaves_the_authority_of_another_endpoint", reaching::another_endpoint),
        with_host("a_failing_api_stays_listed_and_so_do_others_conditions", reaching::a_failing_api),
        Test::alone("cordon_and_taint", taints),
    ]
}

/// However the test ends, the next one finds the host free to join.
fn with_host(name: &str, test: impl AsyncFnOnce(&Run) -> Result<()> + Send + 'static) -> Test {
    Test::alone(name, |run| async move {
        run.fleet().server(HOST).context("this test needs a fleet with a host")?;
        let outcome = test(&run).await;
        outcome.and(run.steps(&format!("- ctl: {UNJOIN} --force --wait 10s")).await)
    })
}

/// The ServiceAccounts and bindings that `join` has made in the host for this test, as references.
async fn access(run: &Run) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for (kind, place) in [("ServiceAccount", "@kube-system"), ("ClusterRoleBinding", "")] {
        let list = run.read(HOST, &format!("{kind}{place}")).await?.unwrap_or_default();
        let names = list["items"].as_array().into_iter().flatten().filter_map(|it| it["metadata"]["name"].as_str());
        found.extend(names.filter(|name| name.contains(run.namespace())).map(|name| format!("{kind}/{name}{place}")));
    }
    Ok(found)
}

async fn one_cluster_has_one_name(run: &Run) -> Result<()> {
    run.steps(&format!(
        r#"
        - {{ctl: join $NS, exit: 1, output: [--cluster-kubeconfig]}}
        - {{ctl: join Not/A-Name --cluster-context x, exit: 1, output: [is no cluster name]}}
        - {{ctl: join $NS --cluster-kubeconfig $FLEET/hub.kubeconfig, exit: 1, output: [hub's own]}}
        - {{ctl: join $NS --cluster-kubeconfig $FLEET/member1.kubeconfig, exit: 1, output: [already joined as member1]}}
        - {{ctl: join $NS --cluster-kubeconfig $FLEET/member3.kubeconfig, exit: 1, output: [already joined as member3]}}
        - {{ctl: join member2 --cluster-kubeconfig $FLEET/host.kubeconfig, exit: 1, output: [belongs to another]}}
        - {{ctl: {JOIN} --cluster-region eu/west, exit: 1, output: [spec.region]}}
        - {{ctl: {JOIN} --dry-run, output: [dry run]}}
        - {{ctl: unjoin member3, exit: 1, output: [use unregister]}}
        - {{ctl: unjoin member2 --cluster-kubeconfig $FLEET/host.kubeconfig, exit: 1, output: [another cluster]}}
        - expect: {{Cluster/$NS: absent, Cluster/member2: {{metadata.deletionTimestamp: null}}}}
        "#
    ))
    .await?;
    ensure!(access(run).await?.is_empty(), "a join that was refused has left access behind");
    run.steps(&format!(
        r#"
        - {{ctl: "{JOIN} --cluster-labels env=edge,tier=1 --cluster-zones a,b", output: [is Ready]}}
        - expect: &described {{Cluster/$NS: {{labels: {{env: edge, tier: "1"}}, spec.zones: [a, b], spec.id: {{$re: .}}}}}}
        - ctl: {JOIN}
        - expect: *described
        - ctl: {JOIN} --cluster-labels env=core
        - expect: {{Cluster/$NS: {{labels: {{env: core, tier: null}}, spec.zones: null}}}}
        "#
    ))
    .await
}

/// Hours from now until the time in one of the agent's gauges for `$NS`.
async fn hours_until(run: &Run, gauge: &str) -> Result<i64> {
    let metrics = run.fleet().process("agent")?.endpoints()?.text("/metrics").await?;
    let series = format!("pennant_member_token_{gauge}_timestamp_seconds{{member_cluster=\"{}\"}} ", run.namespace());
    let time: f64 = metrics.lines().find_map(|line| line.strip_prefix(&series)).context(series.clone())?.parse()?;
    Ok(((time - Timestamp::now().as_second() as f64) / 3600.0).round() as i64)
}

async fn tokens(run: &Run) -> Result<()> {
    let is_fresh = || async {
        let hours = (hours_until(run, "renewal").await?, hours_until(run, "expiration").await?);
        ensure!(hours == (24, 720), "the token is renewed and expires in {hours:?} hours");
        Ok(())
    };
    run.steps(&format!("- ctl: {JOIN}")).await?;
    eventually(30, is_fresh).await?;
    run.steps(
        r#"
        - remember: [Secret/$NS@karmada-cluster]
        - patch: {Secret/$NS@karmada-cluster: {annotations: {pennant.dev/renew-after: "2020-01-01T00:00:00Z"}}}
        - expect: {Secret/$NS@karmada-cluster: {data.token: $changed, data.caBundle: $same}}
        - apply: {pp/p: {select: [ConfigMap], to: [$NS]}, ConfigMap/c: {}}
        - {expect: {ConfigMap/c: present}, in: host}
        "#,
    )
    .await?;
    eventually(30, is_fresh).await?;

    // As after a token that has expired, or a join that was interrupted before its last write.
    for reference in access(run).await? {
        run.steps(&format!("- {{delete: [{reference}], in: host}}")).await?;
    }
    run.steps(&format!(
        r#"
        - delete: [Secret/$NS@karmada-cluster]
        - expect: {{Cluster/$NS: {{conditions.Ready: {{status: "False", message: {{$re: does not exist}}}}}}}}
        - patch: {{ConfigMap/c: {{data.key: two}}}}
        - {{ctl: {JOIN}, output: [is Ready]}}
        - {{expect: {{ConfigMap/c: {{data.key: two}}}}, in: host}}
        "#
    ))
    .await
}

async fn unjoin(run: &Run) -> Result<()> {
    run.steps(&format!(
        r#"
        - ctl: {JOIN}
        - apply: {{Deployment/web: {{}}, pp/p: {{to: [$NS, member1]}}}}
        - {{remember: [Deployment/web, Namespace/$NS], in: host}}
        - patch: {{Cluster/$NS: {{labels: {{resourcetemplate.karmada.io/deletion-protected: Always}}}}}}
        - {{ctl: {UNJOIN} --purge --force, exit: 1, output: [protected]}}
        - patch: {{Cluster/$NS: {{labels: {{resourcetemplate.karmada.io/deletion-protected: null}}}}}}
        - expect: {{Cluster/$NS: {{annotations: {{pennant.dev/purge: null}}}}}}
        - {{ctl: unjoin $NS, output: [keep running, removed, still there]}}
        - expect: {{Cluster/$NS: absent, Secret/$NS@karmada-cluster: absent}}
        - expect: {{rb/web-deployment: {{spec.clusters: [{{name: member1}}]}}}}
        - expect:
            Deployment/web: &released {{uid: $same, labels: {{karmada.io/managed: null}}}}
            Namespace/$NS: *released
          in: host
        "#
    ))
    .await?;
    ensure!(access(run).await?.len() == 2, "the access went without the member's kubeconfig");
    run.steps(&format!("- {{ctl: {UNJOIN}, output: [has no Cluster, deleted from the member]}}")).await?;
    ensure!(access(run).await?.is_empty(), "the hub's access is still there");
    run.steps("- {expect: {Namespace/karmada-es-$NS: absent}, within: 90}").await
}

async fn purge(run: &Run) -> Result<()> {
    run.steps(&format!(
        r#"
        - ctl: {JOIN}
        - apply:
            Deployment/web: {{}}
            PersistentVolumeClaim/data: {{}}
            ConfigMap/kept: {{}}
            pp/p: {{select: [Deployment, PersistentVolumeClaim], to: [$NS, member1]}}
            pp/kept: {{select: [ConfigMap], to: [$NS], spec.preserveResourcesOnDeletion: true}}
        - {{remember: [Deployment/web, PersistentVolumeClaim/data, ConfigMap/kept], in: host}}
        - patch: {{pp/p: {{spec.suspension.dispatching: true}}}}
        - expect: {{Deployment/web: {{suspended: [member1]}}}}
        "#
    ))
    .await?;
    let refused = "- {ctl: unjoin $NS --purge --dry-run, exit: 1, output: [suspended for Deployment $NS/web]}";
    eventually(30, || run.steps(refused)).await?;
    run.steps("- patch: {pp/p: {spec.suspension: null}}").await?;
    let listed = "- ctl: unjoin $NS --purge --dry-run\n  \
        output: [delete Deployment $NS/web, keep +PersistentVolumeClaim $NS/data, keep +ConfigMap $NS/kept]";
    eventually(30, || run.steps(listed)).await?;
    run.steps(
        "
        - expect: {Cluster/$NS: {metadata.deletionTimestamp: null}}
        - {patch: {Deployment/web: {metadata.finalizers: [example.test/hold]}}, in: host}
        ",
    )
    .await?;
    let blocked = "- {ctl: unjoin $NS --purge --wait 1s, exit: 1, output: [web.*example.test/hold, --force]}";
    eventually(30, || run.steps(blocked)).await?;
    run.steps(
        "
        - {patch: {Deployment/web: {metadata.finalizers: null}}, in: host}
        - {ctl: unjoin $NS --purge, output: [removed|has no Cluster]}
        - expect:
            Deployment/web: absent
            PersistentVolumeClaim/data: &released {uid: $same, metadata.deletionTimestamp: null, labels: {karmada.io/managed: null}}
            ConfigMap/kept: *released
          in: host
        - {expect: {Deployment/web: present}, in: [hub, member1]}
        ",
    )
    .await
}

async fn interrupted_purge(run: &Run) -> Result<()> {
    run.steps(&format!(
        "
        - ctl: {JOIN}
        - apply: {{ConfigMap/c: {{}}, pp/p: {{select: [ConfigMap], to: [$NS]}}}}
        - {{remember: [ConfigMap/c], in: host}}
        "
    ))
    .await?;
    let cluster = run.read(HUB, &format!("Cluster/{}", run.namespace())).await?.context("no Cluster")?;
    let uid = &cluster["metadata"]["uid"];
    run.steps(&format!(
        "
        - patch: {{Cluster/$NS: {{annotations: {{pennant.dev/purge: {uid}}}}}}}
        - expect: {{Cluster/$NS: {{annotations: {{pennant.dev/purge: null}}}}}}
        - delete: [Cluster/$NS]
        - expect: {{Cluster/$NS: absent}}
        - {{expect: {{ConfigMap/c: {{uid: $same, labels: {{karmada.io/managed: null}}}}}}, in: host}}
        "
    ))
    .await
}

async fn dead(run: &Run) -> Result<()> {
    run.steps(&format!(
        "
        - ctl: {JOIN}
        - apply: {{ConfigMap/c: {{}}, pp/p: {{select: [ConfigMap], to: [$NS]}}}}
        - {{remember: [ConfigMap/c], in: host}}
        "
    ))
    .await?;
    let cluster = run.path(HUB, &format!("Cluster/{}", run.namespace())).await?;
    let finalizers = ["karmada.io/cluster-controller", "example.test/backup"];
    run.fleet().hub().patch(&cluster, &serde_json::json!({"metadata": {"finalizers": finalizers}})).await?;
    let member = run.fleet().process("host-apiserver")?;
    member.signal(Signal::STOP)?;
    let meanwhile = async {
        let explained = "[objects wait for the agent, finalizer example.test/backup, --force]";
        let blocked = format!("- {{ctl: unjoin $NS --wait 1s, exit: 1, output: {explained}}}");
        eventually(20, || run.steps(&blocked)).await?;
        run.steps("- {ctl: unjoin $NS --force --wait 0s, output: [removed]}\n- expect: {Cluster/$NS: absent}").await
    };
    let meanwhile = meanwhile.await;
    member.signal(Signal::CONT).and(meanwhile)?;
    run.steps("- {expect: {ConfigMap/c: {uid: $same}}, in: host}").await
}

async fn taints(run: Run) -> Result<()> {
    let outcome = run.steps(
        r#"
        - apply: {pp/p: {select: [ConfigMap]}, ConfigMap/running: {}}
        - expect: {ConfigMap/running: {count: 3}}
        - {ctl: cordon member2, output: [member2 cordoned]}
        - {ctl: cordon member2, output: [already cordoned]}
        - apply: {ConfigMap/new: {}}
        - expect: {ConfigMap/new: [member1, member3], ConfigMap/running: {count: 3}}
        - ctl: uncordon member2
        - expect: {ConfigMap/new: {count: 3}, Cluster/member2: {spec.taints: null}}

        - {ctl: cordon nowhere, exit: 1, output: [no Cluster nowhere]}
        - {ctl: "taint member2 'a b:NoSchedule'", exit: 1, output: [is not a valid key]}
        - {ctl: "taint member2 dry:NoExecute --dry-run", output: [dry run]}
        - ctl: taint clusters member2 gpu=a:NoSchedule
        - {ctl: "taint member2 gpu=b:NoSchedule", exit: 1, output: [--overwrite]}
        - ctl: taint member2 gpu=b:NoSchedule --overwrite
        - expect: {Cluster/member2: {spec.taints: [{key: gpu, value: b, effect: NoSchedule}]}}
        - ctl: taint member2 gpu-
        - expect: {Cluster/member2: {spec.taints: null}}
        "#,
    );
    outcome.await.and(run.set_topology().await)
}
