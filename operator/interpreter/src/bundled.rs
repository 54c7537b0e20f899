//! Rules for well-known custom resources, for what their CRDs cannot say. Each holds for every version of its kind.

mod argo;
mod batch;
mod flux;
mod jvm;
mod kruise;
mod kyverno;
mod ray;
mod service_import;
mod summary;

use std::collections::BTreeSet;

use pennant_crds::work::{AggregatedStatusItem, Component};
use serde_json::{Value, json};

use crate::fields::{set, text};
use crate::workload::{parse, requirements};
use crate::{Dependency, Error, Needs, Workload, dependencies};
pub use argo::retain_service_selector;
use summary::Summary;

const RULES: [&[Rule]; 8] = [
    argo::RULES,
    batch::RULES,
    flux::RULES,
    jvm::RULES,
    kruise::RULES,
    kyverno::RULES,
    ray::RULES,
    service_import::RULES,
];

/// A JSON pointer in which `*` stands for every item or key.
type Pattern = &'static str;

pub struct Rule {
    group: &'static str,
    kinds: &'static [&'static str],
    size: Size,
    /// Pod specs, and whatever names volumes, pull secrets and an account as they do.
    pods: &'static [Pattern],
    /// Containers outside of those.
    containers: &'static [Pattern],
    /// A kind, with its API version unless that is `v1`, and where a name or a reference with a name stands.
    references: &'static [(&'static str, Pattern)],
    /// What it needs without naming it.
    implied: fn(&Value) -> Needs,
    /// Edits the desired object, given the observed one.
    retain: fn(&mut Value, &Value),
    healthy: fn(&Value) -> bool,
    summary: Summary,
}

enum Size {
    /// It runs no pods, or as many as its cluster calls for.
    None,
    /// It runs one of its first `pods`.
    One,
    /// This field of the spec counts its first `pods`, and can be divided. Without it there is one.
    Replicas(&'static str),
    /// Its parts only work together.
    Components(fn(&Value) -> Result<Vec<Component>, Error>),
}

const PLAIN: Rule = Rule {
    group: "",
    kinds: &[],
    size: Size::None,
    pods: &[],
    containers: &[],
    references: &[],
    implied: |_| Needs::default(),
    retain: |_, _| {},
    healthy: |_| true,
    summary: summary::PLAIN,
};

pub fn find(object: &Value) -> Option<&'static Rule> {
    let ((group, _), kind) = (object["apiVersion"].as_str()?.split_once('/')?, object["kind"].as_str()?);
    RULES.into_iter().flatten().find(|rule| rule.group == group && rule.kinds.contains(&kind))
}

impl Rule {
    pub fn workload(&self, object: &Value) -> Result<Option<Workload>, Error> {
        let replicas = match self.size {
            Size::None => return Ok(None),
            Size::Components(read) => return read(object).map(whole),
            // A percentage is of each cluster's nodes.
            Size::Replicas(field) if object["spec"][field].is_string() => return Ok(None),
            Size::Replicas(field) => integer(object, &format!("/spec/{field}"))?.unwrap_or(1),
            Size::One => 1,
        };
        let pod = self.pods.iter().flat_map(|pattern| matches(object, pattern)).next();
        let requirements = pod.map(|(pointer, _)| requirements(object, &pointer)).transpose()?.flatten();
        Ok(Some(Workload { replicas, requirements, components: Vec::new() }))
    }

    pub fn revise(&self, object: &mut Value, replicas: i32) {
        if let Size::Replicas(field) = self.size
            && !object["spec"][field].is_string()
        {
            set(object, &["spec", field], replicas.into());
        }
    }

    pub fn retain(&self, desired: &mut Value, observed: &Value) {
        if matches!(self.size, Size::Replicas("replicas")) {
            crate::retain::replicas(desired, observed);
        }
        (self.retain)(desired, observed);
    }

    pub fn healthy(&self, observed: &Value) -> bool {
        (self.healthy)(observed)
    }

    pub fn reflect(&self, observed: &Value) -> Option<Value> {
        self.summary.reflect(observed)
    }

    pub fn aggregate(&self, template: &Value, items: &[AggregatedStatusItem]) -> Option<Value> {
        self.summary.aggregate(template, items)
    }

    pub fn finished(&self, object: &Value) -> bool {
        self.summary.has_ended(&object["status"])
    }

    pub fn dependencies(&self, object: &Value) -> Needs {
        let values = |patterns: &'static [Pattern]| patterns.iter().flat_map(|it| matches(object, it)).map(|it| it.1);
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or_default();
        let loose = json!({"containers": values(self.containers).collect::<Vec<_>>()});
        let pod = |spec| json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": namespace}, "spec": spec});
        let mut found: BTreeSet<_> =
            values(self.pods).chain([&loose]).flat_map(|spec| dependencies::of(&pod(spec))).collect();
        for (kind, pattern) in self.references {
            let (api_version, kind) = kind.rsplit_once('/').unwrap_or(("v1", kind));
            let names = matches(object, pattern).into_iter().filter_map(|(_, reference)| name_in(reference, kind));
            found.extend(names.filter(|name| (kind, *name) != ("ServiceAccount", "default")).map(|name| Dependency {
                api_version: api_version.into(),
                kind: kind.into(),
                namespace: namespace.into(),
                name: name.into(),
            }));
        }
        let Needs { named, selected } = (self.implied)(object);
        found.extend(named);
        Needs { named: found.into_iter().collect(), selected }
    }
}

fn whole(components: Vec<Component>) -> Option<Workload> {
    match components.len() {
        0 => None,
        // The scheduler would divide the replicas of a lone component.
        1 => Some(Workload { replicas: 1, requirements: None, components }),
        _ => Some(Workload::of_components(components)),
    }
}

/// `None` if the reference says that it is to another kind, or to a cluster-scoped object.
fn name_in<'a>(reference: &'a Value, kind: &str) -> Option<&'a str> {
    let applies = reference["kind"].as_str().is_none_or(|named| named == kind) && reference["clusterScope"] != true;
    [reference, &reference["name"], &reference["templateName"]].into_iter().find_map(text).filter(|_| applies)
}

/// The values that are there, each with its pointer.
fn matches<'a>(root: &'a Value, pattern: &str) -> Vec<(String, &'a Value)> {
    pattern.split('/').skip(1).fold(vec![(String::new(), root)], |parents, step| {
        let children = parents.into_iter().flat_map(|(pointer, parent)| {
            let children: Vec<_> = match (step, parent) {
                ("*", Value::Array(list)) => list.iter().enumerate().map(|(at, it)| (at.to_string(), it)).collect(),
                ("*", Value::Object(map)) => map.iter().map(|(key, it)| (key.clone(), it)).collect(),
                _ => vec![(step.to_owned(), &parent[step])],
            };
            children.into_iter().map(move |(key, child)| (format!("{pointer}/{key}"), child))
        });
        children.filter(|(_, child)| !child.is_null()).collect()
    })
}

fn integer(object: &Value, pointer: &str) -> Result<Option<i32>, Error> {
    parse(object, pointer, "a 32-bit integer")
}

/// The part at `pointer`, whose pod is in its `template`.
fn component(object: &Value, pointer: &str, name: String, replicas: i32) -> Result<Component, Error> {
    Ok(Component { name, replicas, replica_requirements: requirements(object, &format!("{pointer}/template/spec"))? })
}

fn is_one_of(value: &Value, names: &[&str]) -> bool {
    value.as_str().is_some_and(|value| names.contains(&value))
}
