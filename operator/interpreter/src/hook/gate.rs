//! Keeps a slow or endless hook from costing anyone else.
//!
//! Callers are jobs of a queue that runs 16 at a time, so only a few may wait for one hook. And a hook that overruns is
//! given a rest, or a thousand objects would each spend its whole limit, again and again.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pennant_runtime::object::ObjectId;
use tokio::sync::Semaphore;

use super::{Cause, Failure};

const AT_ONCE: usize = 4;
/// How long a job waits for its turn. A hook that takes longer is slow, and then no job waits at all.
const PATIENCE: Duration = Duration::from_millis(250);
const REST: Duration = Duration::from_secs(10);
/// After overruns on this many new objects in a row, the fault is taken to be the hook's and not theirs.
const STREAK: usize = 3;

pub struct Gate {
    turns: Semaphore,
    record: Mutex<Record>,
}

impl Default for Gate {
    fn default() -> Self {
        Self { turns: Semaphore::new(AT_ONCE), record: Mutex::default() }
    }
}

impl Gate {
    pub async fn pass<T>(&self, id: &ObjectId, call: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        let patience = if self.record.lock().slow { Duration::ZERO } else { PATIENCE };
        let Ok(_turn) = tokio::time::timeout(patience, self.turns.acquire()).await else {
            self.record.lock().slow = true;
            return Err(Failure::new(Cause::Busy, ""));
        };
        let started = Instant::now();
        self.record.lock().admit(id, started)?;
        let result = call.await;
        let mut record = self.record.lock();
        record.slow = started.elapsed() > PATIENCE;
        match result {
            Err(overrun) if overrun.cause == Cause::Overrun => Err(record.blame(id, overrun, Instant::now())),
            result => {
                record.clear(id, Instant::now());
                result
            }
        }
    }
}

/// Pure: the time is passed in.
#[derive(Default)]
struct Record {
    slow: bool,
    /// The objects whose last call overran.
    culprits: HashSet<ObjectId>,
    streak: usize,
    /// Until when suspects are not tried, and the failure that they get meanwhile.
    rest: Option<(Instant, Failure)>,
}

impl Record {
    /// Lets one suspect through for each rest.
    fn admit(&mut self, id: &ObjectId, now: Instant) -> Result<(), Failure> {
        let suspect = self.streak >= STREAK || self.culprits.contains(id);
        match self.rest.as_mut().filter(|_| suspect) {
            Some((until, failure)) if now < *until => return Err(failure.clone()),
            Some((until, _)) => *until = now + REST,
            None => {}
        }
        Ok(())
    }

    /// Returns the failure to show. It stays the first, since each other line number would rewrite every condition.
    fn blame(&mut self, id: &ObjectId, overrun: Failure, now: Instant) -> Failure {
        self.streak += usize::from(self.culprits.insert(id.clone()));
        let failure = self.rest.take().map_or(overrun, |(_, first)| first);
        self.rest.insert((now + REST, failure)).1.clone()
    }

    fn clear(&mut self, id: &ObjectId, now: Instant) {
        let was_suspect = self.culprits.remove(id) || self.streak >= STREAK;
        self.streak = 0;
        self.rest.take_if(|_| self.culprits.is_empty());
        self.rest.iter_mut().filter(|_| was_suspect).for_each(|(until, _)| *until = now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(name: &str) -> ObjectId {
        ObjectId::new("v1", "ConfigMap", "shop", name)
    }

    #[test]
    fn overruns_rest_the_objects_at_fault_and_only_a_streak_rests_all() {
        let (mut record, start) = (Record::default(), Instant::now());
        // (second, object, whether it is let through, whether it then overruns)
        for step @ (second, name, admitted, overruns) in [
            (0, "bad", true, true),
            (1, "bad", false, true),
            (1, "good", true, false),
            (2, "bad", false, true),
            (10, "bad", true, true),
            (20, "bad", true, true),
            (30, "bad", true, true),
            (31, "good", true, false),
            (32, "a", true, true),
            (33, "b", true, true),
            (34, "c", true, true),
            (35, "good", false, false),
            (44, "d", true, true),
            (45, "e", false, true),
            (54, "good", true, false),
            (54, "a", true, false),
            (54, "b", true, false),
        ] {
            let now = start + Duration::from_secs(second);
            assert_eq!(record.admit(&id(name), now).is_ok(), admitted, "{step:?}");
            match (admitted, overruns) {
                (true, true) => {
                    assert_eq!(record.blame(&id(name), Failure::new(Cause::Overrun, second), now).problem, "0");
                }
                (true, false) => record.clear(&id(name), now),
                (false, _) => {}
            }
        }
    }

    #[tokio::test]
    async fn a_hook_that_hangs_holds_only_a_few_callers() {
        let (gate, id) = (Gate::default(), id("a"));
        let callers = (0..100).map(|_| gate.pass(&id, std::future::pending::<Result<(), _>>()));
        let mut callers: futures::stream::FuturesUnordered<_> = callers.collect();
        for _ in AT_ONCE..100 {
            assert_eq!(futures::StreamExt::next(&mut callers).await.unwrap().unwrap_err().cause, Cause::Busy);
        }
        drop(callers);
        assert_eq!(gate.pass(&id, async { Ok(()) }).await, Ok(()));
        assert!(!gate.record.lock().slow);
    }
}
