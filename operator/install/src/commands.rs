//! Subcommands that do one of the operator's jobs once, and exit.

use std::path::PathBuf;

use anyhow::Context;
use pennant_runtime::client;
use serde_json::json;

use crate::apply::Applier;
use crate::hub;

#[derive(Debug, clap::Args)]
pub struct PrepareHub {
    /// An administrator's kubeconfig for the hub
    #[arg(long, value_name = "FILE")]
    hub_kubeconfig: PathBuf,
    /// Where the hub reaches `pennant webhook`, such as https://10.0.0.7:8443
    #[arg(long, value_name = "URL")]
    webhook_url: String,
    /// The authority that signed the webhook's certificate, in PEM
    #[arg(long, value_name = "FILE")]
    webhook_ca: PathBuf,
}

impl PrepareHub {
    pub async fn run(self) -> anyhow::Result<()> {
        let authority = std::fs::read_to_string(&self.webhook_ca)
            .with_context(|| format!("--webhook-ca: cannot read {}", self.webhook_ca.display()))?;
        let config = client::config(Some(&self.hub_kubeconfig), None).await?;
        let authorities = config.root_cert.clone().unwrap_or_default();
        let client = client::from_config(config, "hub")?;
        hub::prepare(&client, &mut Applier::default(), &hub::Webhook { url: self.webhook_url, authority }).await?;
        hub::open_enrollment(&client, &mut Applier::default(), &authorities).await
    }
}

#[derive(Debug, clap::Args)]
pub struct InstallCrd {
    /// The host cluster's kubeconfig [default: the cluster that this runs in]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
}

impl InstallCrd {
    pub async fn run(self) -> anyhow::Result<()> {
        let client = client::connect(self.kubeconfig.as_deref(), "host").await?;
        hub::install(&client, &mut Applier::default(), json!(pennant_crds::host_crd())).await
    }
}
