//! What happens while a process, a member or the hub is away.

use anyhow::{Context, Result, ensure};
use pennant_e2e::conformance::Run;
use pennant_e2e::fleet::HUB;
use pennant_e2e::wait::eventually;
use rustix::process::Signal;
use serde_json::json;

use crate::harness::Test;

/// How soon after a return everything has converged.
const CONVERGENCE: u64 = 10;

pub fn tests() -> Vec<Test> {
    vec![
        Test::alone("changes_made_while_the_scheduler_is_down", changes_made_while_the_scheduler_is_down),
        Test::alone("a_hung_member_holds_up_no_other", a_hung_member_holds_up_no_other),
        Test::alone("a_pull_member_that_is_down_stops_being_ready", a_pull_member_that_is_down_stops_being_ready),
        Test::alone("stopped_agents_catch_up", stopped_agents_catch_up),
        Test::alone("without_its_hub_a_pull_member_repairs_drift", without_its_hub_a_pull_member_repairs_drift),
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
    run.steps(&format!("- {{expect: {{{}}}, in: member1, within: {CONVERGENCE}}}", each("present"))).await?;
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

async fn stopped_agents_catch_up(run: Run) -> Result<()> {
    run.steps("- apply: {pp/p: {select: [ConfigMap]}, ConfigMap/edited: {}, ConfigMap/deleted: {}}").await?;
    run.steps("- expect: {ConfigMap/edited: {count: 3}, ConfigMap/deleted: {count: 3}}").await?;
    let (push, pull) = (run.fleet().process("agent")?, run.fleet().process("agent-member3")?);
    pull.signal(Signal::STOP)?;
    let meanwhile = async {
        run.steps(
            "
            - patch: {ConfigMap/edited: {data.key: two}}
            - {expect: {ConfigMap/edited: {data.key: two}}, in: [member1, member2]}
            ",
        )
        .await?;
        push.signal(Signal::STOP)?;
        run.steps(
            "
            - delete: [ConfigMap/deleted]
            - {patch: {ConfigMap/edited: {data.key: drifted}}, in: members}
            - {hold: {ConfigMap/deleted: present, ConfigMap/edited: {data.key: drifted}}, in: members, for: 1}
            ",
        )
        .await
    };
    let meanwhile = meanwhile.await;
    push.signal(Signal::CONT).and(pull.signal(Signal::CONT)).and(meanwhile)?;
    let converged = "{ConfigMap/deleted: absent, ConfigMap/edited: {data.key: two}}";
    run.steps(&format!("- {{expect: {converged}, in: members, within: {CONVERGENCE}}}")).await
}

async fn without_its_hub_a_pull_member_repairs_drift(run: Run) -> Result<()> {
    run.steps(
        r#"
        - apply: {pp/p: {select: [Deployment, ConfigMap]}, Deployment/web: {}, ConfigMap/c: {}}
        - expect: {rb/web-deployment: &applied {conditions.FullyApplied.status: "True"}, rb/c-configmap: *applied}
        - {remember: [Deployment/web, ConfigMap/c], in: members}
        "#,
    )
    .await?;
    let hub = run.fleet().process("hub-apiserver")?;
    hub.signal(Signal::STOP)?;
    let meanwhile = async {
        // By then those that hold a lease on the hub may no longer write.
        for name in ["scheduler", "agent"] {
            let endpoints = run.fleet().process(name)?.endpoints()?;
            eventually(60, || async {
                ensure!(endpoints.text("/metrics").await?.contains("\npennant_leader 0"), "{name} still leads");
                Ok(())
            })
            .await?;
        }
        run.steps(
            "
            - {patch: {Deployment/web: {use: ready}, ConfigMap/c: {data.key: drifted}}, in: members}
            - {expect: {ConfigMap/c: {data.key: one}}, in: member3}
            - {expect: {ConfigMap/c: {data.key: drifted}}, in: [member1, member2]}
            # The write of this one's status is stuck by now.
            - {patch: {Deployment/web: {image: app:drifted}}, in: member3}
            - {expect: {Deployment/web: {image: $same}}, in: member3, within: 15}
            - {patch: {Deployment/web: {use: ready}}, in: member3}
            ",
        )
        .await
    };
    let meanwhile = meanwhile.await;
    hub.signal(Signal::CONT).and(meanwhile)?;
    let converged = "
        - apply: {ConfigMap/new: {}}
        - expect: {Deployment/web: {status.readyReplicas: 6}, ConfigMap/new: {count: 3}}
        - {expect: {Deployment/web: {uid: $same}, ConfigMap/c: {uid: $same, data.key: one}}, in: members}
        ";
    let in_time = tokio::time::timeout(std::time::Duration::from_secs(CONVERGENCE), run.steps(converged)).await;
    in_time.context("it has not converged in time")?
}
