//! What the scenarios beyond the main one share: many objects of one kind, and a clock on their copies.

use std::time::{Duration, Instant};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use kube::api::{ApiResource, GroupVersionKind};
use serde_json::{Value, json};

use super::{
    CONCURRENCY, name,
    observer::{Observer, REVISION, View},
};
use crate::{conformance::Run, fleet::HUB};

/// Objects of one kind in a run's namespace, with a watch on their copies.
pub struct Batch<'a> {
    pub run: &'a Run,
    collection: String,
    stock: String,
    observer: Observer,
}

impl<'a> Batch<'a> {
    /// `fields` are laid over the kind's stock object. `$N` in them is each object's name.
    pub async fn new(run: &'a Run, kind: &str, fields: Value) -> Result<Self> {
        let homes = run.fleet().members().iter().map(|it| (it.name().to_owned(), run.namespace().to_owned())).collect();
        Self::watching(run, kind, fields, homes).await
    }

    /// `homes` are the server and the namespace of each cluster's copies.
    pub async fn watching(run: &'a Run, kind: &str, fields: Value, homes: Vec<(String, String)>) -> Result<Self> {
        let stock = run.build(HUB, &format!("{kind}/$N"), &serde_json::from_value(fields)?).await?;
        let kind_of: GroupVersionKind = serde_json::from_value::<kube::api::TypeMeta>(stock.clone())?.try_into()?;
        let observer = Observer::of_copies(run.fleet(), &homes, &ApiResource::from_gvk(&kind_of))?;
        Ok(Self { run, collection: run.path(HUB, kind).await?, stock: stock.to_string(), observer })
    }

    pub async fn create(&self, numbers: std::ops::Range<u64>) -> Result<()> {
        let create = |number| async move {
            let object = serde_json::from_str(&self.stock.replace("$N", &name(number)))?;
            self.run.fleet().hub().create(&self.collection, &object).await.map(drop)
        };
        stream::iter(numbers).map(create).buffer_unordered(CONCURRENCY).try_collect().await
    }

    /// Creates `count`, and times until each cluster has as many.
    pub async fn deliver(&self, count: u64) -> Result<Duration> {
        self.time(self.create(0..count), |_, copies| copies == count).await
    }

    /// The time from the start of `work` until `wanted` holds of each cluster's position and its number of copies.
    pub async fn time(
        &self,
        work: impl Future<Output = Result<()>>,
        wanted: impl Fn(usize, u64) -> bool,
    ) -> Result<Duration> {
        let reached = |view: &View| view.members().iter().enumerate().all(|(at, it)| wanted(at, it.len() as u64));
        self.observer.time(work, "the copies are where they belong", reached).await
    }

    /// The median time that an edit of the first object takes to reach every cluster.
    pub async fn edit(&self, times: usize, pause: Duration) -> Result<Duration> {
        let (first, mut latencies) = (name(0), Vec::new());
        for _ in 0..times {
            let revision = rand::random::<u32>().to_string();
            let change = json!({"metadata": {"annotations": {REVISION: revision}}});
            let edit = async {
                self.run.fleet().hub().patch(&format!("{}/{first}", self.collection), &change).await.map(drop)
            };
            let arrived =
                |view: &View| view.members().iter().all(|it| it.get(&first).is_some_and(|it| it.revision == revision));
            latencies.push(self.observer.time(edit, "an edit arrives", arrived).await?);
            tokio::time::sleep(pause).await;
        }
        Ok(median(latencies))
    }
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}

/// The median time of `call`.
pub async fn repeat<T>(times: usize, call: impl AsyncFn() -> Result<T>) -> Result<Duration> {
    let mut taken = Vec::new();
    for _ in 0..times {
        let began = Instant::now();
        call().await?;
        taken.push(began.elapsed());
    }
    Ok(median(taken))
}
