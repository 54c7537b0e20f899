//! `version`.

use std::process::ExitCode;

use anyhow::Context;
use serde_json::Value;

use crate::access::Access;
use crate::output::say;
use crate::places::Place;

#[derive(clap::Args)]
pub struct Options {
    /// Do not ask the hub
    #[arg(long)]
    client: bool,
}

pub async fn run(options: Options, access: &Access) -> anyhow::Result<ExitCode> {
    say(format_args!("pennantctl: {}", env!("CARGO_PKG_VERSION")));
    if !options.client {
        let hub = Place::hub(access.config().await?)?;
        let ask = |path| hub.get::<Value>(path, "application/json");
        let kubernetes = ask("/version").await.context("cannot ask the hub; --client leaves it out")?;
        let proxy = ask(pennant_proxy::API_PATH).await.unwrap_or_default();
        let pennant = proxy["pennantVersion"].as_str().unwrap_or("unknown, as the hub does not serve the member proxy");
        say(format_args!("Pennant: {pennant}"));
        say(format_args!("Kubernetes: {}", kubernetes["gitVersion"].as_str().unwrap_or("unknown")));
    }
    Ok(ExitCode::SUCCESS)
}
