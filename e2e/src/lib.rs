//! The local fleet, the conformance runner and the benchmark.
//!
//! All of it treats Pennant as a black box: it runs the `pennant` binary and talks to real API servers.

pub mod admission;
pub mod bench;
pub mod conformance;
pub mod fleet;
pub mod footprint;
pub mod pods;
pub mod server;
pub mod simulator;
pub mod wait;
pub mod writes;

use std::path::{Path, PathBuf};

use tokio::signal::unix::{SignalKind, signal};

/// A path in the checkout that this was built from.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// The folder that `make tools` fills.
pub fn tools() -> PathBuf {
    std::env::var_os("PENNANT_TOOLS").map_or_else(|| repository(".tools"), PathBuf::from)
}

/// Completes at Ctrl-C, SIGTERM or a closed terminal. Once polled, those no longer end the process by themselves.
pub async fn interrupted() -> anyhow::Error {
    let listen = |kind| signal(kind).expect("these signals can be handled");
    let [mut interrupt, mut terminate, mut hangup] =
        [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].map(listen);
    tokio::select! {
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
        _ = hangup.recv() => {}
    }
    anyhow::anyhow!("interrupted")
}
