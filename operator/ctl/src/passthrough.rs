//! The verbs that are kubectl's own, run against the hub or through its proxy.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, ensure};
use clap::Parser;
use futures::{StreamExt, stream};
use serde::de::IgnoredAny;

use crate::access::Access;
use crate::columns::Columns;
use crate::kubectl::MISSING;
use crate::output::{say, warn};
use crate::places::{Place, Scope, Selection};

/// Each is a process of some 50 MiB.
const AT_A_TIME: usize = 12;
/// The flags that are read here wherever they stand. Each takes a value.
const OWN_FLAGS: [&str; 8] =
    ["-C", "-s", "--cluster", "--clusters", "--operation-scope", "--kubeconfig", "--context", "--karmada-context"];

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Show objects in detail, on the hub or in members
    Describe(Options),
    /// Print the logs of a container in a member
    Logs(Options),
    /// Run a command in a container in a member
    Exec(Options),
    /// Attach to a container in a member
    Attach(Options),
    /// Forward local ports to a pod in a member
    PortForward(Options),
    /// Show what pods or nodes use, in all members or some
    Top(Options),
    /// Describe the fields of a kind
    Explain(Options),
    /// List the kinds that the hub or members serve
    ApiResources(Options),
    /// List the API versions that the hub or members serve
    ApiVersions(Options),
}

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    selection: Selection,
    /// The arguments and flags of kubectl's verb of this name
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

#[derive(Parser)]
struct Own {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    access: Access,
}

/// How the outputs for several clusters become one.
#[derive(Clone, Copy, PartialEq)]
pub enum Merge {
    /// Each under its cluster's name.
    Sections,
    /// Each line after its cluster's name.
    Lines,
    /// As one table with a CLUSTER column.
    Table,
}

pub async fn run(verb: Verb, access: &Access) -> anyhow::Result<ExitCode> {
    let (verb, options, scope, merge) = match verb {
        Verb::Describe(options) => ("describe", options, Scope::Hub, Some(Merge::Sections)),
        Verb::Logs(options) => ("logs", options, Scope::Hub, None),
        Verb::Exec(options) => ("exec", options, Scope::Hub, None),
        Verb::Attach(options) => ("attach", options, Scope::Hub, None),
        Verb::PortForward(options) => ("port-forward", options, Scope::Hub, None),
        Verb::Top(options) => ("top", options, Scope::Members, Some(Merge::Table)),
        Verb::Explain(options) => ("explain", options, Scope::Hub, Some(Merge::Sections)),
        Verb::ApiResources(options) => ("api-resources", options, Scope::Hub, Some(Merge::Sections)),
        Verb::ApiVersions(options) => ("api-versions", options, Scope::Hub, Some(Merge::Lines)),
    };
    let (mine, mut arguments) = separate(options.arguments);
    arguments.insert(0, verb.into());
    let mut own = Own { selection: options.selection, access: access.clone() };
    own.update_from(std::iter::once(verb.into()).chain(mine));

    let places = own.selection.places(&own.access, scope).await?;
    let is_one_member = matches!(&places[..], [place] if place.is_member());
    ensure!(merge.is_some() || is_one_member, "{verb} needs the one member that runs the pod; name it with -C");
    match merge {
        Some(merge) if places.len() > 1 || merge == Merge::Table => {
            in_each(&own.access, &places, &arguments, merge).await
        }
        _ => become_kubectl(&own.access, &places[0], &arguments).await,
    }
}

/// Splits the arguments into Pennant's and kubectl's.
fn separate(arguments: Vec<OsString>) -> (Vec<OsString>, Vec<OsString>) {
    let (mut mine, mut theirs, mut rest) = (Vec::new(), Vec::new(), arguments.into_iter());
    while let Some(argument) = rest.next() {
        let text = argument.to_string_lossy().into_owned();
        let flag = if text.starts_with("--") { text.split('=').next() } else { text.get(..2) };
        match flag {
            Some("--") => theirs.extend(std::iter::once(argument).chain(&mut rest)),
            Some(flag) if OWN_FLAGS.contains(&flag) => {
                mine.push(argument);
                mine.extend((flag == text).then(|| rest.next()).flatten());
            }
            _ => theirs.push(argument),
        }
    }
    (mine, theirs)
}

