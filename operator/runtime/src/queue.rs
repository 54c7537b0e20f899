//! A work queue in which delivery goes first.
//!
//! Each key has two jobs: a delivery, which changes what runs somewhere, and a report, which only describes it. Never
//! do two jobs of one key run at once, and asking for a job that is already waiting adds nothing.

mod agenda;
mod scout;

use std::fmt::Display;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use prometheus::IntGauge;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::Instant;

use crate::metrics;
use agenda::Agenda;
pub use agenda::{Job, Urgency};
use scout::{Scout, Sighting};

const FIRST_RETRY: Duration = Duration::from_millis(50);
const LONGEST_RETRY: Duration = Duration::from_secs(120);
/// How long a delivery waits for a report that is ready to give way.
const PATIENCE: Duration = Duration::from_secs(2);

/// The pause after `failures` earlier failures: doubling from 50 ms, less up to a quarter at random.
pub fn backoff(failures: u32, longest: Duration) -> Duration {
    FIRST_RETRY.saturating_mul(2_u32.saturating_pow(failures)).min(longest).mul_f64(rand::random_range(0.75..=1.0))
}

/// What a queue's jobs do. A job that fails is retried with back-off.
pub trait Reconciler<K>: Send + Sync + 'static {
    fn deliver(self: Arc<Self>, key: &K) -> impl Future<Output = anyhow::Result<()>> + Send;

    fn report(self: Arc<Self>, _key: &K) -> impl Future<Output = anyhow::Result<()>> + Send {
        async { Ok(()) }
    }
}

pub struct Queue<K> {
    /// Names the queue in logs.
    owner: String,
    /// The `controller` label of the delivery's metrics, then of the report's.
    labels: [String; 2],
    depths: [IntGauge; 2],
    /// With the depths last published, as queues can share a label.
    agenda: Mutex<(Agenda<K>, [usize; 2])>,
    scout: Mutex<Scout<(K, Job)>>,
    changed: Notify,
}

impl<K: Clone + Display + Hash + Ord + Send + Sync + 'static> Queue<K> {
    /// `width` is the number of deliveries that run at once.
    pub fn new(controller: &str, owner: &str, width: usize) -> Self {
        let labels = [controller.to_owned(), format!("{controller}-status")];
        Self {
            owner: owner.to_owned(),
            depths: labels.each_ref().map(|label| metrics::QUEUE_DEPTH.with_label_values(&[label])),
            labels,
            agenda: Mutex::new((Agenda::new(width), [0; 2])),
            scout: Mutex::default(),
            changed: Notify::new(),
        }
    }

    pub fn deliver(&self, key: &K, urgency: Urgency) {
        self.edit(|agenda| agenda.add(key, Job::Deliver, urgency, Instant::now()));
    }

    pub fn report(&self, key: &K) {
        self.edit(|agenda| agenda.add(key, Job::Report, Urgency::Resync, Instant::now()));
    }

    /// Asks for a job later. Of several such requests, the earliest counts.
    pub fn schedule(&self, key: &K, job: Job, at: Instant) {
        self.edit(|agenda| agenda.schedule(key, job, at));
    }

    /// Ends every back-off, when the likely cause of the failures has passed.
    pub fn retry_now(&self) {
        self.edit(|agenda| agenda.retry_now(Instant::now()));
    }

    /// Whether a job of this key is under way, and may have read what has just changed.
    pub fn is_running(&self, key: &K) -> bool {
        self.agenda.lock().0.is_running(key)
    }

    /// For a report that should give way: returns once it has run for a while, and its key's delivery is waiting.
    pub async fn until_in_the_way(&self, key: &K) {
        loop {
            tokio::time::sleep(PATIENCE).await;
            if self.agenda.lock().0.is_waiting(key, Job::Deliver) {
                return;
            }
        }
    }

    /// Takes the deliveries that are due, in their order, for a caller that does not [`run`](Self::run) the queue.
    pub fn drain(&self) -> Vec<K> {
        let (agenda, now) = (&mut self.agenda.lock().0, Instant::now());
        let next = || agenda.next(now).inspect(|(key, job, _)| _ = agenda.finish(key, *job, true, now));
        std::iter::from_fn(next).filter(|(_, job, _)| *job == Job::Deliver).map(|(key, ..)| key).collect()
    }

    fn edit(&self, change: impl FnOnce(&mut Agenda<K>)) {
        change(&mut self.agenda.lock().0);
        self.changed.notify_one();
    }

    /// Runs jobs for ever. Dropping the future aborts those under way.
    pub async fn run<R: Reconciler<K>>(&self, reconciler: Arc<R>) {
        let mut running = JoinSet::new();
        loop {
            let wake = self.start_due(&mut running, &reconciler);
            tokio::select! {
                () = self.changed.notified() => {}
                () = tokio::time::sleep_until(wake.unwrap_or_else(Instant::now)), if wake.is_some() => {}
                Some(ended) = running.join_next() => {
                    self.finish(ended.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic())));
                }
            }
        }
    }

    fn start_due<R: Reconciler<K>>(&self, running: &mut JoinSet<Ended<K>>, reconciler: &Arc<R>) -> Option<Instant> {
        let began = Instant::now();
        let (agenda, published) = &mut *self.agenda.lock();
        while let Some((key, job, since)) = agenda.next(began) {
            let waited = began.saturating_duration_since(since);
            metrics::QUEUE_SECONDS.with_label_values(&[&self.labels[job as usize]]).observe(waited.as_secs_f64());
            let reconciler = reconciler.clone();
            running.spawn(async move {
                let result = match job {
                    Job::Deliver => reconciler.deliver(&key).await,
                    Job::Report => reconciler.report(&key).await,
                };
                Ended { key, job, began, result }
            });
        }
        for ((gauge, published), depth) in self.depths.iter().zip(published).zip(agenda.depths()) {
            gauge.add(depth as i64 - std::mem::replace(published, depth) as i64);
        }
        agenda.next_wake(began)
    }

    fn finish(&self, Ended { key, job, began, result }: Ended<K>) {
        let (now, controller) = (Instant::now(), &self.labels[job as usize]);
        metrics::observe_reconcile(controller, now - began, result.is_ok());
        let agenda = &mut self.agenda.lock().0;
        let failures = agenda.finish(&key, job, result.is_ok(), now);
        let sighting = self.scout.lock().observe((key.clone(), job), result.as_ref().err(), failures);
        if sighting == Sighting::Back {
            agenda.retry_now(now);
        }
        if let Err(error) = result {
            let (server, error) = (&self.owner, format!("{error:#}"));
            // The first failures are mostly a watch that is a moment behind.
            if failures >= 4 && failures.is_power_of_two() {
                tracing::warn!(controller, server, object = %key, failures, error, "failed; retrying");
            } else {
                tracing::debug!(controller, server, object = %key, failures, error, "failed; retrying");
            }
            let longest = if sighting == Sighting::Away { scout::LONGEST_PAUSE } else { LONGEST_RETRY };
            agenda.schedule(&key, job, now + backoff(failures - 1, longest));
        }
    }
}

impl<K> Drop for Queue<K> {
    fn drop(&mut self) {
        for (gauge, published) in self.depths.iter().zip(self.agenda.get_mut().1) {
            gauge.sub(published as i64);
        }
    }
}

struct Ended<K> {
    key: K,
    job: Job,
    began: Instant,
    result: anyhow::Result<()>,
}
