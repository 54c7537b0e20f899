//! Which job runs next. Pure: the time is passed in.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::hash::Hash;
use std::time::Duration;

use tokio::time::Instant;

/// This many deliveries within [`BURST_WINDOW`] are a burst, even if none waits here: the backlog is then upstream.
const BURST: usize = 8;
const BURST_WINDOW: Duration = Duration::from_millis(500);
/// During a burst one report runs at a time, and one more for each such period that the oldest has waited.
const AGEING: Duration = Duration::from_secs(15);
/// One delivery in this many is the one that has waited longest among the heads of the lanes.
const FAIR_TURN: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Job {
    Deliver,
    Report,
}

/// How soon a delivery is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    /// Someone changed this one object, and may be waiting.
    Edit,
    /// A new object, or one of the many that a change touches. The higher priority goes first.
    Bulk { priority: i32 },
    /// A check that will likely find nothing to do, or a retry.
    Resync,
}

impl Urgency {
    pub const BULK: Self = Self::Bulk { priority: 0 };
}

const LANES: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    lane: u8,
    priority: Reverse<i32>,
    arrival: u64,
}

#[derive(Default)]
struct Slot {
    waiting: Option<(Place, Instant)>,
    timer: Option<Instant>,
    failures: u32,
}

#[derive(Default)]
struct Entry {
    slots: [Slot; 2],
    running: bool,
}

pub struct Agenda<K> {
    width: usize,
    entries: HashMap<K, Entry>,
    /// By job, the waiting keys that have no job running.
    due: [BTreeMap<Place, K>; 2],
    timers: BTreeSet<(Instant, Job, K)>,
    running: [usize; 2],
    arrivals: u64,
    turns: u64,
    /// When the last [`BURST`] deliveries ended.
    delivered: VecDeque<Instant>,
}

impl<K: Clone + Hash + Ord> Agenda<K> {
    pub fn new(width: usize) -> Self {
        Self {
            width,
            entries: HashMap::new(),
            due: Default::default(),
            timers: BTreeSet::new(),
            running: [0; 2],
            arrivals: 0,
            turns: 0,
            delivered: VecDeque::new(),
        }
    }

    pub fn add(&mut self, key: &K, job: Job, urgency: Urgency, now: Instant) {
        let (lane, priority) = match urgency {
            Urgency::Edit => (0, Reverse(0)),
            Urgency::Bulk { priority } => (1, Reverse(priority)),
            Urgency::Resync => (2, Reverse(0)),
        };
        self.arrivals += 1;
        let place = Place { lane, priority, arrival: self.arrivals };
        let (entry, due) = (self.entries.entry(key.clone()).or_default(), &mut self.due[job as usize]);
        let slot = &mut entry.slots[job as usize];
        let since = match slot.waiting {
            Some((earlier, _)) if earlier < place => return,
            Some((earlier, since)) => {
                due.remove(&earlier);
                since
            }
            None => now,
        };
        slot.waiting = Some((place, since));
        if !entry.running {
            due.insert(place, key.clone());
        }
    }

    pub fn schedule(&mut self, key: &K, job: Job, at: Instant) {
        let slot = &mut self.entries.entry(key.clone()).or_default().slots[job as usize];
        if slot.timer.is_none_or(|timer| at < timer) {
            if let Some(later) = slot.timer.replace(at) {
                self.timers.remove(&(later, job, key.clone()));
            }
            self.timers.insert((at, job, key.clone()));
        }
    }

    pub fn retry_now(&mut self, now: Instant) {
        let failed = |(_, job, key): &&(Instant, Job, K)| self.entries[key].slots[*job as usize].failures > 0;
        for (_, job, key) in self.timers.iter().filter(failed).cloned().collect::<Vec<_>>() {
            self.schedule(&key, job, now);
        }
    }

