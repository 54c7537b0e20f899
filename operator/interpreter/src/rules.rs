//! What the hub's customizations, webhook configurations and CRDs say, as one value that is replaced whole.

use std::collections::HashMap;
use std::sync::Arc;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::ResourceExt;
use kube::api::ApiResource;
use kube::runtime::watcher::Event;
use parking_lot::Mutex;
use pennant_crds::config::{
    CustomizationTarget, Operation, ResourceInterpreterCustomization, WebhookConfiguration, WebhookConfigurationKind,
};
use pennant_runtime::cache::Cache;
use pennant_runtime::hash::Hash;
use pennant_runtime::object::Raw;
use pennant_runtime::server::{self, Server};
use pennant_runtime::watch::Scope;
use tokio::sync::watch;

use crate::definition::{self, Definition};
use crate::hook::Hook;

#[derive(Default)]
pub struct Rules {
    pub loaded: bool,
    /// By API version, then by kind.
    kinds: HashMap<String, HashMap<String, KindRules>>,
    /// In the order in which they are tried.
    webhooks: Vec<Arc<Hook>>,
}

#[derive(Default)]
struct KindRules {
    /// By the name of their customization.
    scripts: Vec<(Operation, Arc<Hook>)>,
    definition: Option<Arc<Definition>>,
}

impl Rules {
    pub fn of_scripts(customizations: &[ResourceInterpreterCustomization]) -> Self {
        let mut sorted: Vec<_> = customizations.iter().collect();
        sorted.sort_by_key(|customization| customization.name_any());
        let mut rules = Self { loaded: true, ..Self::default() };
        sorted.into_iter().for_each(|customization| rules.add(&Customization::new(customization)));
        rules
    }

    /// At most one, but for the scripts that find dependencies, which add up.
    pub fn hooks(&self, api_version: &str, kind: &str, operation: Operation) -> Vec<Arc<Hook>> {
        let scripts = self.kind(api_version, kind).into_iter().flat_map(|rules| &rules.scripts);
        let scripts = scripts.filter(|(answered, _)| *answered == operation).map(|(_, hook)| hook.clone());
        let most = if operation == Operation::InterpretDependency { usize::MAX } else { 1 };
        let mut hooks: Vec<_> = scripts.take(most).collect();
        if hooks.is_empty() {
            hooks.extend(self.webhooks.iter().find(|hook| hook.serves(api_version, kind, operation)).cloned());
        }
        hooks
    }

    pub fn definition(&self, api_version: &str, kind: &str) -> Option<&Arc<Definition>> {
        self.kind(api_version, kind)?.definition.as_ref()
    }

    pub fn revision(&self, api_version: &str, kind: &str, operation: Operation) -> Option<Hash> {
        let hooks = self.hooks(api_version, kind, operation);
        if hooks.is_empty() {
            return self.definition(api_version, kind)?.revision(operation);
        }
        Some(Hash::of(&hooks.iter().map(|hook| hook.revision).collect::<Vec<_>>()))
    }

    fn kind(&self, api_version: &str, kind: &str) -> Option<&KindRules> {
        self.kinds.get(api_version)?.get(kind)
    }

    fn entry(&mut self, CustomizationTarget { api_version, kind }: &CustomizationTarget) -> &mut KindRules {
        self.kinds.entry(api_version.clone()).or_default().entry(kind.clone()).or_default()
    }

    fn add(&mut self, Customization { target, scripts }: &Customization) {
        self.entry(target).scripts.extend(scripts.iter().cloned());
    }
}

struct Customization {
    target: CustomizationTarget,
    scripts: Vec<(Operation, Arc<Hook>)>,
}

impl Customization {
    fn new(customization: &ResourceInterpreterCustomization) -> Self {
        let (name, spec) = (customization.name_any(), &customization.spec);
        let hook = |(operation, source)| (operation, Arc::new(Hook::script(&name, operation, source)));
        Self { target: spec.target.clone(), scripts: spec.customizations.iter().map(hook).collect() }
    }
}

