//! Waiting on conditions.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::server::is_refusal;

const POLL: Duration = Duration::from_millis(200);

/// An error that waiting cannot cure, so [`eventually`] gives up at once.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Final(pub String);

/// Repeats `attempt` until it succeeds. A refusal by an API server, like a [`Final`], ends the wait.
pub async fn eventually<T, F>(seconds: u64, mut attempt: impl FnMut() -> F) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    let deadline = Instant::now() + Duration::from_secs(seconds);
    loop {
        match attempt().await {
            Err(error) if !is_refusal(&error) && !error.is::<Final>() => {
                if Instant::now() > deadline {
                    return Err(error).context(format!("after {seconds} s"));
                }
            }
            outcome => return outcome,
        }
        tokio::time::sleep(POLL).await;
    }
}

/// Repeats `attempt` for `seconds`, and fails as soon as it does.
pub async fn throughout<F>(seconds: u64, mut attempt: impl FnMut() -> F) -> Result<()>
where
    F: Future<Output = Result<()>>,
{
    let deadline = Instant::now() + Duration::from_secs(seconds);
    loop {
        attempt().await?;
        if Instant::now() > deadline {
            return Ok(());
        }
        tokio::time::sleep(POLL).await;
    }
}
