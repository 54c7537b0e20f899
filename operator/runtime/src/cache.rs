//! A watch's objects in a compact form, merged with the replies to our own writes.
//!
//! A reply is newer than anything that the watch has delivered until its echo arrives. Resource versions tell which
//! of the two is newer, so a lagging watch causes neither a second write nor a conflict.

use std::collections::BTreeMap;
use std::sync::Arc;

use kube::runtime::watcher::Event;

use crate::object::{ObjectKey, Raw};

/// What became of one object. A side is `None` when the object is absent or of no interest.
#[derive(Debug, PartialEq)]
pub struct Change<T> {
    pub key: ObjectKey,
    pub old: Option<Arc<T>>,
    pub new: Option<Arc<T>>,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A list found the object, or did not.
    Listed,
    /// The watch reported a new version.
    Watched,
    /// The watch reported its deletion, or that it no longer matches the watch's selector.
    Deleted,
    /// The reply to a request of ours.
    Own,
}

struct Entry<T> {
    version: u64,
    /// The list during or after which this was last confirmed.
    listing: u32,
    value: Option<Arc<T>>,
}

pub struct Cache<T> {
    entries: BTreeMap<ObjectKey, Entry<T>>,
    /// The watch has delivered everything up to this version.
    delivered: u64,
    newest_listed: u64,
    listing: u32,
    synced: bool,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { entries: BTreeMap::new(), delivered: 0, newest_listed: 0, listing: 0, synced: false }
    }
}

impl<T> Cache<T> {
    /// Whether a first list has completed. Until then, absence means nothing.
    pub fn is_synced(&self) -> bool {
        self.synced
    }

    pub fn get(&self, key: &ObjectKey) -> Option<&Arc<T>> {
        self.entries.get(key)?.value.as_ref()
    }

    /// Whether the name is taken, even by an object of no interest.
    pub fn contains(&self, key: &ObjectKey) -> bool {
        self.entries.contains_key(key)
    }

    /// The objects of one namespace, or of all.
    pub fn iter<'a>(&'a self, namespace: Option<&'a str>) -> impl Iterator<Item = (&'a ObjectKey, &'a Arc<T>)> {
        self.entries
            .range(ObjectKey::new(namespace.unwrap_or_default(), "")..)
            .take_while(move |(key, _)| namespace.is_none_or(|namespace| *key.namespace == *namespace))
            .filter_map(|(key, entry)| Some((key, entry.value.as_ref()?)))
    }

    /// The objects with this namespace and name, where given. A name alone costs a look-up in each namespace.
    pub fn select<'a>(&'a self, namespace: Option<&'a str>, name: Option<&str>) -> Vec<(&'a ObjectKey, &'a Arc<T>)> {
        let Some(name) = name else { return self.iter(namespace).collect() };
        let first_from = |namespace: &str| self.entries.range(ObjectKey::new(namespace, "")..).next();
        let following = |(key, _): &(&ObjectKey, _)| first_from(&format!("{}\0", key.namespace));
        let namespaces: Vec<&str> = match namespace {
            Some(namespace) => vec![namespace],
            None => std::iter::successors(first_from(""), following).map(|(key, _)| &*key.namespace).collect(),
        };
        let named = namespaces.into_iter().filter_map(|it| self.entries.get_key_value(&ObjectKey::new(it, name)));
        named.filter_map(|(key, entry)| Some((key, entry.value.as_ref()?))).collect()
    }

    /// Takes in a watch event. `digest` runs only for a version that is news.
    pub fn observe(&mut self, event: Event<Raw>, digest: impl FnOnce(&Raw) -> Option<T>) -> Vec<Change<T>> {
        match event {
            Event::Init => {
                (self.listing, self.newest_listed) = (self.listing + 1, 0);
                Vec::new()
            }
            Event::InitApply(raw) => {
                self.newest_listed = self.newest_listed.max(version_of(&raw));
                self.store(&raw, Cause::Listed, digest).into_iter().collect()
            }
            Event::InitDone => {
                (self.synced, self.delivered) = (true, self.newest_listed);
                let listing = self.listing;
                let absent = self.entries.extract_if(.., |_, entry| entry.listing != listing);
                absent.map(|(key, entry)| Change { key, old: entry.value, new: None, cause: Cause::Listed }).collect()
            }
            Event::Apply(raw) => {
                self.delivered = version_of(&raw);
                self.store(&raw, Cause::Watched, digest).into_iter().collect()
            }
            Event::Delete(raw) => {
                self.delivered = version_of(&raw);
                let key = raw.key();
                // A later version is an object that we have made again since.
                let superseded = self.entries.get(&key).is_some_and(|entry| entry.version > self.delivered);
                if superseded { Vec::new() } else { self.take(key, Cause::Deleted).into_iter().collect() }
            }
        }
    }

    /// Takes in the reply to one of our own requests.
    pub fn remember(&mut self, reply: &Raw, digest: impl FnOnce(&Raw) -> Option<T>) -> Option<Change<T>> {
        if (1..=self.delivered).contains(&version_of(reply)) {
            return None;
        }
        self.store(reply, Cause::Own, digest)
    }

    /// Drops an object that we have deleted or found missing, unless `is_it` says that another has taken its name.
    pub fn forget(&mut self, key: &ObjectKey, is_it: impl FnOnce(&T) -> bool) -> Option<Change<T>> {
        is_it(self.get(key)?).then(|| self.take(key.clone(), Cause::Own))?
    }

    fn take(&mut self, key: ObjectKey, cause: Cause) -> Option<Change<T>> {
        let old = self.entries.remove(&key)?.value;
        Some(Change { key, old, new: None, cause })
    }

    fn store(&mut self, raw: &Raw, cause: Cause, digest: impl FnOnce(&Raw) -> Option<T>) -> Option<Change<T>> {
        let (mut key, version, listing) = (raw.key(), version_of(raw), self.listing);
        if let Some((held, _)) = self.entries.get_key_value(&key) {
            // Shares the strings with every index that holds this key.
            key = held.clone();
        }
        if let Some(entry) = self.entries.get_mut(&key).filter(|_| version != 0) {
            // A list outranks what was known before it began: a restored server goes back in time.
            let stale = entry.version > version && (cause != Cause::Listed || entry.listing == listing);
            if stale || entry.version == version {
                entry.listing = listing;
                return None;
            }
        }
        let new = digest(raw).map(Arc::new);
        let old = self.entries.insert(key.clone(), Entry { version, listing, value: new.clone() });
        Some(Change { key, old: old.and_then(|entry| entry.value), new, cause })
    }
}

