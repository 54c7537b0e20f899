//! Who serves what, as a shared Lease records it. Pure: the time is passed in.
//!
//! Every change is one write with a precondition, and a replica adds to its seat only what no seat holds. So no two
//! seats ever hold one item.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::Lease;
use kube::ResourceExt;
use pennant_crds::keys;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::{AUTHORITY, DURATION};

/// Starts the holder's name, so a replica of a version that cannot share sees a lease held by another.
const SHARED_BY: &str = "shared by ";

pub type Items = BTreeSet<String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Seat {
    renewed: Timestamp,
    serves: Items,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roster {
    /// By identity.
    seats: BTreeMap<String, Seat>,
    /// Any seat may be serving anything: it is that of a sole leader, or the record is lost.
    opaque: bool,
}

impl Roster {
    pub fn read(lease: &Lease) -> Self {
        let spec = lease.spec.clone().unwrap_or_default();
        let Some(holder) = spec.holder_identity.filter(|holder| !holder.is_empty()) else { return Self::default() };
        // A sole leader leaves the record of its predecessors in place.
        let record = lease.annotations().get(keys::ROSTER).filter(|_| holder.starts_with(SHARED_BY));
        match record.and_then(|record| serde_json::from_str(record).ok()) {
            Some(seats) => Self { seats, opaque: false },
            None => Self::opaque(holder, spec.renew_time.map(|time| time.0).unwrap_or_default()),
        }
    }

    /// For a lease that was deleted by hand, which its holders may not have noticed yet.
    pub fn lost() -> Self {
        Self::opaque(String::new(), Timestamp::default())
    }

    fn opaque(holder: String, renewed: Timestamp) -> Self {
        Self { seats: [(holder, Seat { renewed, serves: Items::new() })].into(), opaque: true }
    }

    /// Empty once the last replica has left.
    pub fn holder(&self) -> String {
        let names = Vec::from_iter(self.seats.keys().map(String::as_str));
        if names.is_empty() { String::new() } else { format!("{SHARED_BY}{}", names.join(", ")) }
    }

    pub fn record(&self) -> String {
        serde_json::json!(self.seats).to_string()
    }

    pub fn has_others(&self, me: &str) -> bool {
        self.seats.keys().any(|name| name != me)
    }

    /// `None` if this replica has no seat.
    pub fn held_by(&self, me: &str) -> Option<&Items> {
        self.seats.get(me).filter(|_| !self.opaque).map(|seat| &seat.serves)
    }

    /// What this replica should serve: an even part, of its own items first and then of free ones.
    /// `None` while another may be serving anything.
    pub fn share(&self, me: &str, items: &Items) -> Option<Items> {
        if self.opaque && self.has_others(me) {
            return None;
        }
        let own = Vec::from_iter(self.held_by(me).into_iter().flat_map(|held| held.intersection(items)));
        let others = || self.seats.iter().filter(|(name, _)| *name != me);
        // Those that have the most keep the remainder, so that the least moves.
        let is_ahead = |(name, seat): &(&String, &Seat)| {
            (Reverse(seat.serves.intersection(items).count()), name.as_str()) < (Reverse(own.len()), me)
        };
        let (rank, replicas) = (others().filter(is_ahead).count(), others().count() + 1);
        let quota = items.len() / replicas + usize::from(rank < items.len() % replicas);
        let free = items.iter().filter(|item| self.seats.values().all(|seat| !seat.serves.contains(*item)));
        Some(own.into_iter().chain(free).take(quota).cloned().collect())
    }

    pub fn seat(&mut self, me: &str, serves: Items, now: Timestamp) {
        self.seats.insert(me.to_owned(), Seat { renewed: now, serves });
    }

    pub fn unseat(&mut self, me: &str) {
        self.seats.remove(me);
    }
}

/// Times the other seats' silence by this process's clock, so that clocks need not agree.
#[derive(Default)]
pub struct Vigil {
    unchanged: BTreeMap<String, (Timestamp, Instant)>,
    last_look: Option<Instant>,
}

impl Vigil {
    /// Removes the seats that have expired. `now` is no earlier than the read that gave `roster`.
    pub fn evict(&mut self, roster: &mut Roster, me: &str, now: Instant) {
        // While the hub was out of reach nobody could renew, and its return should move nothing.
        if self.last_look.replace(now).is_some_and(|last| now > last + AUTHORITY) {
            self.unchanged.clear();
        }
        self.unchanged.retain(|name, (renewed, _)| roster.seats.get(name).is_some_and(|it| it.renewed == *renewed));
        roster.seats.retain(|name, seat| {
            name == me || now < self.unchanged.entry(name.clone()).or_insert((seat.renewed, now)).1 + DURATION
        });
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    const REPLICAS: [&str; 4] = ["a", "b", "c", "d"];

    fn items(count: usize) -> Items {
        (0..count).map(|n| n.to_string()).collect()
    }

    fn lease(holder: &str, record: &str) -> Lease {
        let metadata = json!({"annotations": {keys::ROSTER: record}});
        serde_json::from_value(json!({"metadata": metadata, "spec": {"holderIdentity": holder}})).unwrap()
    }

    fn renew(roster: &mut Roster, me: &str, items: &Items) {
        roster.seat(me, roster.share(me, items).unwrap(), Timestamp::UNIX_EPOCH);
        *roster = Roster::read(&lease(&roster.holder(), &roster.record()));
    }

    #[test]
    fn nothing_is_taken_from_a_holder_that_may_serve_anything() {
        let stale = r#"{"a": {"renewed": "2027-01-01T00:00:00Z", "serves": ["0"]}}"#;
        for (case, roster, share) in [
            ("a sole leader", Roster::read(&lease("old", stale)), None),
            ("its clean stop", Roster::read(&lease("", stale)), Some(items(2))),
            ("our own predecessor", Roster::read(&lease("a", stale)), Some(items(2))),
            ("a damaged record", Roster::read(&lease("shared by a", "{")), None),
            ("a deleted lease", Roster::lost(), None),
        ] {
            assert_eq!((roster.held_by("a"), roster.share("a", &items(2))), (None, share), "{case}");
        }
    }

    #[test]
    fn a_seat_expires_only_by_silence_that_was_watched() {
        let (mut vigil, start) = (Vigil::default(), Instant::now());
        // The second of the look, the seat's stamp, and whether it stands.
        for (second, stamp, stands) in
            [(0, 1, true), (9, 2, true), (18, 2, true), (60, 2, true), (69, 2, true), (74, 2, true), (75, 2, false)]
        {
            let mut roster = Roster::opaque("b".into(), Timestamp::from_second(stamp).unwrap());
            vigil.evict(&mut roster, "a", start + Duration::from_secs(second));
            assert_eq!(roster.share("a", &items(1)).is_none(), stands, "at {second} s");
        }
    }

    #[test]
    fn a_newcomer_gets_its_part_and_nothing_else_moves() {
        let (mut roster, items) = (Roster::default(), items(100));
        ["a", "b", "a", "b"].iter().for_each(|me| renew(&mut roster, me, &items));
        let before = roster.clone();
        ["c", "a", "b"].iter().cycle().take(7).for_each(|me| renew(&mut roster, me, &items));
        assert_eq!(["a", "b", "c"].map(|me| roster.seats[me].serves.len()), [34, 33, 33]);
        assert!(["a", "b"].iter().all(|me| roster.seats[*me].serves.is_subset(&before.seats[*me].serves)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn seats_never_overlap_and_end_even(turns in prop::collection::vec((0..4_usize, 0..12_usize), 0..40)) {
            let mut roster = Roster::default();
            // Each replica has its own view of the items, and now and then one dies.
            for (replica, count) in turns {
                match count {
                    0 => roster.unseat(REPLICAS[replica]),
                    _ => renew(&mut roster, REPLICAS[replica], &items(count)),
                }
                let served = Vec::from_iter(roster.seats.values().flat_map(|seat| &seat.serves));
                prop_assert_eq!(served.len(), BTreeSet::from_iter(&served).len());
            }
            REPLICAS.iter().cycle().take(16).for_each(|me| renew(&mut roster, me, &items(10)));
            let mut loads = REPLICAS.map(|me| roster.seats[me].serves.len());
            loads.sort_unstable();
            prop_assert_eq!(loads, [2, 2, 3, 3]);
        }
    }
}
