//! `init` and `deinit`: the one chart, carried in this binary and run by the real Helm.

pub mod deinit;
pub mod init;

use std::process::Stdio;

use anyhow::{Context, ensure};
use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;

use crate::access::Access;

const DEFAULT_NAMESPACE: &str = "pennant-system";

macro_rules! chart_files {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../../charts/pennant/", $path)))),*]
    };
}

const CHART: &[(&str, &str)] = chart_files![
    "Chart.yaml",
    "crds/pennants.operator.pennant.dev.yaml",
    "dashboards/pennant.json",
    "templates/NOTES.txt",
    "templates/_helpers.tpl",
    "templates/dashboard.yaml",
    "templates/hook.yaml",
    "templates/operator.yaml",
    "templates/pennant.yaml",
    "templates/rbac.yaml",
    "values.schema.json",
    "values.yaml",
];

#[derive(clap::Args)]
pub struct Release {
    /// The install's name, which is also its Helm release's
    #[arg(long, default_value = "main")]
    name: String,
}

fn namespace(host: &Access) -> &str {
    host.namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE)
}

fn unpack_chart() -> std::io::Result<TempDir> {
    let folder = tempfile::tempdir()?;
    for (path, text) in CHART {
        let file = folder.path().join(path);
        std::fs::create_dir_all(file.parent().unwrap_or(folder.path()))?;
        std::fs::write(file, text)?;
    }
    Ok(folder)
}

fn helm(host: &Access) -> Command {
    let mut helm = Command::new(std::env::var_os("HELM").filter(|name| !name.is_empty()).unwrap_or("helm".into()));
    if let Some(path) = &host.kubeconfig {
        helm.arg("--kubeconfig").arg(path);
    }
    helm.args(host.context.iter().map(|context| format!("--kube-context={context}")));
    helm.arg(format!("--namespace={}", namespace(host)));
    helm
}

/// Returns what Helm has printed. Its errors go straight to the person.
async fn finish(helm: &mut Command) -> anyhow::Result<String> {
    let started = helm.stdout(Stdio::piped()).spawn();
    let started = started.context("cannot run helm, which this needs; put it on PATH, or name it in $HELM")?;
    let ended = started.wait_with_output().await?;
    ensure!(ended.status.success(), "helm ended with {}", ended.status);
    Ok(String::from_utf8_lossy(&ended.stdout).into_owned())
}

async fn is_installed(host: &Access, release: &str) -> anyhow::Result<bool> {
    let list = ["list", "--output=json", "--deployed", "--failed", "--pending", "--uninstalling"];
    is_listed(&finish(helm(host).args(list)).await?, release)
}

/// Fails for another chart's release of that name, all of whose objects Helm would delete.
fn is_listed(listed: &str, release: &str) -> anyhow::Result<bool> {
    let listed: Value = serde_json::from_str(listed).context("helm printed no JSON")?;
    let Some(found) = listed.as_array().into_iter().flatten().find(|it| it["name"] == release) else {
        return Ok(false);
    };
    let chart = found["chart"].as_str().unwrap_or_default();
    ensure!(
        chart.strip_prefix("pennant-").is_some_and(|version| version.starts_with(|first: char| first.is_ascii_digit())),
        "the release {release} is of the chart {chart}, and not Pennant's; check --name, --namespace and --context"
    );
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_charts_release_is_not_touched() {
        for (listed, want) in [
            ("[]", Some(false)),
            (r#"[{"name": "shop", "chart": "shop-1.0.0"}]"#, Some(false)),
            (r#"[{"name": "main", "chart": "pennant-0.2.0-rc.1"}]"#, Some(true)),
            (r#"[{"name": "main", "chart": "shop-1.0.0"}]"#, None),
            (r#"[{"name": "main", "chart": "pennant-extras-1.0.0"}]"#, None),
        ] {
            assert_eq!(is_listed(listed, "main").ok(), want, "{listed}");
        }
    }

    #[test]
    fn every_file_of_the_chart_is_carried() {
        let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../../charts/pennant");
        let entries = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file());
        let found: Vec<_> = files.map(|file| file.path().strip_prefix(root).unwrap().display().to_string()).collect();
        assert_eq!(found, Vec::from_iter(CHART.iter().map(|(path, _)| *path)));
    }
}