/// 0 for a server whose versions have no order; then the last arrival wins.
fn version_of(raw: &Raw) -> u64 {
    raw.resource_version().parse().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy)]
    enum Step {
        Init,
        Listed(u64),
        Done,
        Watched(u64),
        Deleted(u64),
        Wrote(u64),
    }
    use Step::*;

    fn raw(namespace: &str, version: u64) -> Raw {
        let metadata = serde_json::json!({"namespace": namespace, "name": "a", "resourceVersion": version.to_string()});
        serde_json::from_str(&format!(r#"{{"metadata":{metadata}}}"#)).unwrap()
    }

    fn play(cache: &mut Cache<u64>, step: Step) -> usize {
        let digest = |raw: &Raw| Some(version_of(raw));
        let event = match step {
            Init => Event::Init,
            Listed(version) => Event::InitApply(raw("n", version)),
            Done => Event::InitDone,
            Watched(version) => Event::Apply(raw("n", version)),
            Deleted(version) => Event::Delete(raw("n", version)),
            Wrote(version) => return cache.remember(&raw("n", version), digest).iter().len(),
        };
        cache.observe(event, digest).len()
    }

    #[test]
    fn the_newest_version_wins_whatever_the_order_of_arrival() {
        for (case, steps, held, changes) in [
            ("an echo is no news", &[Wrote(5), Watched(5)][..], Some(5), 1),
            ("the echo comes first", &[Watched(5), Wrote(5)], Some(5), 1),
            ("the watch lags", &[Wrote(5), Wrote(7), Watched(5)], Some(7), 2),
            ("a late reply revives nothing", &[Watched(5), Deleted(6), Wrote(5)], None, 2),
            ("a late deletion spares the successor", &[Watched(5), Wrote(8), Deleted(6)], Some(8), 2),
            ("a list drops what it lacks", &[Watched(5), Init, Done], None, 2),
            ("a list confirms in silence", &[Watched(5), Init, Listed(5), Done], Some(5), 1),
            ("a write during a list stays", &[Init, Wrote(9), Done], Some(9), 1),
            ("and outranks its page", &[Init, Wrote(9), Listed(5), Done], Some(9), 1),
            ("a restored server", &[Watched(9), Init, Listed(5), Done, Wrote(6)], Some(6), 3),
        ] {
            let mut cache = Cache::default();
            let seen: usize = [Init, Done].iter().chain(steps).map(|step| play(&mut cache, *step)).sum();
            assert_eq!((cache.get(&ObjectKey::new("n", "a")).map(|held| **held), seen), (held, changes), "{case}");
        }
    }

    #[test]
    fn a_version_that_cannot_be_read_is_not_a_deletion() {
        let mut cache = Cache::default();
        cache.observe(Event::Apply(raw("n", 1)), |_| Some(1));
        let unreadable = cache.observe(Event::Apply(raw("n", 2)), |_| None).remove(0);
        let deleted = cache.observe(Event::Delete(raw("n", 3)), |_| None).remove(0);
        assert_eq!((unreadable.new, unreadable.cause, deleted.cause), (None, Cause::Watched, Cause::Deleted));
    }

    #[test]
    fn a_namespace_is_listed_without_its_neighbours() {
        let mut cache = Cache::default();
        for (namespace, version) in [("a", 1), ("b", 2), ("b-c", 3)] {
            cache.observe(Event::Apply(raw(namespace, version)), |_| Some(version));
        }
        let versions = |namespace| cache.iter(namespace).map(|(_, version)| **version).collect::<Vec<_>>();
        assert_eq!((versions(Some("b")), versions(None)), (vec![2], vec![1, 2, 3]));
        let count = |namespace, name| cache.select(namespace, name).len();
        assert_eq!([count(None, Some("a")), count(Some("b"), Some("a")), count(None, Some("z"))], [3, 1, 0]);
    }
}