/// Replaces this process, so that the terminal, signals and the exit code are kubectl's.
pub async fn become_kubectl(access: &Access, place: &Place, arguments: &[OsString]) -> anyhow::Result<ExitCode> {
    let error = kubectl(access, &access.config().await?, place).await?.args(arguments).exec();
    Err(error).context(MISSING)
}

pub async fn in_each(
    access: &Access,
    places: &[Place],
    arguments: &[OsString],
    merge: Merge,
) -> anyhow::Result<ExitCode> {
    let config = access.config().await?;
    let ask = async |place| {
        let mut command = tokio::process::Command::from(kubectl(access, &config, place).await?);
        let output = command.arg("--request-timeout=30s").args(arguments).stdin(Stdio::null()).output().await;
        output.context(MISSING)
    };
    let outputs: Vec<_> = stream::iter(places).map(ask).buffered(AT_A_TIME).collect().await;

    let (mut code, mut rows) = (ExitCode::SUCCESS, Vec::new());
    let mut wants_header = merge == Merge::Table && !arguments.iter().any(|argument| argument == "--no-headers");
    let has_headers = wants_header;
    for (place, output) in places.iter().zip(outputs) {
        if !output.as_ref().is_ok_and(|output| output.status.success()) {
            code = ExitCode::FAILURE;
        }
        let Ok(output) = output.inspect_err(|error| warn(format_args!("error: {error:#}"))) else { continue };
        String::from_utf8_lossy(&output.stderr).lines().for_each(|line| warn(place.blame(line)));
        let text = String::from_utf8_lossy(&output.stdout);
        let mut lines = text.lines();
        match merge {
            Merge::Sections if text.is_empty() => {}
            Merge::Sections => say(format_args!("==> {} <==\n{}\n", place.name, text.trim_end())),
            Merge::Lines => rows.extend(lines.map(|line| vec![place.name.clone(), line.to_owned()])),
            Merge::Table => {
                if let Some(header) = has_headers.then(|| lines.next()).flatten()
                    && std::mem::take(&mut wants_header)
                {
                    rows.push(row("CLUSTER", header));
                }
                rows.extend(lines.map(|line| row(&place.name, line)));
            }
        }
    }
    Columns::default().print(&rows);
    Ok(code)
}

/// kubectl puts at least three spaces between columns.
fn row(cluster: &str, line: &str) -> Vec<String> {
    let cells = line.split("   ").map(str::trim).filter(|cell| !cell.is_empty());
    std::iter::once(cluster).chain(cells).map(str::to_owned).collect()
}

async fn kubectl(access: &Access, hub: &kube::Config, place: &Place) -> anyhow::Result<Command> {
    let mut command = crate::kubectl::command(access)?;
    if place.is_member() {
        // When discovery fails, kubectl drops the proxy's explanation.
        let answer = place.get::<IgnoredAny>("/version", "application/json").await;
        answer.map_err(|error| anyhow::anyhow!(place.blame(error)))?;
        command.arg(format!("--server={}{}", hub.cluster_url.to_string().trim_end_matches('/'), place.root));
        // kubectl forgets it when it is given a server.
        command.args(hub.tls_server_name.iter().map(|name| format!("--tls-server-name={name}")));
    }
    Ok(command)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pennants_flags_are_found_anywhere_before_the_command() {
        for (given, mine, theirs) in [
            ("web -C one -f", "-C one", "web -f"),
            ("-it web -Cone --context=c -- ls -s -C x", "-Cone --context=c", "-it web -- ls -s -C x"),
            ("web --cluster=one -c app --since 1h -s members", "--cluster=one -s members", "web -c app --since 1h"),
            ("é --kubeconfig", "--kubeconfig", "é"),
        ] {
            let words = |text: &str| text.split(' ').map(OsString::from).collect::<Vec<_>>();
            assert_eq!(separate(words(given)), (words(mine), words(theirs)), "{given}");
        }
    }

    #[test]
    fn a_row_keeps_the_spaces_within_a_cell() {
        assert_eq!(row("one", "web-1    12m   two words   "), ["one", "web-1", "12m", "two words"]);
    }
}
