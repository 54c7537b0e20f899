//! The one binary of Pennant: flags and wiring only.

use clap::Parser;
use pennant_runtime::{Process, ProcessOptions};

/// Runs one set of Kubernetes manifests across many clusters.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    process: ProcessOptions,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Place templates in clusters and gather their status
    Scheduler(pennant_scheduler::Options),
    /// Apply Works to members: to all Push members, or with --cluster-name to the one that it runs in
    Agent(Box<pennant_agent::Options>),
    /// Fill in and check policies as they are written to the hub
    Webhook(pennant_webhook::Options),
    /// Turn Pennant resources into running control planes
    Operator(pennant_install::Options),
    /// Apply to a hub, once, the CRDs, RBAC and admission rules that the operator would
    PrepareHub(pennant_install::commands::PrepareHub),
    /// Create or upgrade the Pennant CRD on a host cluster
    InstallCrd(pennant_install::commands::InstallCrd),
}

// The work is waiting on API servers. One thread does it with the least CPU and memory.
#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    // A task that panics must end the process. `panic = "abort"` is not to be had: Lua's errors unwind through Rust.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::abort()
    }));
    let Arguments { command, process } = Arguments::parse();
    match command {
        Command::Scheduler(options) => {
            pennant_scheduler::run(options, Process::start("scheduler", &process).await?).await
        }
        Command::Agent(options) => pennant_agent::run(*options, Process::start("agent", &process).await?).await,
        Command::Webhook(options) => pennant_webhook::run(options, Process::start("webhook", &process).await?).await,
        Command::Operator(options) => pennant_install::run(options, Process::start("operator", &process).await?).await,
        Command::PrepareHub(command) => {
            process.init();
            command.run().await
        }
        Command::InstallCrd(command) => {
            process.init();
            command.run().await
        }
    }
}