#[derive(Default)]
struct Sources {
    customizations: Cache<Customization>,
    webhooks: Cache<Vec<Arc<Hook>>>,
    definitions: Cache<Vec<(CustomizationTarget, Arc<Definition>)>>,
}

impl Sources {
    fn on_customization(&mut self, event: Event<Raw>) -> usize {
        let digest = |raw: &Raw| Some(Customization::new(&raw.parse_or_skip("ResourceInterpreterCustomization")?));
        self.customizations.observe(event, digest).len()
    }

    fn on_webhooks(&mut self, event: Event<Raw>) -> usize {
        let digest = |raw: &Raw| {
            let WebhookConfiguration { webhooks } = raw.parse_or_skip("ResourceInterpreterWebhookConfiguration")?;
            Some(webhooks.into_iter().map(|webhook| Arc::new(Hook::webhook(&raw.key().name, webhook))).collect())
        };
        self.webhooks.observe(event, digest).len()
    }

    fn on_definition(&mut self, event: Event<Raw>) -> usize {
        self.definitions.observe(event, definition::digest).iter().filter(|change| change.old != change.new).count()
    }

    fn are_synced(&self) -> bool {
        self.customizations.is_synced() && self.webhooks.is_synced() && self.definitions.is_synced()
    }

    fn rules(&self) -> Rules {
        let mut rules = Rules { loaded: true, ..Rules::default() };
        self.customizations.iter(None).for_each(|(_, customization)| rules.add(customization));
        for (target, definition) in self.definitions.iter(None).flat_map(|(_, versions)| versions.iter()) {
            rules.entry(target).definition = Some(definition.clone());
        }
        rules.webhooks = self.webhooks.iter(None).flat_map(|(_, hooks)| hooks.iter().cloned()).collect();
        rules.webhooks.sort_by(|one, other| one.name.cmp(&other.name));
        rules
    }
}

/// Gives the number of changes.
type Intake = fn(&mut Sources, Event<Raw>) -> usize;

fn inputs() -> [(ApiResource, Intake); 3] {
    [
        (ApiResource::erase::<ResourceInterpreterCustomization>(&()), Sources::on_customization),
        (ApiResource::erase::<WebhookConfigurationKind>(&()), Sources::on_webhooks),
        (ApiResource::erase::<CustomResourceDefinition>(&()), Sources::on_definition),
    ]
}

/// Never ends.
pub async fn follow(hub: Server, publish: watch::Sender<Arc<Rules>>) {
    let (hub, publish, sources) = (&hub, &publish, &Mutex::new(Sources::default()));
    let [scripts, webhooks, definitions] = inputs().map(|(resource, take)| async move {
        let handle = |event| {
            let mut sources = sources.lock();
            let is_news = take(&mut sources, event) > 0 || !publish.borrow().loaded;
            if is_news && sources.are_synced() {
                publish.send_replace(Arc::new(sources.rules()));
            }
        };
        pennant_runtime::watch::follow(hub, &resource, Scope::default(), handle).await;
    });
    tokio::join!(scripts, webhooks, definitions);
}

pub async fn read(hub: &Server) -> Result<Rules, server::Error> {
    let mut sources = Sources::default();
    for (resource, take) in inputs() {
        for object in pennant_runtime::watch::list(hub, &resource, Scope::default()).await? {
            take(&mut sources, Event::InitApply(object));
        }
    }
    Ok(sources.rules())
}

/// One reader's view of how the rules change. It misses nothing by being slow.
pub struct Changes {
    rules: watch::Receiver<Arc<Rules>>,
    seen: Arc<Rules>,
}

pub struct Change {
    old: Arc<Rules>,
    new: Arc<Rules>,
}

