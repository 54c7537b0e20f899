//! What happens while a process, a member or a Cluster is away.

use anyhow::{Context, Result};
use pennant_e2e::conformance::Run;
use pennant_e2e::fleet::HUB;
use rustix::process::Signal;
use serde_json::json;

use crate::harness::Test;

pub fn tests() -> Vec<Test> {
    vec![
        Test::alone("changes_made_while_the_scheduler_is_down", changes_made_while_the_scheduler_is_down),
        Test::alone("a_hung_member_holds_up_no_other", a_hung_member_holds_up_no_other),
        Test::alone("a_pull_member_that_is_down_stops_being_ready", a_pull_member_that_is_down_stops_being_ready),
        Test::alone("a_removed_cluster_keeps_its_objects", a_removed_cluster_keeps_its_objects),
    ]
}

async fn changes_made_while_the_scheduler_is_down(run: Run) -> Result<()> {
    run.steps(
        r#"
        - apply: {ConfigMap/deleted: {}, ConfigMap/replaced: {}, ConfigMap/restored: {}, ConfigMap/orphaned: {}}
        - apply: {pp/p: {select: [ConfigMap], to: [member1]}}
        - expect:
            rb/deleted-configmap: &applied {conditions.FullyApplied.status: "True"}
            rb/replaced-configmap: *applied
            rb/restored-configmap: *applied
            rb/orphaned-configmap: *applied
        - {remember: [ConfigMap/replaced, ConfigMap/restored, ConfigMap/orphaned], in: member1}
        "#,
    )
    .await?;
    let scheduler = run.fleet().process("scheduler")?;
    scheduler.kill().await?;
    let changed = async {
        mark_as_restored(&run, "restored").await?;
        run.steps(
            "
            - patch: {ConfigMap/orphaned: {metadata.finalizers: [orphan]}}
            - delete: [ConfigMap/deleted, ConfigMap/replaced, ConfigMap/restored, ConfigMap/orphaned]
            - apply: {ConfigMap/replaced: {data.key: two}}
            - {expect: {ConfigMap/orphaned: absent}, within: 90}
            ",
        )
        .await
    };
    let changed = changed.await;
    scheduler.recipe.ensure(run.fleet().dir()).await?;
    changed?;
    run.steps(
        "
        - expect: {ConfigMap/deleted: [], ConfigMap/orphaned: {works: []}, rb/orphaned-configmap: absent}
        - {expect: {ConfigMap/replaced: {uid: $changed, data.key: two}}, in: member1}
        - {hold: {ConfigMap/restored: {uid: $same}, ConfigMap/orphaned: {uid: $same}}, in: member1}
        - apply: {ConfigMap/restored: {data.key: two}}
        - {expect: {ConfigMap/restored: {uid: $same, data.key: two}}, in: member1}
        ",
    )
    .await
}

/// Makes a Work look as it does when a backup has brought it from another API server, ahead of its template.
async fn mark_as_restored(run: &Run, name: &str) -> Result<()> {
    let works = run.read(HUB, "Work@karmada-es-member1").await?.context("no Works")?;
    let is_it = |work: &&serde_json::Value| {
        let object = &work["spec"]["workload"]["manifests"][0]["metadata"];
        object["namespace"] == run.namespace() && object["name"] == name
    };
    let metadata = &works["items"].as_array().into_iter().flatten().find(is_it).context("no such Work")?["metadata"];
    let source = metadata["annotations"]["pennant.dev/source"].as_str().context("the Work has no source")?;
    let mut source: serde_json::Value = serde_json::from_str(source)?;
    source["server"] = json!("a lost one");
    let work = format!("Work/{}@karmada-es-member1", metadata["name"].as_str().unwrap_or_default());
    let change = json!({"metadata": {"annotations": {"pennant.dev/source": source.to_string()}}});
    run.fleet().hub().patch(&run.path(HUB, &work).await?, &change).await.map(drop)
}

async fn a_hung_member_holds_up_no_other(run: Run) -> Result<()> {
    // More than one member's queue runs at once.
    let each = |body: &str| (0..24).map(|n| format!("ConfigMap/c{n}: {body}")).collect::<Vec<_>>().join(", ");
    run.steps("- apply: {pp/p: {select: [ConfigMap]}, ConfigMap/first: {}}\n- expect: {ConfigMap/first: {count: 3}}")
        .await?;
    let member = run.fleet().process("member1-apiserver")?;
    member.signal(Signal::STOP)?;
    let steps = format!(
        "- apply: {{{}}}\n- {{expect: {{{}}}, in: [member2, member3], within: 20}}\n\
         - expect: {{rb/c23-configmap: {{conditions.FullyApplied.message: {{$re: 2/3.*member1}}}}}}",
        each("{}"),
        each("present"),
    );
    let meanwhile = run.steps(&steps).await;
    member.signal(Signal::CONT)?;
    meanwhile?;
    run.steps(&format!("- {{expect: {{{}}}, in: member1}}", each("present"))).await?;
    run.steps("- {expect: {Cluster/member1: {conditions.Ready.status: 'True', spec.taints: null}}, within: 60}").await
}

async fn a_pull_member_that_is_down_stops_being_ready(run: Run) -> Result<()> {
    let member = run.fleet().process("member3-apiserver")?;
    member.signal(Signal::STOP)?;
    let unreachable = "{conditions.Ready.status: Unknown, spec.taints: [{key: cluster.karmada.io/unreachable}]}";
    let meanwhile = run.steps(&format!("- {{expect: {{Cluster/member3: {unreachable}}}, within: 90}}")).await;
    member.signal(Signal::CONT)?;
    run.steps("- {expect: {Cluster/member3: {conditions.Ready.status: 'True', spec.taints: null}}, within: 90}")
        .await?;
    meanwhile
}

/// The host stands in for a fourth member.
async fn a_removed_cluster_keeps_its_objects(run: Run) -> Result<()> {
    let host = run.fleet().process("host-apiserver").context("this test needs a fleet with a host")?;
    let port = host.recipe.arguments.iter().find_map(|flag| flag.strip_prefix("--secure-port=")).context("no port")?;
    let outcome = run
        .steps(&format!(
            r#"
            - apply:
                Cluster/$NS:
                  spec: {{syncMode: Push, apiEndpoint: "https://127.0.0.1:{port}"}}
                  spec.secretRef: {{namespace: karmada-cluster, name: $NS}}
            - expect: {{Cluster/$NS: {{conditions.Ready: {{status: "False", message: {{$re: does not exist}}}}}}}}
            - patch: {{Cluster/$NS: {{spec.secretRef.name: member1}}}}
            - apply: {{Deployment/web: {{}}, pp/p: {{to: [$NS, member1]}}}}
            - {{remember: [Deployment/web, Namespace/$NS], in: host}}
            - delete: [Cluster/$NS]
            - {{expect: {{Cluster/$NS: absent, Namespace/karmada-es-$NS: absent}}, within: 90}}
            - expect: {{rb/web-deployment: {{spec.clusters: [{{name: member1}}]}}}}
            - hold:
                Deployment/web: &released {{uid: $same, labels: {{karmada.io/managed: null}}}}
                Namespace/$NS: *released
              in: host
            "#
        ))
        .await;
    run.fleet().hub().delete(&run.path(HUB, &format!("Cluster/{}", run.namespace())).await?).await.ok();
    outcome
}
