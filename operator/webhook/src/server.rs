//! The HTTPS server.

use std::{
    net::SocketAddr,
    path::PathBuf,
    sync::LazyLock,
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    extract::DefaultBodyLimit,
    routing::{MethodRouter, post},
    serve::Listener,
};
use kube::core::{
    DynamicObject,
    admission::{AdmissionResponse, AdmissionReview},
};
use pennant_runtime::{Process, client, metrics};
use prometheus::HistogramVec;
use tracing::info;

use crate::{
    aggregated::Aggregated,
    customizations,
    kind::Kind,
    review::{self, Request},
    tls::{CertificateFiles, Peer, TlsListener},
};

pub const DEFAULT_PATH: &str = "/default";
pub const VALIDATE_PATH: &str = "/validate";

/// A review holds an object twice, and an API server takes none above 3 MiB.
const MAX_REVIEW_BYTES: usize = 8 << 20;

/// By then the API server has given up on any review still open.
pub const REVIEW_TIMEOUT: Duration = Duration::from_secs(10);

static REVIEWS: LazyLock<HistogramVec> = LazyLock::new(|| {
    metrics::histogram(
        "pennant_admission_duration_seconds",
        "How long an admission review took.",
        &["step", "kind", "result"],
    )
});

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The hub's kubeconfig, for the member proxy and for comparing customizations. Other admission needs no hub
    #[arg(long, value_name = "FILE")]
    pub hub_kubeconfig: Option<PathBuf>,

    /// Where to serve admission reviews and the member proxy
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8443")]
    pub listen: SocketAddr,

    #[command(flatten)]
    pub tls: CertificateFiles,
}

/// Serves until shutdown, then finishes the reviews that are under way.
pub async fn run(options: Options, process: Process) -> anyhow::Result<()> {
    let listener = TlsListener::bind(options.listen, options.tls.clone()).await?;
    let aggregated = match &options.hub_kubeconfig {
        Some(path) => Some(Aggregated::start(client::config(Some(path), None).await?, options.tls)?),
        None => None,
    };
    info!(address = %listener.local_addr()?, "serving admission reviews");
    process.set_ready();

    let routes = Router::new()
        .route(customizations::PATH, customizations::endpoint(options.hub_kubeconfig.as_deref()).await?)
        .route(DEFAULT_PATH, endpoint("default", review::default))
        .route(VALIDATE_PATH, endpoint("validate", review::validate))
        .layer(DefaultBodyLimit::max(MAX_REVIEW_BYTES))
        .merge(aggregated.as_ref().map(|aggregated| aggregated.routes.clone()).unwrap_or_default())
        .into_make_service_with_connect_info::<Peer>();
    let shutdown = process.shutdown();
    let serving = axum::serve(listener, routes).with_graceful_shutdown(shutdown.clone().cancelled_owned());
    let overdue = async {
        shutdown.cancelled().await;
        tokio::time::sleep(REVIEW_TIMEOUT).await;
    };
    tokio::select! {
        served = serving => served?,
        () = overdue => info!("closing the connections that are still in use"),
    }
    if let Some(aggregated) = aggregated {
        aggregated.stop().await;
    }
    Ok(())
}

fn endpoint(step: &'static str, decide: fn(Kind, Request) -> AdmissionResponse) -> MethodRouter {
    post(move |Json(review): Json<AdmissionReview<DynamicObject>>| async move {
        Json(answer(step, decide, review).into_review())
    })
}

pub fn answer(
    step: &str,
    decide: impl FnOnce(Kind, Request) -> AdmissionResponse,
    review: AdmissionReview<DynamicObject>,
) -> AdmissionResponse {
    let started = Instant::now();
    let request: Request = match review.try_into() {
        Ok(request) => request,
        Err(error) => return AdmissionResponse::invalid(error),
    };
    let Some(kind) = Kind::of(&request.kind) else {
        let problem = format!("this version of Pennant has no rules for {}; finish its upgrade", request.kind.kind);
        return AdmissionResponse::from(&request).deny(problem);
    };
    let response = decide(kind, request);
    let result = if response.allowed { "allowed" } else { "refused" };
    REVIEWS.with_label_values(&[step, &kind.resource().kind, result]).observe(started.elapsed().as_secs_f64());
    response
}
