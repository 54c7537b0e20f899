//! What a phase of the benchmark cost, and the table that shows it.

use std::{collections::HashMap, time::Duration};

use anyhow::{Context, Result};

use crate::{
    fleet::{Fleet, Group, Stat},
    writes::{Budget, Tally},
};

/// A phase has ended when no API server has taken a write for this long.
pub const QUIET: Duration = Duration::from_secs(5);

/// CPU seconds so far, by process id.
struct Cpu(HashMap<i32, f64>);

impl Cpu {
    fn of(fleet: &Fleet, group: Group) -> Result<Self> {
        fleet.pids(group)?.into_iter().map(|pid| Ok((pid, Stat::of(pid)?.cpu_seconds))).collect::<Result<_>>().map(Self)
    }

    /// A process that is new since then counts in full.
    fn since(&self, earlier: &Self) -> f64 {
        self.0.iter().map(|(pid, seconds)| seconds - earlier.0.get(pid).unwrap_or(&0.0)).sum()
    }
}

struct Reading {
    own: Cpu,
    kubernetes: Cpu,
    writes: Tally,
}

impl Reading {
    async fn settled(fleet: &Fleet) -> Result<Self> {
        let writes = Tally::settled(fleet, QUIET).await?;
        Ok(Self { own: Cpu::of(fleet, Group::Product)?, kubernetes: Cpu::of(fleet, Group::Kubernetes)?, writes })
    }
}

pub struct Meter<'a> {
    fleet: &'a Fleet,
    last: Reading,
    /// Print which requests the writes were.
    verbose: bool,
}

impl<'a> Meter<'a> {
    pub async fn start(fleet: &'a Fleet, verbose: bool) -> Result<Self> {
        let last = Reading::settled(fleet).await?;
        println!(
            "{:<32}{:>10}{:>9}{:>9}{:>9}{:>8}{:>8}{:>9}  budget",
            "", "wall", "own CPU", "own PSS", "k8s CPU", "hub", "each", "members"
        );
        Ok(Self { fleet, last, verbose })
    }

    /// Prints a time that was reached on the way through a phase.
    pub fn milestone(&self, label: &str, wall: Duration) {
        println!("{label:<32}{:>10}", time(wall));
    }

    /// Waits for the last write of a phase that touched `templates`, and prints its row.
    pub async fn phase(&mut self, label: &str, wall: Option<Duration>, templates: u64, budget: Budget) -> Result<()> {
        self.print(label, wall, templates, Some(budget)).await
    }

    /// The same for a phase that has no budget.
    pub async fn row(&mut self, label: &str, wall: Duration, templates: u64) -> Result<()> {
        self.print(label, Some(wall), templates, None).await
    }

    /// Waits for the end of a preparation, whose cost is in no row.
    pub async fn skip(&mut self) -> Result<()> {
        self.last = Reading::settled(self.fleet).await?;
        Ok(())
    }

    async fn print(
        &mut self,
        label: &str,
        wall: Option<Duration>,
        templates: u64,
        budget: Option<Budget>,
    ) -> Result<()> {
        let verdict = |spent: &Tally, budget: Budget| {
            format!("{} {}", if budget.allows(templates, spent) { "within" } else { "OVER" }, budget.hub)
        };
        let now = Reading::settled(self.fleet).await?;
        let spent = now.writes.since(&self.last.writes);
        let (hub, members) = (spent.hub.total(), spent.members.iter().map(|member| member.total()).sum::<u64>());
        println!(
            "{label:<32}{:>10}{:>7.2} s{:>5} MiB{:>7.1} s{hub:>8}{:>8.2}{members:>9}  {}",
            wall.map(time).unwrap_or_default(),
            now.own.since(&self.last.own),
            self.fleet.pids(Group::Product)?.into_iter().map(pss_kib).sum::<Result<u64>>()?.div_ceil(1024),
            now.kubernetes.since(&self.last.kubernetes),
            hub as f64 / templates as f64,
            budget.map(|budget| verdict(&spent, budget)).unwrap_or_default(),
        );
        if self.verbose {
            println!("{spent}\n");
        }
        self.last = now;
        Ok(())
    }
}

fn time(wall: Duration) -> String {
    match wall.as_secs_f64() {
        seconds if seconds < 1.0 => format!("{:.1} ms", seconds * 1000.0),
        seconds => format!("{seconds:.2} s"),
    }
}

/// Memory in use, with each shared page divided among the processes that share it.
fn pss_kib(pid: i32) -> Result<u64> {
    let rollup = std::fs::read_to_string(format!("/proc/{pid}/smaps_rollup"))?;
    let size = rollup.lines().find_map(|line| line.strip_prefix("Pss:")?.strip_suffix("kB"));
    Ok(size.with_context(|| format!("process {pid} has ended"))?.trim().parse()?)
}
