//! A newcomer's first minutes: `up`, the example on simulated nodes, `up` again, `down`.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use pennant_e2e::{
    conformance::{Run, Suite},
    fleet::{Fleet, Group, run},
    wait::eventually,
};
use rustix::process::{Pid, Signal, kill_process};
use tokio::process::Command;

use crate::harness::{Test, fleet_dir, programs};

pub fn tests() -> Vec<Test> {
    vec![Test::standalone("up_shows_the_example_and_down_leaves_nothing", up_and_down)]
}

async fn up_and_down() -> Result<()> {
    let (dir, programs) = (fleet_dir("a newcomer's fleet"), programs());
    let up = || {
        let mut command = Command::new(&programs.e2e);
        command.arg("up").arg(&dir).arg("--pennant").arg(&programs.pennant).arg("--tools").arg(&programs.tools);
        command
    };

    let mut interrupted = up().stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true).spawn()?;
    let started = dir.join("pids/kubernetes/hub-apiserver");
    eventually(60, || async { Ok(std::fs::metadata(&started)?) }).await?;
    kill_process(interrupted.id().and_then(|id| Pid::from_raw(id as i32)).context("up has ended")?, Signal::INT)?;
    ensure!(!interrupted.wait().await?.success(), "an interrupted up reported success");

    let printed = run(&mut up()).await?;
    for (cluster, ready) in [("member1", "2/2"), ("member2", "2/2"), ("member3", "2/2"), ("hub", "6/2")] {
        let shown = printed.lines().any(|line| line.split_whitespace().take(3).eq([cluster, "web", ready]));
        ensure!(shown, "{cluster} is not shown as {ready} Ready:\n{printed}");
    }
    let fleet = Fleet::open(&dir).await?;
    Run::new(&Suite::new(fleet.clone(), "pennantctl".as_ref(), false)?)?
        .steps(
            "
- expect: {Cluster/member1: {spec.region: us-east, labels: {env: prod}}, Cluster/member3: {spec.syncMode: Pull, labels: {env: staging}}}
- {expect: {Node: {items: {$len: 2}}}, in: members}
- patch: {Deployment/web@default: {replicas: 1}}
- {expect: {Pod@default: {items: [{status: {phase: Running}}]}}, in: members}
- expect: {Deployment/web@default: {status.readyReplicas: 3}}
- patch: {Deployment/web@default: {replicas: 2}}
",
        )
        .await?;

    // A second up starts what has ended and leaves the rest.
    let sorted_pids = || fleet.pids(Group::Kubernetes).map(std::collections::BTreeSet::from_iter);
    let before = sorted_pids()?;
    fleet.process("scheduler")?.kill().await?;
    run(&mut up()).await?;
    ensure!(sorted_pids()? == before, "a second up restarted Kubernetes");
    ensure!(fleet.process("scheduler")?.is_running(), "a second up left the scheduler down");
    let refusal = run(up().arg("--bare")).await.err().context("up changed the shape of a running fleet")?;
    ensure!(refusal.to_string().contains("make down"), "the refusal names no way out: {refusal}");

    let processes = fleet.processes()?;
    run(Command::new(&programs.e2e).arg("down").arg(&dir)).await?;
    ensure!(processes.iter().all(|process| !process.is_running()), "down left a process");
    ensure!(!dir.exists(), "down left files in {}", dir.display());
    Ok(())
}
