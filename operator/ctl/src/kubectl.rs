//! The real kubectl, for what only it should do: kustomize, three-way merges and output templates.

use std::process::{Command, Stdio};

use anyhow::{Context, bail};
use tokio::io::AsyncWriteExt;

use crate::access::Access;

/// What to say when the program cannot be started.
pub const MISSING: &str = "cannot run kubectl, which this needs; put it on PATH, or name it in $KUBECTL";

/// kubectl with no arguments yet.
pub fn program() -> Command {
    Command::new(std::env::var_os("KUBECTL").filter(|name| !name.is_empty()).unwrap_or_else(|| "kubectl".into()))
}

/// kubectl on the hub, in the namespace of `--namespace`.
pub fn command(access: &Access) -> anyhow::Result<Command> {
    let mut kubectl = program();
    if let Some(path) = &access.kubeconfig {
        kubectl.arg("--kubeconfig").arg(path);
    }
    kubectl.args(access.context.iter().map(|context| format!("--context={context}")));
    kubectl.args(access.namespace.iter().map(|namespace| format!("--namespace={namespace}")));
    // A user's preferences could add flags, or make a verb ask questions.
    kubectl.env("KUBERC", "off");
    Ok(kubectl)
}

/// What a run that succeeded has printed.
pub struct Printed {
    pub output: Vec<u8>,
    pub warnings: Vec<String>,
}

/// Runs kubectl to its end. A failure is its own last words, which can quote `input`.
pub async fn run(command: Command, input: &[u8]) -> anyhow::Result<Printed> {
    let mut command = tokio::process::Command::from(command);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn().context(MISSING)?;
    let mut stdin = child.stdin.take().context("kubectl has no standard input")?;
    // If it stops reading, its exit status says why.
    let (_, ended) = tokio::join!(async move { stdin.write_all(input).await }, child.wait_with_output());
    let ended = ended?;
    let said = String::from_utf8_lossy(&ended.stderr);
    let (warnings, errors): (Vec<_>, Vec<_>) = said.lines().partition(|line| line.starts_with("Warning: "));
    match errors.join("\n").trim().trim_start_matches("error: ") {
        _ if ended.status.success() => {}
        "" => bail!("kubectl ended with {}", ended.status),
        words => bail!("{words}"),
    }
    let warnings = warnings.iter().map(|line| line.trim_start_matches("Warning: ").to_owned()).collect();
    Ok(Printed { output: ended.stdout, warnings })
}
