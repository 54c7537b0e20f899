//! Replicas share out items through one Lease. Each renews its own seat, so the traffic does not grow with the items.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::Lease;
use kube::{Api, Client};
use pennant_crds::keys;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::roster::{Items, Roster, Vigil};
use super::{AUTHORITY, DURATION, POLL_EVERY, RENEW_EVERY, allow_writes_until, hold};
use crate::Process;
use crate::queue::backoff;
use crate::server::describe;

/// An item stays in its seat this long after its task has stopped, so that the last requests land first.
const DRAIN: Duration = Duration::from_secs(1);

/// Runs `serve` for this process's part of `items`, until the process is told to stop. No two replicas serve one item.
///
/// As under [`super::lead`], writes wait while the lease cannot be renewed, and a future must own its tasks. A process
/// that calls `lead` on the same lease and those that call this exclude each other.
pub async fn share<F>(
    client: Client,
    namespace: &str,
    name: &str,
    process: &Process,
    mut items: watch::Receiver<Items>,
    serve: impl Fn(String) -> F,
) where
    F: Future<Output = ()> + Send + 'static,
{
    let mut replica = Replica {
        leases: Api::namespaced(client, namespace),
        name,
        process,
        vigil: Vigil::default(),
        lease_existed: false,
        renewed: None,
        tasks: HashMap::new(),
        drained: Instant::now(),
    };
    let rounds = async {
        let mut last_error = String::new();
        loop {
            allow_writes_until(replica.renewed.map_or_else(Instant::now, |renewed| renewed + AUTHORITY));
            let wanted = items.borrow_and_update().clone();
            let (next, error) = match timeout(AUTHORITY, replica.round(&wanted, &serve)).await {
                Ok(Ok(next)) => (next, String::new()),
                Ok(Err(error)) if is_conflict(&error) => (Instant::now() + backoff(1, POLL_EVERY), String::new()),
                Ok(Err(error)) => (Instant::now() + POLL_EVERY, describe(&error)),
                Err(_) => (Instant::now(), "no answer".to_owned()),
            };
            if !error.is_empty() && error != last_error {
                tracing::warn!(lease = name, error, "cannot renew; writes will wait");
            }
            last_error = error;
            tokio::select! {
                () = sleep_until(next) => {}
                Ok(()) = items.changed() => {}
            }
        }
    };
    process.shutdown().run_until_cancelled(rounds).await;
    allow_writes_until(Instant::now());
    replica.stop_unless(|_| false).await;
    sleep_until(replica.drained).await;
    if !matches!(timeout(RENEW_EVERY, replica.leave()).await, Ok(Ok(()))) {
        tracing::warn!(lease = name, "cannot give up the seat; it will expire");
    }
}

fn is_conflict(error: &kube::Error) -> bool {
    matches!(error, kube::Error::Api(status) if status.code == 409)
}

struct Replica<'a> {
    leases: Api<Lease>,
    name: &'a str,
    process: &'a Process,
    vigil: Vigil,
    lease_existed: bool,
    /// When the round began that last wrote this process's seat.
    renewed: Option<Instant>,
    tasks: HashMap<String, AbortOnDropHandle<()>>,
    /// When the requests of the last task that was stopped have landed.
    drained: Instant,
}

impl Replica<'_> {
    /// Returns when the next round is due.
    async fn round<F>(&mut self, items: &Items, serve: &impl Fn(String) -> F) -> kube::Result<Instant>
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let (me, began) = (self.process.identity(), Instant::now());
        let current = self.leases.get_opt(self.name).await?;
        self.process.set_ready();
        let absent = if self.lease_existed { Roster::lost } else { Roster::default };
        let mut roster = current.as_ref().map_or_else(absent, Roster::read);
        self.lease_existed |= current.is_some();
        self.vigil.evict(&mut roster, me, Instant::now());

        let (held, share) = (roster.held_by(me).cloned(), roster.share(me, items));
        // Before the renewal, which would let through the writes that have waited for it.
        self.stop_unless(|item| [&held, &share].iter().all(|it| it.as_ref().is_some_and(|it| it.contains(item)))).await;
        let Some(share) = share else {
            self.renewed = None;
            return Ok(began + POLL_EVERY);
        };
        let draining = Instant::now() < self.drained;
        let seat: Items = share.iter().chain(held.iter().flatten().filter(|_| draining)).cloned().collect();
        let is_fresh = |renewed: &Instant| began < *renewed + RENEW_EVERY && held.as_ref() == Some(&seat);
        let renewed = match self.renewed.filter(is_fresh) {
            Some(renewed) => renewed,
            None => {
                roster.seat(me, seat, Timestamp::now());
                self.write(current, &roster).await?;
                allow_writes_until(began + AUTHORITY);
                *self.renewed.insert(began)
            }
        };
        for item in share {
            self.tasks.entry(item.clone()).or_insert_with(|| AbortOnDropHandle::new(tokio::spawn(serve(item))));
        }
        let due = renewed + RENEW_EVERY;
        Ok(if draining || roster.has_others(me) { due.min(Instant::now() + POLL_EVERY) } else { due })
    }

    /// Returns once the stopped futures are dropped, and the tasks that they own with them.
    async fn stop_unless(&mut self, keep: impl Fn(&String) -> bool) {
        let stopped = Vec::from_iter(self.tasks.extract_if(|item, _| !keep(item)));
        stopped.iter().for_each(|(_, task)| task.abort());
        for (item, task) in stopped {
            task.await.ok();
            tracing::info!(lease = self.name, item, "no longer serving");
            self.drained = Instant::now() + DRAIN;
        }
    }

    async fn leave(&self) -> kube::Result<()> {
        let me = self.process.identity();
        loop {
            let current = self.leases.get_opt(self.name).await?;
            let seated = current.as_ref().map(Roster::read).filter(|roster| roster.held_by(me).is_some());
            let Some(mut roster) = seated else { return Ok(()) };
            roster.unseat(me);
            match self.write(current, &roster).await {
                Err(error) if is_conflict(&error) => {}
                written => return written,
            }
        }
    }

    async fn write(&self, current: Option<Lease>, roster: &Roster) -> kube::Result<()> {
        let mut metadata = current.as_ref().map(|lease| lease.metadata.clone()).unwrap_or_default();
        metadata.name = Some(self.name.to_owned());
        metadata.annotations.get_or_insert_default().insert(keys::ROSTER.to_owned(), roster.record());
        let current = current.map(|lease| Lease { metadata: metadata.clone(), ..lease });
        hold(&self.leases, metadata, current, &roster.holder(), DURATION).await.map(drop)
    }
}