    /// Starts a job if one is due and there is room. Returns it, with the time since when it has waited.
    pub fn next(&mut self, now: Instant) -> Option<(K, Job, Instant)> {
        while self.timers.first().is_some_and(|(at, ..)| *at <= now) {
            let (_, job, key) = self.timers.pop_first()?;
            self.entries.get_mut(&key)?.slots[job as usize].timer = None;
            self.add(&key, job, Urgency::Resync, now);
        }
        let (job, place) = match self.next_delivery() {
            Some(place) => (Job::Deliver, place),
            None => (Job::Report, self.next_report(now)?),
        };
        let key = self.due[job as usize].remove(&place)?;
        let entry = self.entries.get_mut(&key)?;
        entry.running = true;
        let slot = &mut entry.slots[job as usize];
        let (_, since) = slot.waiting.take()?;
        // The job asks for a new timer if it still wants one.
        if let Some(at) = slot.timer.take() {
            self.timers.remove(&(at, job, key.clone()));
        }
        for (due, slot) in self.due.iter_mut().zip(&entry.slots) {
            slot.waiting.and_then(|(place, _)| due.remove(&place));
        }
        self.running[job as usize] += 1;
        Some((key, job, since))
    }

    fn next_delivery(&mut self) -> Option<Place> {
        let due = &self.due[Job::Deliver as usize];
        let first = *due.keys().next().filter(|_| self.running[Job::Deliver as usize] < self.width)?;
        self.turns += 1;
        if !self.turns.is_multiple_of(FAIR_TURN) {
            return Some(first);
        }
        let head = |lane| due.range(Place { lane, priority: Reverse(i32::MAX), arrival: 0 }..).next();
        (0..LANES).filter_map(head).map(|(place, _)| *place).min_by_key(|place| place.arrival)
    }

    fn next_report(&self, now: Instant) -> Option<Place> {
        let (place, key) = self.due[Job::Report as usize].first_key_value()?;
        let (_, since) = self.entries.get(key)?.slots[Job::Report as usize].waiting?;
        let busy = !self.due[Job::Deliver as usize].is_empty() || self.burst_end().is_some_and(|end| now < end);
        let aged = 1 + now.saturating_duration_since(since).div_duration_f32(AGEING) as usize;
        let room = if busy { aged.min(self.width) } else { self.width };
        (self.running[Job::Report as usize] < room).then_some(*place)
    }

    fn burst_end(&self) -> Option<Instant> {
        self.delivered.front().filter(|_| self.delivered.len() == BURST).map(|first| *first + BURST_WINDOW)
    }

    /// Returns how many times in a row the job has now failed.
    pub fn finish(&mut self, key: &K, job: Job, succeeded: bool, now: Instant) -> u32 {
        self.running[job as usize] -= 1;
        if job == Job::Deliver && succeeded {
            if self.delivered.len() == BURST {
                self.delivered.pop_front();
            }
            self.delivered.push_back(now);
        }
        let Some(entry) = self.entries.get_mut(key) else { return 0 };
        entry.running = false;
        let slot = &mut entry.slots[job as usize];
        slot.failures = if succeeded { 0 } else { slot.failures.saturating_add(1) };
        let failures = slot.failures;
        for (due, slot) in self.due.iter_mut().zip(&entry.slots) {
            due.extend(slot.waiting.map(|(place, _)| (place, key.clone())));
        }
        if entry.slots.iter().all(|slot| slot.waiting.is_none() && slot.timer.is_none() && slot.failures == 0) {
            self.entries.remove(key);
        }
        failures
    }

    /// When [`Self::next`] could give more than it does now, if nothing else happens.
    pub fn next_wake(&self, now: Instant) -> Option<Instant> {
        let widens = self.burst_end().filter(|end| *end > now && !self.due[Job::Report as usize].is_empty());
        self.timers.first().map(|(at, ..)| *at).into_iter().chain(widens).min()
    }

    pub fn is_running(&self, key: &K) -> bool {
        self.entries.get(key).is_some_and(|entry| entry.running)
    }

    pub fn is_waiting(&self, key: &K, job: Job) -> bool {
        self.entries.get(key).is_some_and(|entry| entry.slots[job as usize].waiting.is_some())
    }

