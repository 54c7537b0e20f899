//! `why` and `status`: two views of the scheduler's account of one template.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::bail;
use pennant_crds::work::DriftedField;
use pennant_runtime::discovery::Apis;
use pennant_scheduler::preview::{self, Explanation, Seat};

use crate::access::Access;
use crate::apply::endpoint::Endpoint;
use crate::apply::flags::DryRun;
use crate::columns::{Columns, printable};
use crate::delete::{discover, resolve};
use crate::get::kinds;
use crate::output::say;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The template, as KIND/NAME or KIND NAME
    #[arg(required = true, num_args = 1..=2, value_name = "KIND/NAME")]
    template: Vec<String>,
    #[arg(long, short, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

pub async fn why(options: Options, access: &Access) -> anyhow::Result<ExitCode> {
    show(options, access, print_reasons).await
}

pub async fn status(options: Options, access: &Access) -> anyhow::Result<ExitCode> {
    show(options, access, |explanation| tree(explanation).iter().for_each(|line| say(printable(line)))).await
}

async fn show(options: Options, access: &Access, as_text: fn(&Explanation)) -> anyhow::Result<ExitCode> {
    let [kinds::Wanted { kind, name: Some(name) }] = &kinds::parse(&options.template)?[..] else {
        bail!("name one template, such as deployment/web");
    };
    let hub = Endpoint::new(access.hub().await?, DryRun::None);
    let (groups, apis) = tokio::join!(discover(&hub), Apis::read(&hub.server));
    let [address] = &resolve(&groups?, kind, &hub.namespace(), name)?[..] else {
        bail!("{kind:?} stands for several kinds; name one");
    };
    let explanation = preview::explain(&hub.server, Arc::new(apis?), &address.id).await?;
    match options.output {
        Format::Text => as_text(&explanation),
        Format::Json => say(serde_json::to_string_pretty(&explanation)?),
    }
    Ok(ExitCode::SUCCESS)
}

fn print_reasons(explanation: &Explanation) {
    let Explanation { template, policy, losers, required_by, term, clusters, blocking, .. } = explanation;
    let fact = |label: &str, text: String| vec![format!("{label}:"), text];
    let mut facts = vec![fact("Template", template.clone()), fact("Policy", policy.clone().unwrap_or("none".into()))];
    facts.extend(losers.iter().map(|loser| fact("Lost", format!("{}: {}", loser.policy, loser.reason))));
    facts.extend(required_by.iter().map(|parent| fact("Needed by", parent.clone())));
    facts.extend(term.iter().map(|term| fact("Affinity", term.clone())));
    facts.extend(split(explanation).map(|split| fact("Replicas", split)));
    facts.extend(blocking.iter().map(|problem| fact("Blocking", problem.clone())));
    facts.extend(blocking.is_empty().then(|| fact("Blocking", "nothing".into())));
    Columns::default().print(&facts);

    say("");
    let row = |seat: &Seat| {
        let replicas = seat.replicas.map_or("-".into(), |replicas| replicas.to_string());
        let overrides = if seat.overrides.is_empty() { "-".into() } else { seat.overrides.join(", then ") };
        vec![seat.name.clone(), if seat.holds { "yes" } else { "no" }.into(), replicas, seat.reason.clone(), overrides]
    };
    let header = ["CLUSTER", "COPY", "REPLICAS", "REASON", "OVERRIDES"].map(str::to_owned).to_vec();
    Columns::default().print(&[header].into_iter().chain(clusters.iter().map(row)).collect::<Vec<_>>());
}

fn split(explanation: &Explanation) -> Option<String> {
    Some(format!("{} {}", explanation.replicas?, if explanation.divided { "divided" } else { "in each cluster" }))
}

fn tree(explanation: &Explanation) -> Vec<String> {
    let Explanation { template, policy, required_by, clusters, blocking, .. } = explanation;
    let sender = match (policy, required_by.first()) {
        (Some(policy), _) => policy.clone(),
        (None, Some(parent)) => format!("a dependency of {parent}"),
        (None, None) => "no policy".to_owned(),
    };
    let mut lines = vec![
        template.clone(),
        format!("└─ {sender}{}", split(explanation).map_or(String::new(), |it| format!(" (replicas: {it})"))),
    ];
    let holders: Vec<_> = clusters.iter().filter(|seat| seat.holds).collect();
    let width = holders.iter().map(|seat| seat.name.len()).max().unwrap_or(0);
    for ((branch, stem), seat) in branches(holders.len()).zip(holders) {
        lines.push(format!("   {branch} {:width$}  {}", seat.name, condition(seat).join(", ")));
        let drift = |field: &DriftedField| format!("drift: {field} at {} ({:?})", field.time.0, field.state);
        let twigs = branches(seat.drift.len()).zip(&seat.drift);
        lines.extend(twigs.map(|((twig, _), field)| format!("   {stem} {twig} {}", drift(field))));
    }
    lines.extend(blocking.iter().map(|problem| format!("Blocking: {problem}")));
    lines
}

/// For each of so many children, what leads to it and what leads past it.
fn branches(count: usize) -> impl Iterator<Item = (&'static str, &'static str)> {
    (1..=count).map(move |number| if number < count { ("├─", "│ ") } else { ("└─", "  ") })
}

fn condition(seat: &Seat) -> Vec<String> {
    let replicas = seat.replicas.map(|wanted| match seat.status["readyReplicas"].as_i64() {
        Some(ready) => format!("{ready}/{wanted} replicas ready"),
        None => format!("{wanted} replica{}", if wanted == 1 { "" } else { "s" }),
    });
    let state = [if seat.applied { "applied" } else { "not applied" }.to_owned(), format!("{:?}", seat.health)];
    let notes = [(!seat.ready).then(|| "cluster not Ready".to_owned()), seat.leaving.then(|| seat.reason.clone())];
    replicas.into_iter().chain(state).chain(notes.into_iter().flatten()).collect()
}
