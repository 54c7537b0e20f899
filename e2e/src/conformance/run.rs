//! One case or test at work, in a namespace of its own.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    MEMBERS, Suite,
    case::{Action, Attempt, Fields, Step, Stock, parse_yaml, substitute},
    discovery::Target,
    document::{Field, edit},
    items,
};
use crate::{
    fleet::{Fleet, HUB},
    server::is_refusal,
    wait::{Final, eventually, throughout},
};

const PATIENCE: u64 = 30;
const PATIENCE_WITH_A_DEPARTURE: u64 = 15;
const HOLD: u64 = 3;

#[derive(Default)]
pub(super) struct Memory {
    /// By server and path.
    pub remembered: HashMap<(String, String), Value>,
    last: Value,
    /// The kinds of the cluster-scoped objects that carry the namespace in their name.
    to_sweep: BTreeSet<String>,
    entered: BTreeSet<String>,
}

/// Plays steps in one namespace, `$NS`, and remembers what to clean up. Clones share both.
#[derive(Clone)]
pub struct Run {
    pub(super) suite: Arc<Suite>,
    namespace: String,
    stock: Arc<Stock>,
    pub(super) memory: Arc<Mutex<Memory>>,
}

impl Run {
    /// Chooses a namespace; [`Run::enter`] creates it.
    pub fn new(suite: &Arc<Suite>) -> Result<Self> {
        let namespace = format!("t{:08x}", rand::random::<u32>());
        let stock = Arc::new(substitute(&suite.stock, &words(&namespace, &suite.fleet))?);
        Ok(Self { suite: suite.clone(), namespace, stock, memory: Arc::default() })
    }

    pub fn fleet(&self) -> &Fleet {
        &self.suite.fleet
    }

    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Creates the namespace on `servers`. If `federated`, also on the hub, from where it must reach the members.
    pub async fn enter(&self, servers: &[&str], federated: bool) -> Result<()> {
        let mut direct = BTreeSet::from_iter(servers);
        if federated {
            direct.retain(|server| !MEMBERS.contains(server));
            direct.insert(&HUB);
            let mut memory = self.memory.lock();
            memory.entered.extend(MEMBERS.map(str::to_owned));
            memory.to_sweep.insert("ClusterPropagationPolicy".into());
        }
        self.memory.lock().entered.extend(direct.iter().map(ToString::to_string));
        self.steps(&format!("- {{apply: {{Namespace/$NS: {{}}}}, in: {}}}", json!(direct))).await?;
        if federated {
            self.steps(&format!("- expect: {{Namespace/$NS: {}}}", json!(MEMBERS))).await?;
        }
        Ok(())
    }

    /// Deletes the namespace, and the cluster-scoped objects that carry it in their name. It does not wait.
    pub async fn sweep(&self) {
        let (servers, kinds) = {
            let memory = self.memory.lock();
            (memory.entered.clone(), memory.to_sweep.clone())
        };
        for server in &servers {
            for kind in kinds.iter().map(String::as_str).chain(["Namespace"]) {
                // Not every server has every kind, and others are deleting too.
                let list = self.read(server, kind).await.ok().flatten().unwrap_or_default();
                for name in items(&list["items"]).iter().filter_map(|item| item["metadata"]["name"].as_str()) {
                    if name.contains(&self.namespace) {
                        self.delete(server, &format!("{kind}/{name}")).await.ok();
                    }
                }
            }
        }
    }

    /// Gives the Clusters the labels and topology of `stock.yaml`, unless an earlier run of this suite has.
    pub async fn ensure_topology(&self) -> Result<()> {
        self.suite.topology.get_or_try_init(|| self.set_topology()).await.map(drop)
    }

    /// Puts back the labels and topology of `stock.yaml`, after a test has changed them.
    pub async fn set_topology(&self) -> Result<()> {
        for (member, fields) in &self.stock.topology {
            let cluster = format!("Cluster/{member}");
            eventually(PATIENCE, || self.patch(HUB, &cluster, fields)).await.context("cannot set the topology")?;
        }
        Ok(())
    }

    /// Plays a YAML list of steps, written as in a case.
    pub async fn steps(&self, yaml: &str) -> Result<()> {
        for step in parse_yaml::<Vec<Step>>(yaml)? {
            step.validate()?;
            self.step(&step).await?;
        }
        Ok(())
    }

