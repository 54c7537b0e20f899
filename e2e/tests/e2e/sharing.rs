//! Replicas of the Push agent share out the members: each has one writer, and a move writes nothing.

use anyhow::{Context, Result, ensure};
use pennant_e2e::{
    conformance::Run,
    fleet::{Process, Recipe},
    wait::eventually,
    writes::Budget,
};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::{
    budget::{Account, MEMBERS},
    harness::Test,
};

const LEASE: &str = "/apis/coordination.k8s.io/v1/namespaces/karmada-system/leases/pennant-agent";
const FIRST: &str = "agent";
const SECOND: &str = "agent-second";

pub fn tests() -> Vec<Test> {
    vec![
        Test::quiet("a_member_has_one_writer_through_every_move", moves),
        Test::alone("an_agent_that_cannot_share_is_left_to_lead", older_agent),
    ]
}

async fn moves(run: Run) -> Result<()> {
    let (fleet, first) = (run.fleet(), run.fleet().process(FIRST)?.recipe);
    let second = Recipe { name: SECOND.into(), metrics_address: Some(fleet.spare_address()?), ..first.clone() };
    let outcome = take_turns(&run, &first, &second).await;
    if let Ok(process) = fleet.process(SECOND) {
        process.signal(Signal::CONT).and(process.signal(Signal::TERM))?;
        process.ended().await.ok();
        process.remove().await?;
    }
    first.ensure(fleet.dir()).await?;
    outcome.and(serve(&run, json!({FIRST: 2})).await.map(drop))
}

async fn take_turns(run: &Run, first: &Recipe, second: &Recipe) -> Result<()> {
    let (dir, even) = (run.fleet().dir(), json!({FIRST: 1, SECOND: 1}));
    run.steps("- apply: {pp/p: {}, Deployment/web: {}}\n- expect: {Deployment/web: {count: 3}}").await?;
    let mut account = Account::open(run).await?;
    let mut edits = 0;
    // A second writer would repeat the first one's writes, or have them refused, and both are counted.
    let mut edit = async |account: &mut Account<'_>, event: &str| {
        edits += 1;
        let edited = format!("{{Deployment/web: {{image: app:edit-{edits}}}}}");
        run.steps(&format!("- patch: {edited}\n- {{expect: {edited}, in: members, within: 60}}")).await?;
        account.audit(event, 1, Budget::edited(MEMBERS)).await
    };

    let paused = second.ensure(dir).await?;
    let before = serve(run, even.clone()).await?;
    account.audit("a second replica took a member", 1, Budget::NOTHING).await?;
    edit(&mut account, "edited with two replicas").await?;

    run.fleet().process(FIRST)?.kill().await?;
    let restarted = first.ensure(dir).await?;
    edit(&mut account, "edited after a restart").await?;
    ensure!(serve(run, even.clone()).await? == before, "a restart under the same identity moved a member");

    // To the other it is dead. It wakes up to two edits in its sockets, of which the first is stale.
    paused.signal(Signal::STOP)?;
    serve(run, json!({FIRST: 2})).await?;
    account.audit("a dead replica's member moved", 1, Budget::NOTHING).await?;
    edit(&mut account, "edited while one was paused").await?;
    edit(&mut account, "edited again while it was paused").await?;
    paused.signal(Signal::CONT)?;
    serve(run, even).await?;
    account.audit("the paused replica resumed", 1, Budget::NOTHING).await?;

    stop(run, &restarted).await?;
    serve(run, json!({SECOND: 2})).await?;
    edit(&mut account, "edited after a clean stop").await
}

async fn older_agent(run: Run) -> Result<()> {
    let (hub, agent) = (run.fleet().hub(), run.fleet().process(FIRST)?);
    let hold = async |holder: Value| hub.patch(LEASE, &json!({"spec": {"holderIdentity": holder}})).await.map(drop);
    stop(&run, &agent).await?;
    let meanwhile = async {
        // All that such an agent does to the Lease.
        hold(json!("older")).await?;
        agent.recipe.ensure(run.fleet().dir()).await?.ready().await?;
        run.steps(
            "
            - apply: {pp/p: {select: [ConfigMap]}, ConfigMap/c: {}}
            - expect: {ConfigMap/c: [member3]}
            - {hold: {ConfigMap/c: [member3]}, for: 2}
            ",
        )
        .await
    };
    let meanwhile = meanwhile.await;
    hold(Value::Null).await.and(meanwhile)?;
    run.steps("- {expect: {ConfigMap/c: {count: 3}}, within: 10}").await
}

async fn stop(run: &Run, replica: &Process) -> Result<()> {
    replica.signal(Signal::TERM)?;
    replica.ended().await?;
    ensure!(roster(run).await?[&replica.recipe.name].is_null(), "a clean stop did not give up the seat");
    Ok(())
}

/// By replica, the members that it serves.
async fn roster(run: &Run) -> Result<Value> {
    let lease = run.fleet().hub().get(LEASE).await?;
    let record = lease["metadata"]["annotations"]["pennant.dev/roster"].as_str().context("the Lease has no roster")?;
    let seats: serde_json::Map<String, Value> = serde_json::from_str(record)?;
    Ok(seats.into_iter().map(|(replica, seat)| (replica, seat["serves"].clone())).collect())
}

/// Waits until the replicas serve this many members each, and returns which.
async fn serve(run: &Run, counts: Value) -> Result<Value> {
    eventually(60, || async {
        let roster = roster(run).await?;
        let seats = roster.as_object().into_iter().flatten();
        let found: Value = seats.map(|(replica, members)| (replica, members.as_array().map(Vec::len))).collect();
        ensure!(found == counts, "the replicas serve {roster}");
        Ok(roster)
    })
    .await
}
