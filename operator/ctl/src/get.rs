//! `get`, across the hub and members.

mod fetch;
pub mod kinds;
mod print;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::ensure;
use futures::{StreamExt, stream};

use self::fetch::{Findings, Query};
use self::print::Printer;
use crate::access::Access;
use crate::output::warn;
use crate::passthrough::{self, Merge};
use crate::places::{Place, Scope, Selection};

/// Enough that members which hang rarely wait for each other.
const AT_A_TIME: usize = 128;

#[derive(clap::Args)]
pub struct Options {
    /// TYPE[,TYPE...] [NAME...], or TYPE/NAME...
    #[arg(required = true, value_name = "WHAT")]
    what: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    /// In every namespace
    #[arg(long, short = 'A')]
    all_namespaces: bool,
    /// Only objects whose labels match
    #[arg(long, short = 'l', alias = "labels")]
    selector: Option<String>,
    /// Only objects whose fields match
    #[arg(long, value_name = "SELECTOR")]
    field_selector: Option<String>,
    /// wide, json, yaml, or any other format of kubectl
    #[arg(long, short, value_name = "FORMAT")]
    output: Option<String>,
    /// Leave out the table's first line
    #[arg(long)]
    no_headers: bool,
    /// Add a column with each object's labels
    #[arg(long)]
    show_labels: bool,
    /// Succeed even if no cluster has a named object
    #[arg(long)]
    ignore_not_found: bool,
    /// After the list, print each change
    #[arg(long, short)]
    watch: bool,
    /// Print each change, without the list
    #[arg(long)]
    watch_only: bool,
    /// When watching, say whether an object was added, modified or deleted
    #[arg(long)]
    output_watch_events: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Table { wide: bool },
    Json,
    Yaml,
}

impl Options {
    fn watches(&self) -> bool {
        self.watch || self.watch_only
    }

    /// The same request in kubectl's words.
    fn for_kubectl(&self) -> Vec<OsString> {
        let values = [("output", &self.output), ("selector", &self.selector), ("field-selector", &self.field_selector)];
        let switches = [
            ("all-namespaces", self.all_namespaces),
            ("no-headers", self.no_headers),
            ("show-labels", self.show_labels),
            ("ignore-not-found", self.ignore_not_found),
            ("watch", self.watch),
            ("watch-only", self.watch_only),
            ("output-watch-events", self.output_watch_events),
        ];
        let values = values.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value.as_ref()?)));
        let switches = switches.into_iter().filter(|(_, given)| *given).map(|(flag, _)| format!("--{flag}"));
        let flags = std::iter::once("get".to_owned()).chain(values).chain(switches).chain(["--".to_owned()]);
        flags.chain(self.what.iter().cloned()).map(OsString::from).collect()
    }
}

pub async fn run(options: Options, access: &Access) -> anyhow::Result<ExitCode> {
    let wanted = kinds::parse(&options.what)?;
    let places = options.selection.places(access, Scope::Hub).await?;
    let format = match options.output.as_deref() {
        None | Some("wide") => Format::Table { wide: options.output.is_some() },
        Some("json") => Format::Json,
        Some("yaml") => Format::Yaml,
        Some(other) => return with_kubectl(&options, other, access, &places).await,
    };
    let is_named = wanted.iter().any(|wanted| wanted.name.is_some());
    ensure!(!is_named || !options.all_namespaces, "a name needs its namespace; drop -A, or use --field-selector");
    let has_selector = options.selector.is_some() || options.field_selector.is_some();
    ensure!(!is_named || !has_selector, "give either names or a selector");

    let query = Query { options: &options, as_table: matches!(format, Format::Table { .. }) };
    let findings: Vec<Findings> =
        stream::iter(&places).map(|place| query.findings(place, &wanted)).buffered(AT_A_TIME).collect().await;
    let mut errors: Vec<String> = findings.iter().flat_map(|found| found.errors.iter().cloned()).collect();
    let all_answered = errors.is_empty();
    // Members differ, so only what none of them has is missing.
    let listings: Vec<_> = findings.into_iter().flat_map(|found| found.listings).collect();
    for (index, wanted) in wanted.iter().enumerate().filter(|_| all_answered || !listings.is_empty()) {
        let mut answers = listings.iter().filter(|listing| listing.wanted == index).peekable();
        if answers.peek().is_none() {
            errors.push(format!("no cluster that answered has the type {:?}", wanted.kind));
        } else if let Some(name) = wanted.name.as_ref().filter(|_| !options.ignore_not_found && !options.watches())
            && answers.all(|listing| listing.items.is_empty())
        {
            errors.push(format!("{} {name:?} not found", wanted.kind));
        }
    }

    let mut printer = Printer::new(&options, format, places.iter().any(Place::is_member));
    let is_empty = listings.iter().all(|listing| listing.items.is_empty());
    if options.watches() {
        let is_one_kind = listings.windows(2).all(|pair| pair[0].kind.qualified() == pair[1].kind.qualified());
        ensure!(is_one_kind, "a watch takes one type");
        printer.start_watch(&listings)?;
    } else if !(is_empty && (is_named || !errors.is_empty())) {
        printer.list(&listings, is_named && wanted.len() == 1 && places.len() == 1)?;
    }
    errors.iter().for_each(|error| warn(format_args!("error: {error}")));
    if options.watches() {
        watch::follow(&query, &listings, &mut printer).await;
    }
    Ok(if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// For templates, JSONPath and custom columns, which are kubectl's to interpret.
async fn with_kubectl(options: &Options, format: &str, access: &Access, places: &[Place]) -> anyhow::Result<ExitCode> {
    if let [place] = places {
        return passthrough::become_kubectl(access, place, &options.for_kubectl()).await;
    }
    ensure!(!options.watches(), "a watch of several clusters prints a table, wide, json or yaml; change -o");
    let merge = if format.starts_with("custom-columns") { Merge::Table } else { Merge::Lines };
    passthrough::in_each(access, places, &options.for_kubectl(), merge).await
}