impl Changes {
    pub(crate) fn new(mut rules: watch::Receiver<Arc<Rules>>) -> Self {
        let seen = rules.borrow_and_update().clone();
        Self { rules, seen }
    }

    /// `None` if the rules are fixed.
    pub async fn changed(&mut self) -> Option<Change> {
        self.rules.changed().await.ok()?;
        let new = self.rules.borrow_and_update().clone();
        Some(Change { old: std::mem::replace(&mut self.seen, new.clone()), new })
    }
}

impl Change {
    /// Whether one of these operations may now have another answer for this kind.
    pub fn affects(&self, api_version: &str, kind: &str, operations: &[Operation]) -> bool {
        let differs = |operation: &Operation| {
            self.old.revision(api_version, kind, *operation) != self.new.revision(api_version, kind, *operation)
        };
        operations.iter().any(differs)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn customization(name: &str, kind: &str, field: &str, text: &str) -> ResourceInterpreterCustomization {
        let target = json!({"apiVersion": "example.test/v1", "kind": kind});
        let spec = json!({"target": target, "customizations": {field: {"luaScript": text}}});
        serde_json::from_value(json!({"metadata": {"name": name}, "spec": spec})).unwrap()
    }

    fn webhook(name: &str, operations: Value, groups: Value) -> Arc<Hook> {
        let rule = json!({"operations": operations, "apiGroups": groups, "apiVersions": ["*"], "kinds": ["Widget"]});
        let webhook = json!({"name": name, "clientConfig": {}, "rules": [rule], "interpreterContextVersions": []});
        Arc::new(Hook::webhook("c", serde_json::from_value(webhook).unwrap()))
    }

    #[test]
    fn the_first_script_answers_and_else_the_first_webhook() {
        let mut rules = Rules::of_scripts(&[
            customization("b", "Widget", "retention", "x"),
            customization("a", "Widget", "retention", "x"),
            customization("c", "Widget", "dependencyInterpretation", "x"),
            customization("d", "Widget", "dependencyInterpretation", "x"),
            customization("empty", "Widget", "healthInterpretation", ""),
        ]);
        rules.webhooks = vec![
            webhook("core", json!(["*"]), json!([""])),
            webhook("some", json!(["Retain", "InterpretHealth"]), json!(["example.test"])),
            webhook("all", json!(["*"]), json!(["*"])),
        ];
        for (api_version, kind, operation, want) in [
            ("example.test/v1", "Widget", Operation::Retain, &["a"][..]),
            ("example.test/v1", "Widget", Operation::InterpretDependency, &["c", "d"]),
            ("example.test/v1", "Widget", Operation::InterpretHealth, &["c/some"]),
            ("example.test/v1", "Widget", Operation::ReviseReplica, &["c/all"]),
            ("example.test/v2", "Widget", Operation::Retain, &["c/some"]),
            ("v1", "Widget", Operation::Retain, &["c/core"]),
            ("example.test/v1", "Gadget", Operation::Retain, &[]),
        ] {
            let names: Vec<_> = rules.hooks(api_version, kind, operation).iter().map(|it| it.name.clone()).collect();
            assert_eq!(names, want, "{api_version} {kind} {operation}");
        }
    }

    #[test]
    fn a_change_affects_only_its_own_kind_and_operation() {
        let rules = |text| {
            let other = customization("other", "Gadget", "retention", "x");
            Arc::new(Rules::of_scripts(&[customization("a", "Widget", "retention", text), other]))
        };
        for (old, new, want) in [("x", "x", false), ("x", "y", true), ("", "x", true), ("x", "", true)] {
            let change = Change { old: rules(old), new: rules(new) };
            assert_eq!(change.affects("example.test/v1", "Widget", &[Operation::Retain]), want);
            assert!(!change.affects("example.test/v1", "Widget", &Operation::ALL[1..]));
            assert!(!change.affects("example.test/v1", "Gadget", &Operation::ALL));
        }
    }
}
