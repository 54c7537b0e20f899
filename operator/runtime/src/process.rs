//! Logs, probes, metrics and signals.

use std::io::IsTerminal;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Context;
use axum::Router;
use axum::routing::get;
use http::StatusCode;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::metrics;

/// The flags that every component takes.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Process")]
pub struct ProcessOptions {
    /// How log lines are written
    #[arg(long, global = true, value_enum, default_value_t = LogFormat::Text)]
    log_format: LogFormat,
    /// The least severe level that is logged: error, warn, info, debug or trace
    #[arg(long, global = true, default_value = "info", value_name = "LEVEL")]
    log_level: LevelFilter,
    /// Where /metrics, /healthz and /readyz are served
    #[arg(long, global = true, default_value = "127.0.0.1:8080", value_name = "ADDRESS")]
    metrics_address: SocketAddr,
    /// The name in which leases are held; a restart under the same name resumes at once [default: a random one]
    #[arg(long, global = true, env = "POD_NAME", value_name = "NAME")]
    identity: Option<String>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl ProcessOptions {
    /// Sets up logging. Enough for a command that runs once and exits.
    pub fn init(&self) {
        // kube logs a whole response when it cannot parse it, and that can be a Secret.
        let filter = Targets::new()
            .with_default(self.log_level.min(LevelFilter::WARN))
            .with_target("pennant", self.log_level)
            .with_target("kube_client", LevelFilter::OFF);
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
        let lines = match self.log_format {
            LogFormat::Text => lines.with_ansi(std::io::stderr().is_terminal()).boxed(),
            LogFormat::Json => lines.json().flatten_event(true).boxed(),
        };
        tracing_subscriber::registry().with(filter).with(lines).init();
    }
}

/// A handle on the running process.
#[derive(Clone, Debug)]
pub struct Process {
    identity: Arc<str>,
    ready: Arc<AtomicBool>,
    shutdown: CancellationToken,
}

impl Process {
    /// Sets up logging, starts serving the probes and listens for SIGTERM and SIGINT.
    pub async fn start(component: &str, options: &ProcessOptions) -> anyhow::Result<Self> {
        options.init();
        let identity = options.identity.clone().unwrap_or_else(|| format!("{component}-{:08x}", rand::random::<u32>()));
        let process = Self { identity: identity.into(), ready: Arc::default(), shutdown: CancellationToken::new() };

        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let shutdown = process.shutdown();
        tokio::spawn(async move {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
            tracing::info!("stopping");
            shutdown.cancel();
        });

        let address = options.metrics_address;
        let listener = TcpListener::bind(address)
            .await
            .with_context(|| format!("cannot listen on {address}; choose another --metrics-address"))?;
        let probed = process.clone();
        let routes = Router::new()
            .route("/metrics", get(async || metrics::render()))
            .route("/healthz", get(async || "ok"))
            .route("/readyz", get(async move || probed.readiness()));
        metrics::describe_build(component);
        tracing::info!(component, version = env!("CARGO_PKG_VERSION"), metrics = %listener.local_addr()?, "started");
        tokio::spawn(axum::serve(listener, routes).into_future());
        Ok(process)
    }

    /// The name in which this process holds leases.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    /// Cancelled when the process is told to stop.
    pub fn shutdown(&self) -> CancellationToken {
        self.shutdown.clone()
    }

    /// Makes `/readyz` succeed.
    pub fn set_ready(&self) {
        self.ready.store(true, Ordering::Relaxed);
    }

    fn readiness(&self) -> (StatusCode, &'static str) {
        match (self.shutdown.is_cancelled(), self.ready.load(Ordering::Relaxed)) {
            (true, _) => (StatusCode::SERVICE_UNAVAILABLE, "stopping"),
            (false, false) => (StatusCode::SERVICE_UNAVAILABLE, "starting"),
            (false, true) => (StatusCode::OK, "ok"),
        }
    }
}