    pub fn depths(&self) -> [usize; 2] {
        self.due.each_ref().map(BTreeMap::len)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn drain(agenda: &mut Agenda<u32>, now: Instant) -> Vec<u32> {
        std::iter::from_fn(|| {
            let (key, job, _) = agenda.next(now)?;
            agenda.finish(&key, job, true, now);
            Some(key)
        })
        .collect()
    }

    #[test]
    fn edits_go_first_then_priorities_then_resyncs_then_reports() {
        let (mut agenda, now) = (Agenda::new(1), Instant::now());
        agenda.add(&1, Job::Report, Urgency::Resync, now);
        for (key, urgency) in [
            (2, Urgency::Resync),
            (3, Urgency::BULK),
            (4, Urgency::Bulk { priority: 9 }),
            (5, Urgency::Resync),
            (5, Urgency::Edit),
            (5, Urgency::BULK),
        ] {
            agenda.add(&key, Job::Deliver, urgency, now);
        }
        assert_eq!(drain(&mut agenda, now), [5, 4, 3, 2, 1]);
    }

    #[test]
    fn a_stream_of_edits_does_not_starve_a_resync() {
        let (mut agenda, now) = (Agenda::new(1), Instant::now());
        agenda.add(&0, Job::Deliver, Urgency::Resync, now);
        (1..100).for_each(|key| agenda.add(&key, Job::Deliver, Urgency::Edit, now));
        assert!(drain(&mut agenda, now)[..FAIR_TURN as usize].contains(&0));
    }

    #[test]
    fn reports_yield_to_a_burst_and_only_to_a_burst() {
        let start = Instant::now();
        for (case, deliveries, waited, since_burst, want) in [
            ("a few deliveries", BURST - 1, Duration::ZERO, Duration::ZERO, 4),
            ("a burst", BURST, Duration::ZERO, Duration::ZERO, 1),
            ("a long burst", BURST, AGEING * 2, Duration::ZERO, 3),
            ("after it", BURST, Duration::ZERO, BURST_WINDOW, 4),
        ] {
            let mut agenda = Agenda::new(4);
            (0..deliveries as u32).for_each(|key| agenda.add(&key, Job::Deliver, Urgency::BULK, start));
            drain(&mut agenda, start + waited);
            (0..10).for_each(|key| agenda.add(&key, Job::Report, Urgency::Resync, start));
            let now = start + waited + since_burst;
            assert_eq!(std::iter::from_fn(|| agenda.next(now)).count(), want, "{case}");
            assert_eq!(agenda.next_wake(now).is_some(), want < 4, "{case}");
        }
    }

    #[test]
    fn only_a_failed_job_is_hurried() {
        let (mut agenda, now) = (Agenda::new(1), Instant::now());
        agenda.add(&1, Job::Deliver, Urgency::Edit, now);
        agenda.next(now);
        assert_eq!(agenda.finish(&1, Job::Deliver, false, now), 1);
        [1, 2].iter().for_each(|key| agenda.schedule(key, Job::Deliver, now + Duration::from_secs(60)));
        agenda.retry_now(now);
        assert_eq!(drain(&mut agenda, now), [1]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn every_request_is_followed_by_a_run_and_a_key_runs_alone(
            steps in prop::collection::vec((0..5_u8, 0..4_u32, any::<bool>()), 0..80),
        ) {
            let (mut agenda, now) = (Agenda::new(2), Instant::now());
            let (mut wanted, mut running) = (BTreeSet::new(), BTreeMap::new());
            let settle = std::iter::repeat_n([(3, 0, true), (4, 0, true)], 20).flatten();
            for (action, key, deliver) in steps.into_iter().chain(settle) {
                let job = if deliver { Job::Deliver } else { Job::Report };
                match action {
                    0 => agenda.add(&key, job, Urgency::Edit, now),
                    1 => agenda.add(&key, job, Urgency::Resync, now),
                    2 => agenda.schedule(&key, job, now),
                    3 => if let Some((key, job, _)) = agenda.next(now) {
                        prop_assert!(running.insert(key, job).is_none());
                        wanted.remove(&(key, job));
                    },
                    _ => if let Some((key, job)) = running.pop_first() {
                        agenda.finish(&key, job, true, now);
                    },
                }
                if action < 3 {
                    wanted.insert((key, job));
                }
            }
            prop_assert!(wanted.is_empty() && agenda.entries.is_empty());
        }
    }
}
