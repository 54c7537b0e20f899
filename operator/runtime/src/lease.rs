//! Leader election, and work that replicas share out. A process has its authority from one lease at most.

mod roster;
mod sharing;

use std::ops::Range;
use std::sync::LazyLock;
use std::time::Duration;

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::api::{ObjectMeta, PostParams};
use kube::{Api, Client};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::{Process, metrics};
pub use sharing::share;

/// A standby takes a lease that it has seen unchanged for this long.
const DURATION: Duration = Duration::from_secs(15);
/// A leader writes for this long after a renewal. The rest of [`DURATION`] lets its last requests land.
const AUTHORITY: Duration = Duration::from_secs(10);
const RENEW_EVERY: Duration = Duration::from_secs(3);
const POLL_EVERY: Duration = Duration::from_secs(1);

/// The unbroken span in which this process may write. `None` in one that never stood for election.
static AUTHORITY_SPAN: LazyLock<watch::Sender<Option<Range<Instant>>>> = LazyLock::new(watch::Sender::default);

fn is_current(span: &Option<Range<Instant>>) -> bool {
    span.as_ref().is_none_or(|span| Instant::now() < span.end)
}

/// Waits until this process may write, and tells since when it has without a break.
///
/// Awaited before each write, since a paused process can wake any task ahead of the one that renews.
pub async fn authority() -> Option<Instant> {
    AUTHORITY_SPAN.subscribe().wait_for(is_current).await.ok()?.as_ref().map(|span| span.start)
}

/// Returns once this process may no longer write.
pub(crate) async fn lapse() {
    loop {
        let span = AUTHORITY_SPAN.borrow().clone();
        match span {
            None => std::future::pending().await,
            Some(span) if Instant::now() < span.end => sleep_until(span.end).await,
            Some(_) => return,
        }
    }
}

fn allow_writes_until(end: Instant) {
    AUTHORITY_SPAN.send_modify(|span| {
        let start = span.as_ref().filter(|_| is_current(span)).map_or_else(Instant::now, |span| span.start);
        *span = Some(start..end);
    });
    metrics::LEADER.with_label_values::<&str>(&[]).set((Instant::now() < end).into());
}

/// Runs `work` whenever this process holds the lease, until it ends or the process is told to stop.
///
/// While the lease cannot be renewed, writes wait and the rest goes on, so an outage or a busy spell costs no caches.
/// The future is dropped once another holder has the lease, so it must own its tasks.
/// The process is marked ready once the lease can be read, whoever holds it.
pub async fn lead<F>(
    client: Client,
    namespace: &str,
    name: &str,
    process: &Process,
    mut work: impl FnMut() -> F,
) -> anyhow::Result<()>
where
    F: Future<Output = anyhow::Result<()>>,
{
    let candidate = Candidate { leases: Api::namespaced(client, namespace), name, process };
    let shutdown = process.shutdown();
    loop {
        allow_writes_until(Instant::now());
        let Some(won) = shutdown.run_until_cancelled(candidate.win()).await else { return Ok(()) };
        tracing::info!(lease = name, "leading");
        allow_writes_until(won + AUTHORITY);
        let ended = tokio::select! {
            biased;
            () = shutdown.cancelled() => Ok(()),
            () = candidate.keep(won) => {
                tracing::warn!(lease = name, "lost the lease; standing by");
                continue;
            }
            ended = work() => ended,
        };
        allow_writes_until(Instant::now());
        if !matches!(timeout(RENEW_EVERY, candidate.release()).await, Ok(Ok(()))) {
            tracing::warn!(lease = name, "cannot release the lease; it will expire");
        }
        return ended;
    }
}

/// Writes a lease in `holder`'s name, over `current` if there is one.
pub async fn hold(
    leases: &Api<Lease>,
    metadata: ObjectMeta,
    current: Option<Lease>,
    holder: &str,
    duration: Duration,
) -> kube::Result<Lease> {
    let exists = current.is_some();
    let name = metadata.name.clone().unwrap_or_default();
    let mut lease = current.unwrap_or(Lease { metadata, spec: None });
    let now = Some(MicroTime(jiff::Timestamp::now()));
    let spec = lease.spec.get_or_insert_default();
    if spec.holder_identity.as_deref() != Some(holder) {
        spec.holder_identity = Some(holder.to_owned());
        spec.acquire_time = now.clone();
        spec.lease_transitions = Some(spec.lease_transitions.map_or(0, |count| count.saturating_add(1)));
    }
    spec.renew_time = now;
    spec.lease_duration_seconds = duration.as_secs().try_into().ok();
    let params = PostParams::default();
    if exists { leases.replace(&name, &params, &lease).await } else { leases.create(&params, &lease).await }
}

