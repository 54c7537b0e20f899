//! Installs or upgrades a control plane on the host cluster.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail};
use jiff::SignedDuration;
use k8s_openapi::api::core::v1::Secret;
use kube::api::ListParams;
use kube::{Api, ResourceExt};
use pennant_crds::operator::Pennant;
use pennant_runtime::server::Server;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::{Release, finish, helm, is_installed, namespace, unpack_chart};
use crate::access::Access;
use crate::output::{say, warn};

/// The name that karmadactl gives it.
const KUBECONFIG_FILE: &str = "karmada-apiserver.config";

#[derive(clap::Args)]
#[command(after_help = "--kubeconfig and --context name the host cluster. The namespace is pennant-system by default.")]
pub struct Options {
    #[command(flatten)]
    release: Release,
    /// Pennant's image
    #[arg(long, value_name = "REPOSITORY[:TAG][@DIGEST]")]
    image: Option<String>,
    /// A file of the chart's values; the other flags win over it
    #[arg(long, short = 'f', value_name = "FILE")]
    values: Vec<PathBuf>,
    /// One of the chart's values, as for Helm
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Where people and Pull members will reach the hub
    #[arg(long)]
    url: Option<String>,
    /// Expose the hub on this node port
    #[arg(long, short)]
    port: Option<u16>,
    /// How long certificates last; they renew themselves [default: 8760h]
    #[arg(long, value_name = "DURATION")]
    cert_validity_period: Option<String>,
    /// 1 or 3; it cannot change later [default: 1]
    #[arg(long, value_name = "COUNT")]
    etcd_replicas: Option<u8>,
    /// The size of each of etcd's volumes [default: 10Gi]
    #[arg(long, value_name = "SIZE")]
    etcd_pvc_size: Option<String>,
    /// The class of etcd's volumes
    #[arg(long, alias = "storage-classes-name", value_name = "NAME")]
    storage_class: Option<String>,
    /// Save the hub administrator's kubeconfig there, as karmada-apiserver.config
    #[arg(long, short, alias = "karmada-data", value_name = "DIR")]
    data: Option<PathBuf>,
    /// How long to wait until it is Ready; 0s does not wait
    #[arg(long, default_value = "10m", value_name = "DURATION")]
    timeout: SignedDuration,
    /// Print the objects, and install nothing
    #[arg(long)]
    dry_run: bool,

    #[arg(long, hide = true)]
    etcd_storage_mode: Option<String>,
    #[arg(long, hide = true)]
    crds: Option<String>,
    #[arg(long, hide = true)]
    config: Option<String>,
}

impl Options {
    /// The chart's values that the flags stand for.
    fn chart_values(&self) -> anyhow::Result<Value> {
        if self.etcd_storage_mode.as_deref().is_some_and(|mode| mode != "PVC") {
            bail!("--etcd-storage-mode: etcd always gets claims, which outlive the install; choose a --storage-class");
        } else if self.crds.is_some() {
            bail!("--crds: the image carries the CRDs and installs them; leave the flag out");
        } else if self.config.is_some() {
            bail!("--config: Karmada's init file does not describe Pennant; give the chart's values with --values");
        }
        let mut values = json!({"image": self.image.as_deref().map(image)});
        values["pennant"]["spec"] = json!({
            "apiServer": {"url": self.url, "service": self.port.map(|port| json!({"type": "NodePort", "nodePort": port}))},
            "certificates": {"lifetime": self.cert_validity_period},
            "etcd": {
                "replicas": self.etcd_replicas,
                "storage": {"size": self.etcd_pvc_size, "storageClassName": self.storage_class},
            },
        });
        drop_unset(&mut values);
        Ok(values)
    }
}

/// All three parts are given, so that none stays from an earlier image.
fn image(reference: &str) -> Value {
    let (named, digest) = reference.split_once('@').unwrap_or((reference, ""));
    let (repository, tag) = named.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((named, ""));
    json!({"repository": repository, "tag": tag, "digest": digest})
}

/// To Helm, a null would remove what an earlier run has set.
fn drop_unset(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.values_mut().for_each(drop_unset);
        fields.retain(|_, field| !field.is_null() && *field != json!({}));
    }
}

