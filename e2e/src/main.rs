//! The command behind `make up`, `make down`, `make conformance` and `make bench`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::Parser;
use pennant_e2e::{bench, conformance, fleet, interrupted, simulator};

/// Pennant's local fleet, conformance runner and benchmark.
#[derive(Parser)]
enum Command {
    /// Start a fleet in DIR, or complete the one that is there.
    Up {
        dir: PathBuf,
        #[command(flatten)]
        options: fleet::Options,
    },
    /// End a fleet's processes and remove its files.
    Down { dir: PathBuf },
    /// Kill a fleet's scheduler, agents and operator, and start them again.
    Restart { dir: PathBuf },
    /// Play conformance cases against a running fleet.
    Conformance(conformance::Options),
    /// Measure a control plane.
    Bench(bench::Options),
    /// Measure pennantctl beside kubectl.
    BenchCtl(bench::ctl::Options),
    /// Measure an agent's memory for a member with many nodes and pods.
    Footprint(pennant_e2e::footprint::Options),
    /// Take an install through its life, on a throwaway cluster that runs real pods.
    Pods(pennant_e2e::pods::Options),
    /// Simulate the nodes of one cluster.
    Simulate {
        #[arg(long)]
        kubeconfig: PathBuf,
    },
}

#[tokio::main]
async fn main() -> ExitCode {
    match run(Command::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn run(command: Command) -> Result<()> {
    match command {
        Command::Up { dir, options } => {
            println!("starting a fleet in {}", dir.display());
            // Stopping only between steps leaves no process unrecorded.
            tokio::select! {
                biased;
                error = interrupted() => Err(anyhow::anyhow!("{error}: `make up` finishes this fleet, `make down` removes it")),
                started = up(&dir, &options) => started,
            }
        }
        Command::Down { dir } => {
            let outcome = if fleet::down(&dir).await? { "removed the" } else { "there is no" };
            println!("{outcome} fleet in {}", dir.display());
            Ok(())
        }
        Command::Restart { dir } => fleet::restart(&dir).await,
        Command::Conformance(options) => conformance::play_all(options).await,
        Command::Bench(options) => bench::measure(options).await,
        Command::BenchCtl(options) => bench::ctl::measure(options).await,
        Command::Footprint(options) => pennant_e2e::footprint::measure(options).await,
        Command::Pods(options) => pennant_e2e::pods::check(options).await,
        Command::Simulate { kubeconfig } => simulator::simulate(&kubeconfig).await,
    }
}

async fn up(dir: &std::path::Path, options: &fleet::Options) -> Result<()> {
    let fleet = fleet::up(dir, options).await?;
    if !options.shape.bare && !options.kubernetes_only && options.shape.members > 0 {
        println!("\n{}", fleet::demonstrate(&fleet, &options.programs).await?);
    }
    println!("ready: {} (`make down`, with the same DIR= if you gave one, removes it)", fleet.dir().display());
    Ok(())
}
