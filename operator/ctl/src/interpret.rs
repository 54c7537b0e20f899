//! `interpret`: checks and runs a customization's scripts here, in the sandbox that the hub uses.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, bail, ensure};
use pennant_crds::config::{Operation, ResourceInterpreterCustomization};
use pennant_crds::work::AggregatedStatusItem;
use pennant_interpreter::{Interpreter, Needs, check_script};
use serde_json::{Value, json};

use crate::access::Access;
use crate::manifest::{Document, Sources};
use crate::output::say;

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("action").required(true).args(["check", "edit", "operation"]))]
pub struct Options {
    #[command(flatten)]
    sources: Sources,
    /// Compile every script, and run none
    #[arg(long)]
    check: bool,
    /// Open the files in $KUBE_EDITOR or $EDITOR, then check them
    #[arg(long)]
    edit: bool,
    /// Run the script for Retain, InterpretReplica, InterpretComponent, ReviseReplica, InterpretStatus,
    /// AggregateStatus, InterpretHealth or InterpretDependency
    #[arg(long, value_name = "NAME", value_parser = operation)]
    operation: Option<Operation>,
    /// The object as the hub wants it
    #[arg(long, value_name = "PATH", requires = "operation")]
    desired_file: Option<PathBuf>,
    /// The object as a member has it. Only Retain takes both
    #[arg(long, value_name = "PATH", requires = "operation")]
    observed_file: Option<PathBuf>,
    /// For AggregateStatus: entries of a binding's status.aggregatedStatus, as a list or one to a document
    #[arg(long, value_name = "PATH", requires = "operation")]
    status_file: Option<PathBuf>,
    /// For ReviseReplica: the cluster's share
    #[arg(long, value_name = "NUMBER", default_value_t = 0, requires = "operation")]
    desired_replica: i32,
}

fn operation(name: &str) -> Result<Operation, String> {
    let found = Operation::ALL.into_iter().find(|operation| operation.name().eq_ignore_ascii_case(name));
    found.ok_or_else(|| format!("use one of {}", Operation::ALL.map(Operation::name).join(", ")))
}

pub async fn run(options: Options, _: &Access) -> anyhow::Result<ExitCode> {
    if options.edit {
        edit(&options.sources.filename)?;
    }
    let customizations = read_customizations(&options.sources).await?;
    let Some(operation) = options.operation else { return Ok(check(&customizations)) };
    let results = execute(&Interpreter::with_scripts(&customizations), operation, &options).await?;
    for (position, (name, value)) in (1..).zip(&results) {
        say(format_args!("---\n# [{position}/{}] {name}:", results.len()));
        say(serde_saphyr::to_string(value)?.trim_end());
    }
    Ok(ExitCode::SUCCESS)
}

fn edit(files: &[PathBuf]) -> anyhow::Result<()> {
    ensure!(!files.is_empty() && files.iter().all(|file| file.is_file()), "--edit needs -f with files on this machine");
    let named = |variable| std::env::var(variable).ok().filter(|editor| !editor.is_empty());
    let editor = named("KUBE_EDITOR").or_else(|| named("EDITOR")).unwrap_or_else(|| "vi".to_owned());
    // The variable is a command line, as for git and kubectl. The names stay arguments.
    let status = Command::new("sh").args(["-c", &format!("{editor} \"$@\""), "sh"]).args(files).status()?;
    ensure!(status.success(), "the editor {editor:?} failed");
    Ok(())
}

/// Passes over the other objects that such a file often holds.
async fn read_customizations(sources: &Sources) -> anyhow::Result<Vec<ResourceInterpreterCustomization>> {
    let mut documents = sources.read().await?;
    documents.retain(|document| document.object["kind"] == "ResourceInterpreterCustomization");
    ensure!(!documents.is_empty(), "the input has no ResourceInterpreterCustomization");
    let parse = |Document { object, origin }| {
        let fields = Operation::ALL.map(Operation::field);
        let mut given = object["spec"]["customizations"].as_object().into_iter().flat_map(|scripts| scripts.keys());
        if let Some(unknown) = given.find(|key| !fields.contains(&key.as_str())) {
            bail!("{origin}: spec.customizations.{unknown} is unknown; use one of {}", fields.join(", "));
        }
        serde_json::from_value(object).with_context(|| origin.to_string())
    };
    documents.into_iter().map(parse).collect()
}

