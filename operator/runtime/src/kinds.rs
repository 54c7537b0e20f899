//! Caches for the kinds that turn out to be needed: one for each version, watched while the server serves it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use tokio::sync::Notify;
use tokio::task::{AbortHandle, JoinSet};

use crate::cache::Cache;
use crate::discovery::{Apis, Served};
use crate::object::GroupKind;

struct Wanted<T> {
    /// `None` while the server lacks this version. A new value means a new watch.
    served: Option<Arc<Served>>,
    cache: Cache<T>,
}

pub struct Kinds<T> {
    apis: Option<Arc<Apis>>,
    wanted: HashMap<GroupKind, BTreeMap<String, Wanted<T>>>,
    changed: Arc<Notify>,
}

impl<T> Default for Kinds<T> {
    fn default() -> Self {
        Self { apis: None, wanted: HashMap::new(), changed: Arc::default() }
    }
}

impl<T> Kinds<T> {
    /// Signals that [`Watches::align`] has something to do.
    pub fn changed(&self) -> Arc<Notify> {
        self.changed.clone()
    }

    /// `None` until discovery has first answered.
    pub fn apis(&self) -> Option<&Arc<Apis>> {
        self.apis.as_ref()
    }

    pub fn set_apis(&mut self, apis: Arc<Apis>) {
        for (kind, versions) in &mut self.wanted {
            for (version, wanted) in versions {
                let served = apis.find(kind, version).filter(|served| served.watchable);
                if wanted.served.as_ref() != served {
                    *wanted = Wanted { served: served.cloned(), cache: Cache::default() };
                }
            }
        }
        self.apis = Some(apis);
        self.changed.notify_one();
    }

    /// The kind in this version, if the server has it and it can be watched.
    pub fn served(&self, kind: &GroupKind, api_version: &str) -> Option<&Arc<Served>> {
        self.apis.as_ref()?.find(kind, api_version).filter(|served| served.watchable)
    }

    pub fn want(&mut self, kind: &GroupKind, api_version: &str) {
        if self.wanted.get(kind).is_none_or(|versions| !versions.contains_key(api_version)) {
            let wanted = Wanted { served: self.served(kind, api_version).cloned(), cache: Cache::default() };
            self.wanted.entry(kind.clone()).or_default().insert(api_version.to_owned(), wanted);
            self.changed.notify_one();
        }
    }

    /// Each wanted kind, with its API version.
    pub fn wanted(&self) -> impl Iterator<Item = (&GroupKind, &str)> {
        self.wanted.iter().flat_map(|(kind, versions)| versions.keys().map(move |version| (kind, version.as_str())))
    }

    pub fn retain(&mut self, is_wanted: impl Fn(&GroupKind, &str) -> bool) {
        self.wanted.retain(|kind, versions| {
            versions.retain(|version, _| is_wanted(kind, version));
            !versions.is_empty()
        });
    }

    /// `None` until this version has been listed, since before that absence means nothing.
    pub fn listed(&self, kind: &GroupKind, api_version: &str) -> Option<&Cache<T>> {
        Some(&self.wanted.get(kind)?.get(api_version)?.cache).filter(|cache| cache.is_synced())
    }

    /// Any version in which the kind has been listed.
    pub fn listed_version(&self, kind: &GroupKind) -> Option<&Arc<Served>> {
        self.wanted.get(kind)?.values().find(|wanted| wanted.cache.is_synced())?.served.as_ref()
    }

    /// The caches of all wanted versions of a kind, listed or not.
    pub fn caches(&self, kind: &GroupKind) -> impl Iterator<Item = &Cache<T>> + use<'_, T> {
        self.wanted.get(kind).into_iter().flat_map(BTreeMap::values).map(|wanted| &wanted.cache)
    }

    /// The cache that objects of `served` go to, unless it has been dropped since.
    pub fn cache_mut(&mut self, kind: &GroupKind, served: &Arc<Served>) -> Option<&mut Cache<T>> {
        let wanted = self.wanted.get_mut(kind)?.get_mut(&served.resource.api_version)?;
        (wanted.served.as_ref() == Some(served)).then_some(&mut wanted.cache)
    }
}

/// The tasks that feed a [`Kinds`]. Dropping it stops them.
#[derive(Default)]
pub struct Watches {
    tasks: JoinSet<()>,
    running: HashMap<(GroupKind, String), (Arc<Served>, AbortHandle)>,
}

impl Watches {
    /// Starts and stops tasks until there is one for each kind that is wanted and served.
    pub fn align<T, F>(&mut self, kinds: &Kinds<T>, watch: impl Fn(GroupKind, Arc<Served>) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let current = |kind: &GroupKind, version: &str| kinds.wanted.get(kind)?.get(version)?.served.as_ref();
        let outdated = self.running.extract_if(|(kind, version), (served, _)| {
            current(kind, version).is_none_or(|current| !Arc::ptr_eq(current, served))
        });
        outdated.for_each(|(_, (_, task))| task.abort());
        while self.tasks.try_join_next().is_some() {}
        for (kind, version) in kinds.wanted() {
            if let Some(served) = current(kind, version) {
                let start = || (served.clone(), self.tasks.spawn(watch(kind.clone(), served.clone())));
                self.running.entry((kind.clone(), version.to_owned())).or_insert_with(start);
            }
        }
    }
}
