//! The command line of Pennant: flags and wiring only.

mod access;
mod apply;
mod cluster;
mod columns;
mod delete;
mod diff;
mod explain;
mod get;
mod install;
mod interpret;
mod kubectl;
mod manifest;
mod output;
mod passthrough;
mod places;
mod promote;
mod token;
mod version;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::access::Access;

/// Controls a Pennant hub and its members.
#[derive(Parser)]
#[command(name = "pennantctl", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    access: Access,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Apply objects to the hub, and send them to members
    Apply(apply::Options),
    /// Delete objects from the hub, with their copies and their generated policies
    Delete(delete::Options),
    /// Bring an object that runs in a member under the hub, without restarting it
    Promote(promote::Options),
    /// Show what applying objects would change, on the hub and in each member
    Diff(diff::Options),
    /// Explain where a template goes: its policy, each cluster's verdict, and what is blocking
    Why(explain::Options),
    /// Show a template's clusters, with their replicas, health and drift
    Status(explain::Options),
    /// Register a Push member, or give one a new token
    Join(cluster::join::Options),
    /// Remove a Push member
    Unjoin(cluster::unjoin::Options),
    /// Manage the bootstrap tokens with which Pull members register
    Token(token::Options),
    /// Register a Pull member with a token, and deploy its agent
    Register(Box<cluster::register::Options>),
    /// Remove a Pull member, and its agent
    Unregister(cluster::unregister::Options),
    /// Keep new workloads away from a cluster
    Cordon(cluster::taint::Cordon),
    /// Let a cordoned cluster take new workloads again
    Uncordon(cluster::taint::Cordon),
    /// Add or remove a cluster's taints
    Taint(cluster::taint::Options),
    /// Check Lua customizations, or run one of their scripts on files
    Interpret(interpret::Options),
    /// List objects on the hub and in members, with the cluster of each
    Get(get::Options),
    #[command(flatten)]
    Kubectl(passthrough::Verb),
    /// Install or upgrade a control plane on a host cluster
    Init(install::init::Options),
    /// Remove a control plane from its host cluster; its data stays
    Deinit(install::deinit::Options),
    /// Print the versions of this program and of the hub
    Version(version::Options),
    /// Print a completion script for a shell
    Completion { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let Arguments { command, access } = match Arguments::try_parse_from(arguments()) {
        Ok(arguments) => arguments,
        // kubectl fails with 1, but for diff, where that means a difference.
        Err(error) if error.use_stderr() && !arguments().any(|word| word == "diff") => {
            error.print().ok();
            return ExitCode::FAILURE;
        }
        Err(error) => error.exit(),
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let outcome = runtime.map_err(anyhow::Error::from).and_then(|runtime| runtime.block_on(run(command, &access)));
    outcome.unwrap_or_else(|error| {
        output::warn(format_args!("error: {error:#}"));
        ExitCode::FAILURE
    })
}

/// kubectl runs a plugin by its file's name, which is not what its user types.
fn arguments() -> impl Iterator<Item = OsString> {
    let mut arguments = std::env::args_os();
    let is_plugin = |program: &OsString| Path::new(program).ends_with("kubectl-pennant");
    let program = arguments.next().map(|program| if is_plugin(&program) { "kubectl pennant".into() } else { program });
    program.into_iter().chain(arguments)
}

async fn run(command: Command, access: &Access) -> anyhow::Result<ExitCode> {
    match command {
        Command::Apply(options) => return apply::run(options, access).await,
        Command::Delete(options) => return delete::run(options, access).await,
        Command::Promote(options) => return promote::run(options, access).await,
        Command::Diff(options) => return diff::run(options, access).await,
        Command::Why(options) => return explain::why(options, access).await,
        Command::Status(options) => return explain::status(options, access).await,
        Command::Join(options) => return cluster::join::run(options, access).await,
        Command::Unjoin(options) => return cluster::unjoin::run(options, access).await,
        Command::Token(options) => return token::run(options, access).await,
        Command::Register(options) => return cluster::register::run(*options, access).await,
        Command::Unregister(options) => return cluster::unregister::run(options, access).await,
        Command::Cordon(options) => return cluster::taint::cordon(options, access).await,
        Command::Uncordon(options) => return cluster::taint::uncordon(options, access).await,
        Command::Taint(options) => return cluster::taint::run(options, access).await,
        Command::Interpret(options) => return interpret::run(options, access).await,
        Command::Get(options) => return get::run(options, access).await,
        Command::Kubectl(verb) => return passthrough::run(verb, access).await,
        Command::Init(options) => return install::init::run(options, access).await,
        Command::Deinit(options) => return install::deinit::run(options, access).await,
        Command::Version(options) => return version::run(options, access).await,
        Command::Completion { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "pennantctl", &mut script);
            output::say(String::from_utf8(script)?.trim_end());
        }
    }
    Ok(ExitCode::SUCCESS)
}
