//! Writing a template's Works.

use std::collections::BTreeMap;

use anyhow::Context;
use futures::{StreamExt, stream};
use jiff::Timestamp;
use pennant_crds::keys;
use pennant_runtime::hash::Hash;
use pennant_runtime::metrics::result_label;
use pennant_runtime::object::ObjectKey;
use tokio::time::Instant;

use super::place::Target;
use super::render::Renderer;
use super::{WORKS_AT_ONCE, evict, interpret};
use crate::model::names;
use crate::model::work::{Rendered, Terms};
use crate::{Scheduler, metrics};

#[derive(Default)]
pub struct Written {
    /// By cluster, why its Work is not what it should be.
    pub failures: BTreeMap<String, String>,
    /// Sorted. See [`Renderer::proof`].
    pub proofs: Vec<Hash>,
    /// A cluster that was to take on more has not, so no other may give anything up.
    pub short: Option<String>,
    /// The first failure that another try could mend.
    pub retry: Option<anyhow::Error>,
    pub wrote: bool,
}

enum Step {
    /// The Work is as rendered, with this hash.
    Current {
        rendered: Hash,
        wrote: bool,
    },
    Frozen,
    /// Only a change of the template, an override or a script can mend this, and each queues the template.
    Unrenderable(anyhow::Error),
}

impl Scheduler {
    /// A failure leaves that cluster's last good manifest in place. Shares grow before any shrinks.
    pub(super) async fn write_works(&self, renderer: &Renderer<'_>, targets: &[Target], began: Timestamp) -> Written {
        let (started, mut written) = (Instant::now(), Written::default());
        let mut tasks = renderer.plan.record.spec.graceful_eviction_tasks.iter();
        let stopping = tasks.find(|task| task.is_direct() && evict::remains(renderer.facts, task));
        let (held, targets): (Vec<_>, Vec<_>) = targets.iter().partition(|it| stopping.is_some() && it.grows());
        for (target, task) in held.into_iter().zip(stopping.into_iter().cycle()) {
            let why = format!("waits until the copy in {} is gone, as purgeMode is Directly", task.from_cluster);
            written.failures.insert(target.cluster.name.clone(), why);
            written.short.get_or_insert_with(|| target.cluster.name.clone());
        }
        let (shrinking, others): (Vec<_>, Vec<_>) = targets.into_iter().partition(|target| target.shrinks());
        self.write_each(renderer, others, began, &mut written).await;
        match written.short.clone() {
            None => self.write_each(renderer, shrinking, began, &mut written).await,
            Some(short) => {
                let held = |target: &&Target| {
                    (target.cluster.name.clone(), format!("keeps its share until {short} has its own"))
                };
                written.failures.extend(shrinking.iter().map(held));
            }
        }
        if written.wrote || written.retry.is_some() {
            let seconds = metrics::SYNC_WORK_SECONDS.with_label_values(&[result_label(written.failures.is_empty())]);
            seconds.observe(started.elapsed().as_secs_f64());
            self.state.lock().holds.expect_answers(&renderer.facts.id, Instant::now());
        }
        written.proofs.sort_unstable();
        written
    }

    async fn write_each(
        &self,
        renderer: &Renderer<'_>,
        targets: Vec<&Target>,
        began: Timestamp,
        written: &mut Written,
    ) {
        let writes =
            targets.into_iter().map(|target| async move { (target, self.update(renderer, target, began).await) });
        let mut writes = stream::iter(writes.collect::<Vec<_>>()).buffer_unordered(WORKS_AT_ONCE);
        while let Some((target, step)) = writes.next().await {
            let name = &target.cluster.name;
            let message = match step {
                Ok(Step::Current { rendered, wrote }) => {
                    written.proofs.push(renderer.proof(target, rendered));
                    written.wrote |= wrote;
                    continue;
                }
                Ok(Step::Frozen) => continue,
                Ok(Step::Unrenderable(error)) => format!("{error:#}"),
                Err(error) => {
                    let message = format!("{error:#}");
                    written.retry.get_or_insert(error);
                    message
                }
            };
            written.failures.insert(name.clone(), message);
            if target.grows() && written.short.as_ref().is_none_or(|first| name < first) {
                written.short = Some(name.clone());
            }
        }
    }

    async fn update(&self, renderer: &Renderer<'_>, target: &Target, began: Timestamp) -> anyhow::Result<Step> {
        if let Some(work) = target.work.as_ref().filter(|work| renderer.is_proven(target, work.rendered)) {
            return Ok(Step::Current { rendered: work.rendered, wrote: false });
        }
        let step = match renderer.render(target).await {
            Ok(Some(work)) => {
                let rendered = work.hash();
                let wrote = target.work.as_ref().is_none_or(|existing| existing.rendered != rendered);
                if wrote {
                    self.write_work(renderer, target, work, began).await?;
                }
                return Ok(Step::Current { rendered, wrote });
            }
            Ok(None) => Step::Frozen,
            Err(error) => Step::Unrenderable(error),
        };
        // The manifest stays, but a suspension or a wish to preserve must not wait for it.
        if let Some(work) = target.work.as_ref().filter(|work| renderer.may_rewrite(work)) {
            let preserve = renderer.plan.record.spec.preserve_resources_on_deletion;
            self.set_terms(work, Terms { withdrawal: None, suspended: target.suspended, preserve }).await?;
        }
        match step {
            Step::Unrenderable(error) if interpret::is_transient(&error) => Err(error),
            step => Ok(step),
        }
    }

    async fn write_work(
        &self,
        renderer: &Renderer<'_>,
        target: &Target,
        work: Rendered,
        began: Timestamp,
    ) -> anyhow::Result<()> {
        let id = &renderer.facts.id;
        let key = target.work.as_ref().map(|existing| existing.key.clone()).unwrap_or_else(|| {
            let namespace = keys::execution_namespace(&target.cluster.name);
            let name = names::work(id, |name| self.state.lock().outputs.is_work_name_free(&namespace, name));
            ObjectKey::new(&namespace, &name)
        });
        let object = self.outlet(&self.resources.work, &key, id.kind.is_core("Secret"));
        let reply = match &target.work {
            Some(existing) => {
                object.patch_work(&work.into_patch(existing, began)).await?.context("the Work is gone")?
            }
            None => object.put(&work.into_object(&key, began), false).await?,
        };
        self.state.lock().remember_work(&reply);
        Ok(())
    }
}
