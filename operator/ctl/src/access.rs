//! Which API server a command speaks to.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use kube::Config;
use pennant_runtime::client;
use pennant_runtime::server::Server;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Hub access")]
pub struct Access {
    /// The hub's kubeconfig [default: $KUBECONFIG, or ~/.kube/config]
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The hub's context in the kubeconfig
    #[arg(long, global = true, alias = "karmada-context", value_name = "NAME")]
    pub context: Option<String>,
    /// The namespace [default: that of the context]
    #[arg(long, short, global = true, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub namespace: Option<String>,
}

impl Access {
    /// `default_namespace` is the one that the command is to use. It is never empty, which in a request means all.
    pub async fn config(&self) -> anyhow::Result<Config> {
        let mut config = client::config(self.kubeconfig.as_deref(), self.context.as_deref()).await?;
        if let Some(namespace) = &self.namespace {
            config.default_namespace.clone_from(namespace);
        } else if config.default_namespace.is_empty() {
            config.default_namespace = "default".into();
        }
        Ok(config)
    }

    pub async fn hub(&self) -> anyhow::Result<Server> {
        Ok(Server::new("hub", client::from_config(self.config().await?, "hub")?))
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command};
    use serde_json::json;

    use super::*;

    #[tokio::test]
    async fn an_empty_namespace_never_stands_for_all() {
        let parses =
            |name: &str| Access::augment_args(Command::new("a")).try_get_matches_from(["a", "-n", name]).is_ok();
        assert!(parses("shop") && !parses(""));

        let kubeconfig = json!({
            "current-context": "a",
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a", "namespace": ""}}],
            "clusters": [{"name": "a", "cluster": {"server": "https://hub.test"}}],
            "users": [{"name": "a", "user": {}}],
        });
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), kubeconfig.to_string()).unwrap();
        let access = Access { kubeconfig: Some(file.path().to_owned()), context: None, namespace: None };
        assert_eq!(access.config().await.unwrap().default_namespace, "default");
    }
}
