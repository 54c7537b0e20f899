//! The result, as kubectl prints it.

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use super::write::Done;
use crate::{kubectl, output};

const FORMATS: [&str; 10] = [
    "name",
    "json",
    "yaml",
    "jsonpath",
    "jsonpath-as-json",
    "jsonpath-file",
    "go-template",
    "go-template-file",
    "template",
    "templatefile",
];

#[derive(Clone, Debug, clap::Args)]
pub struct Printing {
    /// Print the objects: name, json, yaml, jsonpath=TEMPLATE, go-template=TEMPLATE and kubectl's other formats
    #[arg(long, short, value_name = "FORMAT", value_parser = format)]
    pub output: Option<String>,
    /// Keep managedFields in JSON and YAML
    #[arg(long)]
    show_managed_fields: bool,
}

fn format(text: &str) -> anyhow::Result<String> {
    ensure!(FORMATS.contains(&text.split('=').next().unwrap_or_default()), "use one of {}", FORMATS.join(", "));
    Ok(text.to_owned())
}

impl Printing {
    pub async fn all(&self, results: &[&Done]) -> anyhow::Result<()> {
        let Some(format) = self.output.as_deref().filter(|format| *format != "name") else {
            results.iter().for_each(|done| self.line(done));
            return Ok(());
        };
        // kubectl would print a List item by item, so it gets one whose items appear only once it has read it.
        let objects: Vec<&Value> = results.iter().map(|done| &done.object).collect();
        let (input, patch) = match objects[..] {
            [] => return Ok(()),
            [object] => (object.clone(), json!([])),
            _ => (
                json!({"apiVersion": "v1", "kind": "List", "metadata": {}, "held": objects}),
                json!([{"op": "move", "from": "/held", "path": "/items"}]),
            ),
        };
        let mut command = kubectl::program();
        command.env("KUBECONFIG", "/dev/null").args(["patch", "--local", "--filename=-", "--type=json"]).args([
            format!("--patch={patch}"),
            format!("--output={format}"),
            format!("--show-managed-fields={}", self.show_managed_fields),
        ]);
        // A template that fails makes kubectl print the objects after its first line.
        let printed = kubectl::run(command, input.to_string().as_bytes()).await;
        let first_line =
            |error: anyhow::Error| anyhow::anyhow!("{}", format!("{error:#}").lines().next().unwrap_or_default());
        output::verbatim(&printed.map_err(first_line).context("--output")?.output);
        Ok(())
    }

    /// It goes to the other stream if this one holds objects.
    pub fn line(&self, Done { address, verb, dry_run, .. }: &Done) {
        match self.output.as_deref() {
            Some("name") => output::say(address),
            Some(_) => output::warn(format_args!("{address} {verb}{}", dry_run.suffix())),
            None => output::say(format_args!("{address} {verb}{}", dry_run.suffix())),
        }
    }
}
