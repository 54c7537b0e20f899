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
    /// Fill in and check policies as they are written to the hub
    Webhook(pennant_webhook::Options),
    /// Turn Pennant resources into running control planes
    Operator(pennant_install::Options),
    /// Apply to a hub, once, the CRDs, RBAC and admission rules that the operator would
    PrepareHub(pennant_install::commands::PrepareHub),
    /// Create or upgrade the Pennant CRD on a host cluster
    InstallCrd(pennant_install::commands::InstallCrd),
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let Arguments { command, process } = Arguments::parse();
    match command {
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