    pub(super) async fn step(&self, step: &Step) -> Result<()> {
        let step = substitute(step, &words(&self.namespace, self.fleet()))?;
        self.act(&step).await.with_context(|| serde_json::to_string(&step).unwrap_or_default())
    }

    async fn act(&self, step: &Step) -> Result<()> {
        let places = step.places();
        places.iter().try_for_each(|place| self.fleet().server(place).map(drop))?;
        let departing = self.suite.peer && step.departs;
        let seconds = step.within.unwrap_or(if departing { PATIENCE_WITH_A_DEPARTURE } else { PATIENCE });
        match &step.action {
            Action::Expect(wants) => eventually(seconds, || self.expect_all(&places, wants)).await?,
            Action::Hold(wants) => {
                throughout(step.duration.unwrap_or(HOLD), || self.expect_all(&places, wants)).await?
            }
            Action::Ctl(arguments) => self.ctl(arguments, step).await?,
            Action::Restart(_) => self.fleet().restart().await?,
            Action::Apply(objects) => {
                for (place, (reference, body)) in pairs(&places, objects) {
                    eventually(seconds, || self.apply(place, reference, body)).await?;
                }
            }
            Action::Patch(objects) => {
                for (place, (reference, body)) in pairs(&places, objects) {
                    eventually(seconds, || self.patch(place, reference, body)).await?;
                }
            }
            Action::Refuse(attempts) => {
                for (place, (reference, attempt)) in pairs(&places, attempts) {
                    eventually(seconds, || self.refuse(place, reference, attempt)).await?;
                }
            }
            Action::Delete(references) => {
                for (place, reference) in pairs(&places, references) {
                    eventually(seconds, || self.delete(place, reference)).await?;
                }
            }
            Action::Remember(references) => {
                for (place, reference) in pairs(&places, references) {
                    eventually(seconds, || self.remember(place, reference)).await?;
                }
            }
        }
        Ok(())
    }

    pub(super) async fn target(&self, server: &str, reference: &str) -> Result<Target> {
        let target = self.suite.discovery.target(self.fleet().server(server)?, reference, &self.namespace).await?;
        let is_ours = target.name.as_ref().is_some_and(|name| name.contains(&self.namespace));
        if is_ours && target.namespace.is_none() && target.kind != "Namespace" {
            self.memory.lock().to_sweep.extend(reference.split('/').next().map(str::to_owned));
        }
        Ok(target)
    }

    /// The API path of a reference such as `Deployment/web`.
    pub async fn path(&self, server: &str, reference: &str) -> Result<String> {
        Ok(self.target(server, reference).await?.path())
    }

    /// The object or list behind a reference, if there is one.
    pub async fn read(&self, server: &str, reference: &str) -> Result<Option<Value>> {
        self.fleet().server(server)?.find(&self.path(server, reference).await?).await
    }

