//! The write budget, as the API servers count it.

use std::time::Duration;

use anyhow::{Result, ensure};
use pennant_e2e::{
    bench::retain_max_surge,
    conformance::Run,
    fleet::Group,
    wait::throughout,
    writes::{Budget, Tally},
};

use crate::harness::Test;

pub const MEMBERS: u64 = 3;
const QUIET: Duration = Duration::from_secs(2);
const NAMES: [&str; 4] = ["a", "b", "c", "d"];
/// Longer than any period of a heartbeat or a Cluster's status.
const IDLE_SECONDS: u64 = 25;

pub fn tests() -> Vec<Test> {
    vec![
        Test::quiet("from_creation_to_deletion", from_creation_to_deletion),
        Test::quiet("with_a_retain_script", with_a_retain_script),
        Test::quiet("restart_and_idle", restart_and_idle),
    ]
}

/// Counts writes from one moment of quiet to the next.
pub struct Account<'a> {
    run: &'a Run,
    last: Tally,
}

impl<'a> Account<'a> {
    pub async fn open(run: &'a Run) -> Result<Self> {
        Ok(Self { run, last: Tally::settled(run.fleet(), QUIET).await? })
    }

    /// Fails if more was written since the last audit than `templates` times the budget.
    pub async fn audit(&mut self, event: &str, templates: u64, budget: Budget) -> Result<()> {
        let now = Tally::settled(self.run.fleet(), QUIET).await?;
        let spent = now.since(&std::mem::replace(&mut self.last, now.clone()));
        let (hub, member) = (budget.hub * templates, budget.each_member * templates);
        ensure!(
            budget.allows(templates, &spent),
            "{event}: the budget is {hub} on the hub and {member} in each member\n{spent}"
        );
        // The count itself is under test here: a change that arrived was written.
        ensure!(spent.members.iter().all(|writes| writes.total() == member), "{event}: writes went uncounted\n{spent}");
        Ok(())
    }
}

/// Plays `steps` once for each template, with its name for `%`.
async fn for_each(run: &Run, steps: &str) -> Result<()> {
    for name in NAMES {
        run.steps(&steps.replace('%', name)).await?;
    }
    Ok(())
}

async fn create(run: &Run) -> Result<()> {
    for_each(run, "- apply: {Deployment/%: {}}").await?;
    for_each(run, r#"- expect: {Deployment/%: {count: 3}, rb/%-deployment: {conditions.FullyApplied.status: "True"}}"#)
        .await
}

async fn report_ready(run: &Run) -> Result<()> {
    for name in NAMES {
        let reports = pennant_e2e::conformance::MEMBERS
            .map(|member| format!("- {{patch: {{Deployment/{name}: {{use: ready}}}}, in: {member}}}"));
        futures::future::try_join_all(reports.iter().map(|report| run.steps(report))).await?;
    }
    for_each(run, "- expect: {Deployment/%: {status.readyReplicas: 6, use: observed}}").await
}

async fn from_creation_to_deletion(run: Run) -> Result<()> {
    let templates = NAMES.len() as u64;
    run.steps("- apply: {pp/p: {}}").await?;
    let mut account = Account::open(&run).await?;

    create(&run).await?;
    account.audit("created", templates, Budget::created(MEMBERS)).await?;

    report_ready(&run).await?;
    account.audit("every member's status changed", templates, Budget::status_changed(MEMBERS)).await?;

    for_each(&run, "- patch: {Deployment/%: {image: app:v2}}").await?;
    for_each(&run, "- {expect: {Deployment/%: {image: app:v2}}, in: members}").await?;
    account.audit("edited", templates, Budget::edited(MEMBERS)).await?;

    for_each(&run, "- delete: [Deployment/%]").await?;
    for_each(&run, "- expect: {Deployment/%: {copies: [], works: []}, rb/%-deployment: absent}").await?;
    account.audit("deleted", templates, Budget::deleted(MEMBERS)).await
}

async fn with_a_retain_script(run: Run) -> Result<()> {
    let templates = NAMES.len() as u64;
    retain_max_surge(&run).await?;
    run.steps("- apply: {pp/p: {}}").await?;
    let mut account = Account::open(&run).await?;
    create(&run).await?;
    account.audit("created", templates, Budget::created(MEMBERS)).await?;

    for_each(&run, "- {patch: {Deployment/%: {spec.strategy.rollingUpdate.maxSurge: 7}}, in: members}").await?;
    let mut account = Account::open(&run).await?;
    // The budget leaves the restart nothing, and the edits show that it is over.
    run.fleet().restart().await?;
    for_each(&run, "- patch: {Deployment/%: {image: app:v2}}").await?;
    let edited = "- {expect: {Deployment/%: {image: app:v2, spec.strategy.rollingUpdate.maxSurge: 7}}, in: members}";
    for_each(&run, edited).await?;
    account.audit("restarted, then edited", templates, Budget::edited(MEMBERS)).await
}

async fn restart_and_idle(run: Run) -> Result<()> {
    run.steps("- apply: {pp/p: {}}").await?;
    create(&run).await?;
    report_ready(&run).await?;
    let mut account = Account::open(&run).await?;

    run.fleet().restart().await?;
    let product: Vec<_> = run.fleet().processes()?.into_iter().filter(|it| it.recipe.group == Group::Product).collect();
    for process in &product {
        process.ready().await?;
    }
    throughout(IDLE_SECONDS, || async {
        ensure!(product.iter().all(|process| process.is_running()), "a process ended while idle");
        Ok(())
    })
    .await?;
    account.audit("restarted, then idle", 1, Budget::NOTHING).await?;

    // The silence was not that of a control plane that never came back.
    run.steps("- patch: {Deployment/a: {image: app:v2}}\n- {expect: {Deployment/a: {image: app:v2}}, in: members}")
        .await?;
    account.audit("edited after the restart", 1, Budget::edited(MEMBERS)).await
}
