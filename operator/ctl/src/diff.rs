//! `diff`: what applying some manifests would do on the hub and in each member.

mod fields;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::ensure;
use pennant_scheduler::preview::{self, Effect, Fate, Move};
use serde::Serialize;

use self::fields::Change;
use crate::access::Access;
use crate::apply::flags::{self, Deletion, DryRun};
use crate::apply::input::{self, Input, Read};
use crate::apply::record;
use crate::apply::write::Done;
use crate::columns::printable;
use crate::explain::Format;
use crate::output;

#[derive(Clone, Debug, clap::Args)]
#[command(mut_args = flags::with_value)]
pub struct Options {
    #[command(flatten)]
    input: Input,
    #[arg(long, short, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

#[derive(Serialize)]
struct Report {
    hub: Vec<OnHub>,
    members: Vec<InMember>,
    problems: Vec<Problem>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct OnHub {
    object: String,
    namespace: Option<String>,
    change: Fate,
}

#[derive(Serialize)]
struct InMember {
    #[serde(flatten)]
    template: Template,
    cluster: String,
    change: Fate,
    suspended: bool,
    /// What a created copy has, or a deleted one had.
    replicas: Option<i64>,
    fields: Vec<Change>,
}

#[derive(Serialize)]
struct Problem {
    #[serde(flatten)]
    template: Template,
    message: String,
}

#[derive(Clone, PartialEq, Serialize)]
struct Template {
    group: String,
    kind: String,
    namespace: Option<String>,
    name: String,
}

/// As with `kubectl diff`, 1 means a difference, and so an error is 2.
pub async fn run(options: Options, access: &Access) -> anyhow::Result<ExitCode> {
    let format = options.output;
    let report = match compare(options, access).await {
        Ok(report) => report,
        Err(error) => {
            output::warn(format_args!("error: {error:#}"));
            return Ok(ExitCode::from(2));
        }
    };
    match format {
        Format::Json => output::say(serde_json::to_string_pretty(&report)?),
        Format::Text => {
            report.lines().iter().for_each(|line| output::say(printable(line)));
            report.warnings.iter().for_each(|warning| output::warn(format_args!("Warning: {warning}")));
        }
    }
    Ok(ExitCode::from(u8::from(!report.hub.is_empty() || !report.members.is_empty())))
}

async fn compare(options: Options, access: &Access) -> anyhow::Result<Report> {
    ensure!(!options.input.merging.force, "--force cannot be previewed");
    let mut read = options.input.read(access, DryRun::Server, false).await?;
    let policies = options.input.send(&mut read, access, &Deletion::default(), false).await?;
    let Read { hub, apis, entries, .. } = read;
    ensure!(input::report(&entries, &policies), "the hub would not take the input, so nothing is compared");
    let mut changes = Vec::new();
    for entry in entries {
        let stored = entry.item.stored.as_ref();
        let differs = |done: &Done| stored.is_none_or(|it| record::content(it) != record::content(&done.object));
        let policy = entry.policy_done.filter(|done| done.verb != "unchanged");
        changes.extend(policy.map(|done| (done.verb == "created", done)));
        changes.extend(entry.done.filter(differs).map(|done| (stored.is_none(), done)));
    }
    let on_hub = |(is_new, done): &(bool, Done)| OnHub {
        object: done.address.to_string(),
        namespace: done.address.id.key.namespace().map(Into::into),
        change: if *is_new { Fate::Created } else { Fate::Changed },
    };
    let mut report = Report {
        hub: changes.iter().map(on_hub).collect(),
        members: Vec::new(),
        problems: Vec::new(),
        warnings: Vec::new(),
    };
    if changes.is_empty() {
        return Ok(report);
    }
    let objects = changes.into_iter().map(|(_, done)| done.object).collect();
    let forecast = preview::forecast(&hub.server, Arc::new(apis), objects).await?;
    for Effect { template: id, moves, problems } in forecast.effects {
        let (group, kind, name) = (id.kind.group.to_string(), id.kind.kind.to_string(), id.key.name.to_string());
        let template = Template { group, kind, namespace: id.key.namespace().map(Into::into), name };
        for Move { cluster, fate, suspended, before, after } in moves {
            let whole = before.as_ref().xor(after.as_ref());
            let replicas = whole.and_then(|object| object["spec"]["replicas"].as_i64());
            let fields =
                before.zip(after).map(|(before, after)| fields::changes(before, &after, id.kind.is_core("Secret")));
            let (template, fields) = (template.clone(), fields.unwrap_or_default());
            report.members.push(InMember { template, cluster, change: fate, suspended, replicas, fields });
        }
        report.problems.extend(problems.into_iter().map(|message| Problem { template: template.clone(), message }));
    }
    Ok(Report { warnings: forecast.doubts, ..report })
}

impl Report {
    fn lines(&self) -> Vec<String> {
        let mut lines: Vec<_> = self.hub.iter().map(|it| format!("hub: {} {}", it.object, verb(it.change))).collect();
        for copies in self.members.chunk_by(|a, b| a.template == b.template) {
            lines.extend([String::new(), copies[0].template.title()]);
            // A hundred clusters mostly get the same change.
            let mut alike: Vec<(&InMember, Vec<&str>)> = Vec::new();
            for copy in copies {
                match alike.iter_mut().find(|(first, _)| first.outcome() == copy.outcome()) {
                    Some((_, clusters)) => clusters.push(&copy.cluster),
                    None => alike.push((copy, vec![&copy.cluster])),
                }
            }
            for (copy, clusters) in alike {
                let replicas = copy.replicas.map(|count| format!(" (replicas: {count})")).unwrap_or_default();
                let held = if copy.suspended { ", once dispatching is resumed" } else { "" };
                lines.push(format!("  {}: {}{replicas}{held}", clusters.join(", "), verb(copy.change)));
                lines.extend(copy.fields.iter().flat_map(Change::lines).map(|line| format!("    {line}")));
            }
        }
        lines.extend((!self.problems.is_empty()).then(String::new));
        lines.extend(self.problems.iter().map(|it| format!("Blocked: {}: {}", it.template.title(), it.message)));
        lines
    }
}

impl InMember {
    fn outcome(&self) -> impl PartialEq {
        (self.change, self.suspended, self.replicas, &self.fields)
    }
}

impl Template {
    fn title(&self) -> String {
        format!("{} {}{}", self.kind, self.namespace.as_ref().map_or(String::new(), |it| format!("{it}/")), self.name)
    }
}

fn verb(fate: Fate) -> &'static str {
    match fate {
        Fate::Created => "created",
        Fate::Changed => "changed",
        Fate::Deleted => "DELETED",
        Fate::Evicted => "DELETED once its replacement is healthy",
        Fate::Kept => "no longer placed there, but left in place",
    }
}
