//! Where a delivery's writes go: to the hub or, in a preview, to memory.

use std::collections::BTreeMap;

use anyhow::Context;
use kube::api::{ApiResource, Patch};
use parking_lot::Mutex;
use pennant_runtime::object::{ObjectKey, Raw};
use pennant_runtime::server::Target;
use serde::Serialize;
use serde_json::{Value, json};

use crate::Scheduler;

/// Above every real resource version, so that the caches take what is rehearsed for the newest.
const FIRST_VERSION: u64 = 1 << 62;

/// The Works that a preview has read, and what it has made of them.
#[derive(Default)]
pub struct Rehearsal {
    pub stored: BTreeMap<ObjectKey, Raw>,
    pub written: BTreeMap<ObjectKey, Value>,
    writes: u64,
}

impl Rehearsal {
    /// The object as a server would answer with it.
    pub fn accept(&mut self, key: &ObjectKey, object: &mut Value) -> anyhow::Result<Raw> {
        self.writes += 1;
        let (metadata, version) = (&mut object["metadata"], (FIRST_VERSION + self.writes).to_string());
        metadata["namespace"] = json!(key.namespace());
        if metadata["uid"].is_null() {
            metadata["uid"] = json!(version);
        }
        metadata["resourceVersion"] = json!(version);
        Ok(serde_json::from_str(&object.to_string())?)
    }

    fn store(&mut self, key: &ObjectKey, mut object: Value) -> anyhow::Result<Raw> {
        let reply = self.accept(key, &mut object)?;
        if object["kind"] == "Work" {
            self.written.insert(key.clone(), object);
        }
        Ok(reply)
    }

    fn patch_work(&mut self, key: &ObjectKey, patch: &Patch<Value>) -> anyhow::Result<Raw> {
        let mut work = match self.written.get(key) {
            Some(work) => work.clone(),
            None => self.stored.get(key).context("the Work was not read")?.parse()?,
        };
        match patch {
            Patch::Json(steps) => json_patch::patch(&mut work, steps)?,
            Patch::Merge(change) | Patch::Apply(change) | Patch::Strategic(change) => {
                json_patch::merge(&mut work, change)
            }
            _ => anyhow::bail!("this kind of patch cannot be previewed"),
        }
        self.store(key, work)
    }
}

/// One binding or Work.
pub enum Outlet<'a> {
    Hub(Target<'a>, &'a ObjectKey),
    Rehearsal(&'a Mutex<Rehearsal>, &'a ObjectKey),
}

impl Scheduler {
    /// `secret`: the object carries a Secret, which an error must not quote.
    pub(crate) fn outlet<'a>(&'a self, resource: &ApiResource, key: &'a ObjectKey, secret: bool) -> Outlet<'a> {
        match &self.rehearsal {
            Some(rehearsal) => Outlet::Rehearsal(rehearsal, key),
            None => Outlet::Hub(self.hub.object(resource, key).carrying_secret(secret), key),
        }
    }
}

impl Outlet<'_> {
    pub async fn put(&self, object: &impl Serialize, exists: bool) -> anyhow::Result<Raw> {
        match self {
            Self::Hub(target, _) if exists => Ok(target.replace(object).await?),
            Self::Hub(target, _) => Ok(target.create(object).await?),
            Self::Rehearsal(rehearsal, key) => rehearsal.lock().store(key, serde_json::to_value(object)?),
        }
    }

    /// `None` if the Work is gone.
    pub async fn patch_work(&self, patch: &Patch<Value>) -> anyhow::Result<Option<Raw>> {
        match self {
            Self::Hub(target, key) => match target.patch(patch).await {
                Err(error) if error.is_missing(key) => Ok(None),
                reply => Ok(Some(reply?)),
            },
            Self::Rehearsal(rehearsal, key) => rehearsal.lock().patch_work(key, patch).map(Some),
        }
    }

    pub async fn delete(&self, uid: &str) -> anyhow::Result<()> {
        if let Self::Hub(target, _) = self {
            target.delete(uid, None).await?;
        }
        Ok(())
    }
}
