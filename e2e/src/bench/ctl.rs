//! How fast pennantctl starts, and how fast it applies many objects beside kubectl. `docs/apply.md` has the method.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tokio::process::Command;

use super::{QUIET, on_fleet, trial::median};
use crate::{
    conformance::Run,
    fleet::{self, HUB, Programs},
    writes::Tally,
};

const STARTS: usize = 101;
const KINDS: [&str; 3] = ["Deployment", "Service", "ConfigMap"];

#[derive(clap::Args)]
pub struct Options {
    /// A running bare fleet to measure on. Without it, one is started and removed again.
    dir: Option<PathBuf>,
    /// How many objects.
    #[arg(long, default_value_t = 500, value_parser = clap::value_parser!(u16).range(1..))]
    count: u16,
    #[command(flatten)]
    programs: Programs,
}

pub async fn measure(options: Options) -> Result<()> {
    let mut starts = Vec::new();
    for _ in 0..STARTS {
        starts.push(timed(Command::new(options.programs.ctl()).arg("--help")).await?.0);
    }
    println!("pennantctl --help, median of {STARTS}: {:.1?}", median(starts));
    on_fleet(options.dir.as_deref(), &options.programs, async |suite, started| {
        compare(started.insert(Run::new(suite)?), &options).await
    })
    .await
}

async fn compare(run: &Run, Options { count, programs, .. }: &Options) -> Result<()> {
    run.enter(&[], true).await?;
    let (folder, fleet) = (tempfile::tempdir()?, run.fleet());
    let file = folder.path().join("objects.json");
    let apply = |mut command: Command, flags: &[&str]| {
        command.args(["apply", "--namespace", run.namespace(), "--filename"]).arg(&file).args(flags);
        command
    };
    let save =
        |objects: &[Value]| std::fs::write(&file, objects.iter().map(|it| format!("{it}\n")).collect::<String>());
    let create = async |mut command: Command| {
        Tally::settled(fleet, QUIET).await?;
        let (took, printed) = timed(&mut command).await?;
        let created = printed.lines().filter(|line| line.ends_with(" created")).count();
        ensure!(created == 2 * usize::from(*count), "{created} objects and policies were created");
        Ok(took)
    };

    save(&objects(run, "kubectl", *count).await?)?;
    let with_policies = ["--all-clusters", "--dry-run=client", "--output=json"];
    let list: Value = serde_json::from_str(&fleet::run(&mut apply(programs.pennantctl(fleet), &with_policies)).await?)?;
    let items = list["items"].as_array().context("pennantctl printed no List")?;
    // Fills kubectl's caches of discovery and OpenAPI, as daily use does.
    save(&items[..items.len().min(2 * KINDS.len())])?;
    fleet::run(&mut apply(programs.kubectl(fleet, HUB), &["--dry-run=server"])).await?;
    save(items)?;
    let theirs = create(apply(programs.kubectl(fleet, HUB), &[])).await?;

    save(&objects(run, "pennantctl", *count).await?)?;
    let ours = create(apply(programs.pennantctl(fleet), &["--all-clusters"])).await?;
    let factor = theirs.as_secs_f64() / ours.as_secs_f64();
    println!(
        "{count} objects and their policies: pennantctl {ours:.1?}, kubectl {theirs:.1?}, {factor:.1} times as fast"
    );
    Ok(())
}

async fn objects(run: &Run, prefix: &str, count: u16) -> Result<Vec<Value>> {
    let mut objects = Vec::new();
    for (number, kind) in (0..count).zip(KINDS.iter().cycle()) {
        objects.push(run.build(HUB, &format!("{kind}/{prefix}-{number}"), &Default::default()).await?);
    }
    Ok(objects)
}

async fn timed(command: &mut Command) -> Result<(Duration, String)> {
    let began = Instant::now();
    let printed = fleet::run(command).await?;
    Ok((began.elapsed(), printed))
}