pub async fn run(options: Options, access: &Access) -> anyhow::Result<ExitCode> {
    let (chart, mut flags) = (unpack_chart()?, NamedTempFile::new()?);
    write!(flags, "{}", options.chart_values()?)?;
    let mut command = helm(access);
    match options.dry_run {
        true => command.args(["template", "--include-crds"]),
        false => command.args(["upgrade", "--install", "--create-namespace", "--reset-then-reuse-values"]),
    };
    for file in options.values.iter().map(PathBuf::as_path).chain([flags.path()]) {
        command.arg("--values").arg(file);
    }
    command.args(options.set.iter().map(|value| format!("--set={value}")));
    let (name, namespace) = (&options.release.name, namespace(access));
    if !options.dry_run {
        is_installed(access, name).await?;
    }
    let printed = finish(command.arg("--").arg(name).arg(chart.path())).await?;
    if options.dry_run {
        say(printed.trim_end());
        return Ok(ExitCode::SUCCESS);
    }
    say(format_args!("release {name} installed in {namespace}"));
    if !options.timeout.is_positive() {
        return Ok(ExitCode::SUCCESS);
    }

    let (host, mut lacks) = (access.hub().await?, String::new());
    let waited = tokio::time::timeout(options.timeout.unsigned_abs(), ready(&host, namespace, name, &mut lacks)).await;
    let Ok(pennant) = waited else { bail!("it is not Ready yet, and goes on trying: {lacks}") };
    let Some(pennant) = pennant else { return Ok(ExitCode::SUCCESS) };
    say(format_args!("pennant/{} is Ready", pennant.name_any()));
    match (pennant.status.and_then(|status| status.admin_kubeconfig_secret_ref), &options.data) {
        (Some(secret), Some(folder)) => {
            let secret: Secret = host.call(Api::namespaced(host.client(), namespace).get(&secret.name)).await?;
            let kubeconfig = secret.data.and_then(|mut data| data.remove("kubeconfig")).unwrap_or_default();
            save(folder, &kubeconfig.0).with_context(|| format!("--data: cannot write in {}", folder.display()))?;
        }
        (Some(secret), None) => {
            say(format_args!("the hub's kubeconfig is in the Secret {}; --data saves it", secret.name))
        }
        (None, Some(_)) => warn("warning: --data: this install has no hub of its own, and so no kubeconfig"),
        (None, None) => {}
    }
    Ok(ExitCode::SUCCESS)
}

/// `None` if the values leave the resource to the user. `lacks` is what it was last waiting for.
async fn ready(host: &Server, namespace: &str, release: &str, lacks: &mut String) -> Option<Pennant> {
    let pennants = Api::<Pennant>::namespaced(host.client(), namespace);
    let is_ours = |it: &Pennant| it.annotations().get("meta.helm.sh/release-name").is_some_and(|name| name == release);
    loop {
        let now = match host.call(pennants.list(&ListParams::default())).await {
            Err(error) => error.to_string(),
            Ok(listed) => {
                let pennant = listed.items.into_iter().find(is_ours)?;
                let status = pennant.status.iter().filter(|it| it.observed_generation == pennant.metadata.generation);
                match status.flat_map(|it| &it.conditions).find(|condition| condition.type_ == "Ready").cloned() {
                    Some(condition) if condition.status == "True" => return Some(pennant),
                    Some(condition) => condition.message,
                    None => "the operator has not seen it yet; check the operator's pod".to_owned(),
                }
            }
        };
        if now != *lacks {
            warn(format_args!("waiting: {now}"));
            *lacks = now;
        }
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
}

/// Only its owner can read it. A file that is there may be the only key to another hub, so it is kept beside it.
fn save(folder: &Path, kubeconfig: &[u8]) -> anyhow::Result<()> {
    std::fs::create_dir_all(folder)?;
    let (path, mut file) = (folder.join(KUBECONFIG_FILE), NamedTempFile::new_in(folder)?);
    file.write_all(kubeconfig)?;
    if std::fs::read(&path).is_ok_and(|earlier| earlier != kubeconfig) {
        let kept = path.with_added_extension(jiff::Timestamp::now().as_second().to_string());
        std::fs::rename(&path, &kept)?;
        warn(format_args!("the earlier file is now {}", kept.display()));
    }
    file.persist(&path)?;
    say(format_args!("the hub's kubeconfig is {}", path.display()));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_is_split_as_a_runtime_splits_it() {
        for (reference, want) in [
            ("pennant", ["pennant", "", ""]),
            ("registry.test:5000/pennant", ["registry.test:5000/pennant", "", ""]),
            ("registry.test:5000/pennant:1.10", ["registry.test:5000/pennant", "1.10", ""]),
            ("pennant:v1@sha256:ab", ["pennant", "v1", "sha256:ab"]),
        ] {
            assert_eq!(["repository", "tag", "digest"].map(|part| image(reference)[part].clone()), want);
        }
    }
}