fn check(customizations: &[ResourceInterpreterCustomization]) -> ExitCode {
    let mut code = ExitCode::SUCCESS;
    for ResourceInterpreterCustomization { metadata, spec } in customizations {
        let (name, target) = (metadata.name.as_deref().unwrap_or_default(), &spec.target);
        say(format_args!("{name}: {} {}", target.api_version, target.kind));
        for (operation, source) in spec.customizations.iter() {
            let checked = check_script(operation, source).inspect_err(|_| code = ExitCode::FAILURE);
            let verdict = checked.map_or_else(|problem| format!("ERROR: {problem}"), |()| "PASS".to_owned());
            say(format_args!("  {:<21}{verdict}", operation.name()));
        }
    }
    code
}

/// The results, under the names that karmadactl gives them.
async fn execute(
    interpreter: &Interpreter,
    operation: Operation,
    options: &Options,
) -> anyhow::Result<Vec<(&'static str, Value)>> {
    let (object, observed) = match (operation, &options.desired_file, &options.observed_file) {
        (Operation::Retain, Some(desired), Some(observed)) => {
            (read_object(desired).await?, read_object(observed).await?)
        }
        (Operation::Retain, ..) => bail!("Retain needs both --desired-file and --observed-file"),
        (_, Some(file), None) | (_, None, Some(file)) => (read_object(file).await?, Value::Null),
        _ => bail!("{operation} needs exactly one of --desired-file and --observed-file"),
    };
    let hook = interpreter.hook(&object, operation).with_context(|| {
        let [api_version, kind] = ["apiVersion", "kind"].map(|field| object[field].as_str().unwrap_or_default());
        format!("no customization with the target {api_version} {kind} has a {} script", operation.field())
    })?;
    Ok(match operation {
        Operation::Retain => vec![("retained", hook.retain(object, &observed).await?)],
        Operation::InterpretReplica => {
            let workload = hook.replicas(&object).await?;
            vec![("replica", json!(workload.replicas)), ("requires", json!(workload.requirements))]
        }
        Operation::InterpretComponent => vec![("components", json!(hook.components(&object).await?))],
        Operation::ReviseReplica => vec![("revised", hook.revise(object, options.desired_replica).await?)],
        Operation::InterpretStatus => vec![("status", hook.reflect(&object).await?)],
        Operation::AggregateStatus => {
            let items = options.status_file.as_deref().map(read_items).transpose()?;
            vec![("aggregatedStatus", hook.aggregate(&object, items).await?)]
        }
        Operation::InterpretHealth => vec![("healthy", json!(hook.healthy(&object).await?))],
        Operation::InterpretDependency => vec![("dependencies", describe(interpreter.dependencies(&object).await?))],
    })
}

async fn read_object(path: &Path) -> anyhow::Result<Value> {
    let documents = Sources { filename: vec![path.to_owned()], ..Sources::default() }.read().await?;
    let [document] =
        <[_; 1]>::try_from(documents).ok().with_context(|| format!("{} must hold one object", path.display()))?;
    Ok(document.object)
}

fn read_items(path: &Path) -> anyhow::Result<Vec<AggregatedStatusItem>> {
    let read = || {
        let text = match path == Path::new("-") {
            true => std::io::read_to_string(std::io::stdin())?,
            false => std::fs::read_to_string(path)?,
        };
        let documents: Vec<Value> = serde_saphyr::from_multiple(text.trim_start_matches('\u{feff}'))?;
        let items = documents.into_iter().flat_map(|document| match document {
            Value::Array(list) => list,
            single => vec![single],
        });
        let mut items: Vec<Value> = items.collect();
        // Files written for karmadactl often leave it out.
        for item in items.iter_mut().filter_map(Value::as_object_mut) {
            item.entry("clusterName").or_insert("".into());
        }
        anyhow::Ok(serde_json::from_value(items.into())?)
    };
    read().with_context(|| format!("cannot read the status items in {}", path.display()))
}

fn describe(Needs { named, selected }: Needs) -> Value {
    let named = named
        .into_iter()
        .map(|it| json!({"apiVersion": it.api_version, "kind": it.kind, "namespace": it.namespace, "name": it.name}));
    let selected = selected.into_iter().map(|it| {
        let selector = k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector::from(it.labels);
        json!({"apiVersion": it.api_version, "kind": it.kind, "labelSelector": selector})
    });
    named.chain(selected).collect()
}
