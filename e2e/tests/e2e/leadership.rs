//! Two replicas of the scheduler or a Pull agent: one writes, and the other takes over.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use pennant_e2e::{
    conformance::{Run, items},
    fleet::{HUB, PULL_MEMBER, Process, Recipe},
    wait::eventually,
    writes::Budget,
};
use rustix::process::Signal;
use serde_json::Value;

use crate::{
    budget::{Account, MEMBERS},
    harness::Test,
};

/// Where replicas elect their leader.
#[derive(Clone, Copy)]
struct Lease {
    server: &'static str,
    namespace: &'static str,
    /// A Pull agent's lease ends in the id of its hub.
    prefix: &'static str,
}

const LEADERS: [(&str, Lease); 2] = [
    ("scheduler", Lease { server: HUB, namespace: "karmada-system", prefix: "pennant-scheduler" }),
    ("agent-member3", Lease { server: PULL_MEMBER, namespace: "default", prefix: "pennant-agent-" }),
];

pub fn tests() -> Vec<Test> {
    let test = |(name, lease)| {
        Test::quiet(&format!("{name}_has_one_writer_through_every_takeover"), move |run| check(run, name, lease))
    };
    LEADERS.map(test).into()
}

async fn check(run: Run, name: &str, lease: Lease) -> Result<()> {
    let (fleet, original) = (run.fleet(), run.fleet().process(name)?);
    let second = Recipe {
        name: format!("{name}-second"),
        metrics_address: Some(fleet.spare_address()?),
        ..original.recipe.clone()
    };
    let outcome = Replicas { run: &run, lease, edits: 0 }.take_turns(&original, &second).await;

    if let Ok(process) = fleet.process(&second.name) {
        process.signal(Signal::TERM)?;
        process.ended().await.ok();
        process.remove().await?;
    }
    fleet.process(name)?.signal(Signal::CONT)?;
    let restored = original.recipe.ensure(fleet.dir()).await?;
    outcome.and(Replicas { run: &run, lease, edits: 0 }.led_by(&restored).await.map(drop))
}

struct Replicas<'a> {
    run: &'a Run,
    lease: Lease,
    edits: u32,
}

impl Replicas<'_> {
    async fn take_turns(&mut self, first: &Process, second: &Recipe) -> Result<()> {
        let run = self.run;
        run.steps("- apply: {pp/p: {}, Deployment/web: {}}\n- expect: {Deployment/web: {count: 3}}").await?;
        self.led_by(first).await?;
        let mut account = Account::open(run).await?;

        // A second writer would repeat the first one's writes, or have them refused, and both are counted.
        let second = self.standby(second).await?;
        account.audit("a standby started", 1, Budget::NOTHING).await?;
        self.edit(&mut account, "edited with two replicas").await?;

        let before = self.led_by(first).await?;
        first.signal(Signal::TERM)?;
        first.ended().await?;
        let stopped = self.lease().await?;
        ensure!(
            stopped["holderIdentity"] != before["holderIdentity"],
            "a clean stop did not give up the lease: {stopped}"
        );
        self.led_by(&second).await?;
        account.audit("took over after a clean stop", 1, Budget::NOTHING).await?;
        self.edit(&mut account, "edited after a clean stop").await?;

        let first = self.standby(&first.recipe).await?;
        second.kill().await?;
        let abandoned = self.lease().await?;
        let taken = self.led_by(&first).await?;
        let waited = time(&taken["acquireTime"])?.duration_since(time(&abandoned["renewTime"])?);
        let duration = abandoned["leaseDurationSeconds"].as_i64().context("the lease has no duration")?;
        ensure!(duration < 20, "a lease of {duration} s rules out a takeover within 20 s");
        ensure!(waited.as_secs() >= duration, "a lease of {duration} s was taken after {waited:#}");
        account.audit("took over after a kill", 1, Budget::NOTHING).await?;
        self.edit(&mut account, "edited after a kill").await?;

        // The paused leader wakes up to two edits in its sockets, of which the first is stale.
        let second = self.standby(&second.recipe).await?;
        first.signal(Signal::STOP)?;
        self.edit(&mut account, "edited while the leader was paused").await?;
        self.edit(&mut account, "edited again while it was paused").await?;
        self.led_by(&second).await?;
        first.signal(Signal::CONT)?;
        eventually(30, || async {
            if first.is_running() { first.endpoints()?.text("/metrics").await.map(drop) } else { Ok(()) }
        })
        .await?;
        account.audit("the paused leader resumed", 1, Budget::NOTHING).await?;
        self.edit(&mut account, "edited after it resumed").await?;
        let lease = self.lease().await?;
        ensure!(lease["holderIdentity"] == second.recipe.name, "the resumed leader took the lease back: {lease}");
        Ok(())
    }

    async fn standby(&self, recipe: &Recipe) -> Result<Process> {
        let process = recipe.ensure(self.run.fleet().dir()).await?;
        process.ready().await?;
        Ok(process)
    }

    /// One edit reaches every member, and costs no more than with one replica.
    async fn edit(&mut self, account: &mut Account<'_>, event: &str) -> Result<()> {
        self.edits += 1;
        let edited = format!("{{Deployment/web: {{image: app:edit-{}}}}}", self.edits);
        let steps = format!("- patch: {edited}\n- {{expect: {edited}, in: members, within: 60}}");
        self.run.steps(&steps).await.context(event.to_owned())?;
        account.audit(event, 1, Budget::edited(MEMBERS)).await
    }

    async fn lease(&self) -> Result<Value> {
        let Lease { server, namespace, prefix } = self.lease;
        let list = self.run.read(server, &format!("Lease@{namespace}")).await?.unwrap_or_default();
        let is_ours = |lease: &&Value| lease["metadata"]["name"].as_str().is_some_and(|name| name.starts_with(prefix));
        Ok(items(&list["items"]).iter().find(is_ours).with_context(|| format!("{server} has no lease {prefix}"))?["spec"].clone())
    }

    async fn led_by(&self, process: &Process) -> Result<Value> {
        eventually(60, || async {
            let lease = self.lease().await?;
            ensure!(lease["holderIdentity"] == process.recipe.name, "{} does not lead: {lease}", process.recipe.name);
            Ok(lease)
        })
        .await
    }
}

fn time(field: &Value) -> Result<Timestamp> {
    Ok(field.as_str().context("the lease lacks a time")?.parse()?)
}