struct Candidate<'a> {
    leases: Api<Lease>,
    name: &'a str,
    process: &'a Process,
}

impl Candidate<'_> {
    /// Returns when the write that won the lease began.
    async fn win(&self) -> Instant {
        // Expiry is timed here and not from the lease's own stamps, so that clocks need not agree.
        let mut unchanged: (Option<LeaseSpec>, Instant) = (None, Instant::now());
        let mut last_error = String::new();
        loop {
            let began = Instant::now();
            let attempt = async {
                let current = self.leases.get_opt(self.name).await?;
                let spec = current.as_ref().and_then(|lease| lease.spec.clone());
                if current.is_some() {
                    self.process.set_ready();
                    if spec != unchanged.0 {
                        unchanged = (spec, Instant::now());
                    }
                }
                // A lease deleted by hand still counts, since its holder has not noticed yet.
                let holder = unchanged.0.as_ref().and_then(|spec| spec.holder_identity.as_deref());
                let free = holder.is_none_or(|holder| holder.is_empty() || holder == self.process.identity());
                if free || unchanged.1.elapsed() >= DURATION {
                    self.write(current).await?;
                    self.process.set_ready();
                    return Ok(true);
                }
                kube::Result::Ok(false)
            };
            let error = match timeout(AUTHORITY, attempt).await {
                Ok(Ok(true)) => return began,
                Ok(Ok(false)) => String::new(),
                Ok(Err(kube::Error::Api(status))) if status.code == 409 => String::new(),
                Ok(Err(error)) => crate::server::describe(&error),
                Err(_) => "no answer".to_owned(),
            };
            if !error.is_empty() && error != last_error {
                tracing::warn!(lease = self.name, error, "cannot reach the lease; retrying");
            }
            last_error = error;
            sleep(POLL_EVERY).await;
        }
    }

    /// Returns once the lease is no longer this process's.
    async fn keep(&self, mut renewed: Instant) {
        let mut failing = false;
        loop {
            sleep_until(if failing { Instant::now() + POLL_EVERY } else { renewed + RENEW_EVERY }).await;
            let began = Instant::now();
            let attempt = async {
                let current = self.leases.get_opt(self.name).await?;
                // After a lapse, only an unchanged holder proves that nobody else has led meanwhile.
                if !current.as_ref().map_or(began < renewed + AUTHORITY, |lease| self.holds(lease)) {
                    return Ok(false);
                }
                self.write(current).await.map(|_| true)
            };
            let error = match timeout(AUTHORITY, attempt).await {
                Ok(Ok(false)) => return,
                Ok(Ok(true)) => None,
                Ok(Err(error)) => Some(crate::server::describe(&error)),
                Err(_) => Some("no answer".to_owned()),
            };
            match &error {
                None => renewed = began,
                Some(error) if !failing => tracing::warn!(lease = self.name, error, "cannot renew; writes will wait"),
                Some(_) => {}
            }
            failing = error.is_some();
            allow_writes_until(renewed + AUTHORITY);
        }
    }

    async fn release(&self) -> kube::Result<()> {
        if let Some(mut lease) = self.leases.get_opt(self.name).await?.filter(|lease| self.holds(lease)) {
            lease.spec.get_or_insert_default().holder_identity = None;
            self.leases.replace(self.name, &PostParams::default(), &lease).await?;
        }
        Ok(())
    }

    fn holds(&self, lease: &Lease) -> bool {
        lease.spec.as_ref().and_then(|spec| spec.holder_identity.as_deref()) == Some(self.process.identity())
    }

    async fn write(&self, current: Option<Lease>) -> kube::Result<Lease> {
        let metadata = ObjectMeta { name: Some(self.name.to_owned()), ..ObjectMeta::default() };
        hold(&self.leases, metadata, current, self.process.identity(), DURATION).await
    }
}
