//! Which API server a command speaks to.

use std::path::PathBuf;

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
    #[arg(long, short, global = true, value_name = "NAME")]
    pub namespace: Option<String>,
}

impl Access {
    /// `default_namespace` is the one that the command is to use.
    pub async fn config(&self) -> anyhow::Result<Config> {
        let mut config = client::config(self.kubeconfig.as_deref(), self.context.as_deref()).await?;
        if let Some(namespace) = &self.namespace {
            config.default_namespace.clone_from(namespace);
        }
        Ok(config)
    }

    pub async fn hub(&self) -> anyhow::Result<Server> {
        Ok(Server::new("hub", client::from_config(self.config().await?, "hub")?))
    }
}
