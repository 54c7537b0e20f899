//! The cluster under test, and the installs in it.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};
use tokio::process::Command;

use super::manual;
use crate::{
    fleet::run,
    repository,
    server::{Server, has_condition},
    wait::eventually,
};

pub const NAMESPACE: &str = "pennant-system";
/// Seconds. Pods start slowly on a small, busy machine.
pub const PATIENCE: u64 = 300;

pub struct Site {
    pub host: Server,
    /// Where node ports are reached.
    pub node_address: String,
    image: String,
    home: TempDir,
}

impl Site {
    pub async fn open(kubeconfig: PathBuf, image: String) -> Result<Self> {
        let host = Server::connect(&kubeconfig).await?;
        let nodes = host.get("/api/v1/nodes").await?;
        let mut addresses = nodes["items"][0]["status"]["addresses"].as_array().into_iter().flatten();
        let internal = addresses.find(|address| address["type"] == "InternalIP").and_then(|it| it["address"].as_str());
        let node_address = internal.context("the cluster has no node with an internal address")?.to_owned();
        Ok(Self { host, node_address, image, home: tempfile::tempdir()? })
    }

    pub async fn follow_manual(&self, headings: &[&str]) -> Result<()> {
        let image = self.image.rsplit_once(':').context("--image has no tag")?;
        manual::follow(headings, image, self.home.path()).await
    }

    /// `helm upgrade`, with `values` over those of the last one.
    pub async fn upgrade(&self, values: &Value, flags: &[&str]) -> Result<String> {
        let file = self.home.path().join("values.json");
        std::fs::write(&file, values.to_string())?;
        let mut helm = Command::new("helm");
        helm.args(["upgrade", "main", "--namespace", NAMESPACE, "--reuse-values"]).args(flags);
        run(helm.arg(repository("charts/pennant")).arg("--values").arg(file)).await
    }

    pub async fn create(&self, install: &str, spec: Value) -> Result<()> {
        let pennant = json!({
            "apiVersion": "operator.pennant.dev/v1alpha1", "kind": "Pennant", "metadata": {"name": install}, "spec": spec,
        });
        self.host.apply(&path(install), &pennant).await.map(drop)
    }

    /// Changes the spec, as `kubectl edit` would.
    pub async fn edit(&self, install: &str, spec: Value) -> Result<()> {
        self.host.patch(&format!("{}?fieldManager=kubectl-edit", path(install)), &json!({"spec": spec})).await.map(drop)
    }

    pub async fn ready(&self, install: &str) -> Result<Value> {
        eventually(PATIENCE, || async {
            let pennant = self.host.get(&path(install)).await?;
            let is_observed = pennant["status"]["observedGeneration"] == pennant["metadata"]["generation"];
            ensure!(is_observed && has_condition(&pennant, "Ready"), "{install}: {}", pennant["status"]["conditions"]);
            Ok(pennant)
        })
        .await
    }

    /// A new connection with the administrator's current certificate, through the hub's node port.
    pub async fn hub(&self, install: &str) -> Result<Server> {
        Server::connect(self.hub_kubeconfig(install).await?.path()).await
    }

    pub async fn hub_kubeconfig(&self, install: &str) -> Result<NamedTempFile> {
        let secret = self.get("secrets", &format!("{install}-admin-kubeconfig")).await?;
        let mut kubeconfig: Value =
            serde_json::from_slice(&BASE64.decode(secret["data"]["kubeconfig"].as_str().unwrap_or_default())?)?;
        let port = self.get("services", &format!("{install}-apiserver")).await?["spec"]["ports"][0]["nodePort"].take();
        kubeconfig["clusters"][0]["cluster"]["server"] = format!("https://{}:{port}", self.node_address).into();
        let file = tempfile::Builder::new().prefix("hub.").tempfile_in(&self.home)?;
        std::fs::write(&file, kubeconfig.to_string())?;
        Ok(file)
    }

    /// What lets [`Site::hub`] in.
    pub fn exposure(&self) -> Value {
        json!({"apiServer": {"service": {"type": "NodePort"}}, "certificates": {"extraNames": [self.node_address]}})
    }

    /// Waits until the hub serves the certificate for the node's address, and answers.
    pub async fn reachable_hub(&self, install: &str) -> Result<Server> {
        eventually(PATIENCE, || async {
            let hub = self.hub(install).await?;
            hub.text("/readyz").await.map(|_| hub)
        })
        .await
    }

    pub async fn get(&self, plural: &str, name: &str) -> Result<Value> {
        self.host.get(&format!("/api/v1/namespaces/{NAMESPACE}/{plural}/{name}")).await
    }

    /// The pods of a component that are not on their way out.
    pub async fn pods(&self, install: &str, component: &str) -> Result<Vec<Value>> {
        let selector = format!("app.kubernetes.io/instance%3D{install},app.kubernetes.io/component%3D{component}");
        let list = self.host.get(&format!("/api/v1/namespaces/{NAMESPACE}/pods?labelSelector={selector}")).await?;
        let pods = list["items"].as_array().into_iter().flatten();
        Ok(pods.filter(|pod| pod["metadata"]["deletionTimestamp"].is_null()).cloned().collect())
    }

    /// Deletes a pod of a StatefulSet, and waits for its successor.
    pub async fn replace_pod(&self, name: &str) -> Result<()> {
        let before = self.get("pods", name).await?;
        self.host.delete(&format!("/api/v1/namespaces/{NAMESPACE}/pods/{name}")).await?;
        eventually(PATIENCE, || async {
            let pod = self.get("pods", name).await?;
            ensure!(
                pod["metadata"]["uid"] != before["metadata"]["uid"] && has_condition(&pod, "Ready"),
                "{name} is not back"
            );
            Ok(())
        })
        .await
    }
}

pub fn path(install: &str) -> String {
    format!("/apis/operator.pennant.dev/v1alpha1/namespaces/{NAMESPACE}/pennants/{install}")
}