    /// Expands the shorthands of `stock.yaml` into paths and values.
    pub(super) async fn fields(&self, body: &Fields) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        let mut pending: Vec<_> = body.clone().into_iter().rev().collect();
        while let Some((key, mut value)) = pending.pop() {
            match (key.as_str(), &value) {
                ("use", Value::String(name)) => {
                    let fragment =
                        self.stock.fragments.get(name).ok_or(Final(format!("no fragment {name} in stock")))?;
                    pending.extend(fragment.clone().into_iter().rev());
                    continue;
                }
                ("weights", Value::Object(weights)) => {
                    let weight =
                        |(member, weight)| json!({"targetCluster": {"clusterNames": [member]}, "weight": weight});
                    pending.extend([(key, weights.iter().map(weight).collect()), ("use".into(), "weighted".into())]);
                    continue;
                }
                ("select", Value::Array(items)) => {
                    value = futures::future::try_join_all(items.iter().map(|item| self.selector(item))).await?.into();
                }
                _ => {}
            }
            let mut segments = key.split('.');
            let head = segments.next().map(|head| self.stock.paths.get(head).map_or(head, String::as_str));
            fields.push((head.unwrap_or_default().split('.').chain(segments).map(str::to_owned).collect(), value));
        }
        Ok(fields)
    }

    /// A resource selector from `Kind`, `Kind/name` or `{Kind: {label: value}}`.
    async fn selector(&self, item: &Value) -> Result<Value> {
        let (reference, labels) = match (item, item.as_object().and_then(|entries| entries.iter().next())) {
            (Value::String(reference), _) => (reference, None),
            (_, Some((reference, labels))) => (reference, Some(labels).filter(|labels| **labels != json!({}))),
            _ => bail!(Final(format!("select: {item} is not Kind, Kind/name or {{Kind: labels}}"))),
        };
        let Target { api_version, kind, namespace, name, .. } = self.target(HUB, reference).await?;
        let labels = labels.map(|labels| json!({"matchLabels": labels}));
        let selector = json!({"apiVersion": api_version, "kind": kind, "namespace": namespace, "name": name, "labelSelector": labels});
        // An edit drops the nulls.
        edit(Value::Null, &[(Vec::new(), selector)], &Value::Null)
    }

    /// The kind's stock object, with `body` laid over it.
    pub async fn build(&self, server: &str, reference: &str, body: &Fields) -> Result<Value> {
        let Target { api_version, kind, name, .. } = self.target(server, reference).await?;
        let name = name.ok_or(Final(format!("{reference} needs a name")))?;
        let stock = self.stock.objects.get(&kind).cloned().unwrap_or_default();
        let mut whole = substitute(&stock, &[("NAME", name.clone())])?;
        whole.extend(body.clone());
        let fields = self.fields(&whole).await?;
        edit(
            json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}),
            &fields,
            &self.memory.lock().last,
        )
    }

    async fn apply(&self, server: &str, reference: &str, body: &Fields) -> Result<()> {
        if self.read(server, reference).await?.is_some() {
            return self.patch(server, reference, body).await;
        }
        let (object, target) = (self.build(server, reference, body).await?, self.target(server, reference).await?);
        self.fleet().server(server)?.create(&target.collection, &object).await?;
        if target.kind == "Node" {
            // Admission taints a new Node, and nothing in a bare member would lift that.
            self.patch(server, reference, &[("spec.taints".into(), Value::Null)].into()).await?;
        }
        Ok(())
    }

    async fn patch(&self, server: &str, reference: &str, body: &Fields) -> Result<()> {
        let (status, rest): (Vec<_>, Vec<_>) =
            self.fields(body).await?.into_iter().partition(|(path, _)| path[0] == "status");
        let (path, server) = (self.path(server, reference).await?, self.fleet().server(server)?);
        for (fields, suffix) in [(rest, ""), (status, "/status")] {
            if !fields.is_empty() {
                let current = server.get(&path).await?;
                let changed = edit(current, &fields, &self.memory.lock().last)?;
                server.replace(&format!("{path}{suffix}"), &changed).await?;
            }
        }
        Ok(())
    }

    async fn delete(&self, server: &str, reference: &str) -> Result<()> {
        self.fleet().server(server)?.delete(&self.path(server, reference).await?).await
    }

    async fn refuse(&self, server: &str, reference: &str, attempt: &Attempt) -> Result<()> {
        let outcome = match attempt {
            Attempt::Delete => self.delete(server, reference).await,
            Attempt::Apply(body) => self.apply(server, reference, body).await,
        };
        match outcome {
            Ok(()) => bail!(Final(format!("{reference}: wanted a refusal, but it was accepted"))),
            // An unknown field is a slip in the case, not the refusal that it is after.
            Err(error) if is_refusal(&error) && !format!("{error:#}").contains("strict decoding") => Ok(()),
            Err(error) => Err(error),
        }
    }

    async fn remember(&self, server: &str, reference: &str) -> Result<()> {
        let path = self.path(server, reference).await?;
        let object = self.fleet().server(server)?.get(&path).await?;
        let mut memory = self.memory.lock();
        memory.remembered.insert((server.to_owned(), path), object.clone());
        memory.last = object;
        Ok(())
    }
}

fn words(namespace: &str, fleet: &Fleet) -> [(&'static str, String); 4] {
    [
        ("NS", namespace.to_owned()),
        ("GROUP", format!("{namespace}.example.test")),
        ("FLEET", fleet.dir().display().to_string()),
        ("LONG", "n".repeat(253)),
    ]
}

/// Each of `objects` in each of `places`.
pub(super) fn pairs<'a, I: IntoIterator + Copy>(places: &[&'a str], objects: I) -> Vec<(&'a str, I::Item)> {
    places.iter().flat_map(|place| objects.into_iter().map(move |object| (*place, object))).collect()
}
