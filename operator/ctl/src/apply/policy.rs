//! The policy that goes with an object, and telling such policies from a user's own. Pure, but for [`Policies::read`].

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Context, ensure};
use kube::api::ApiResource;
use pennant_crds::keys;
use pennant_crds::policy::{ClusterPropagationPolicy, PropagationPolicy};
use pennant_engine::matching::{Policy, PolicyIndex, PolicyKey, Subject};
use pennant_engine::syntax;
use pennant_runtime::hash::Hash;
use pennant_runtime::object::{ObjectId, ObjectKey};
use serde_json::{Value, json};

use super::endpoint::{Address, Endpoint, explain, has_code, key_of, qualified, together};

const LONGEST_STEM: usize = 200;

/// A PropagationPolicy or, with no namespace, a ClusterPropagationPolicy.
pub fn address(key: ObjectKey) -> Address {
    let resource = match key.namespace() {
        Some(_) => ApiResource::erase::<PropagationPolicy>(&()),
        None => ApiResource::erase::<ClusterPropagationPolicy>(&()),
    };
    Address::new(resource, key)
}

/// What an object's policy is to be.
#[derive(Clone, Debug)]
pub struct Generated {
    pub address: Address,
    pub policy: Value,
    /// What the hub has under that name.
    pub stored: Option<Value>,
}

/// The propagation policies around some objects.
#[derive(Default)]
pub struct Policies {
    /// Every name that is taken, with the object that the policy was generated for, if it was.
    taken: HashMap<ObjectKey, Option<ObjectId>>,
    generated: HashMap<ObjectId, Vec<Value>>,
    index: PolicyIndex,
    /// The namespaces whose policies the user may not list. That of cluster policies is empty.
    hidden: BTreeSet<String>,
}

impl Policies {
    /// Reads all that can select these objects.
    pub async fn read(hub: &Endpoint, objects: impl Iterator<Item = &ObjectId>) -> anyhow::Result<Self> {
        let namespaces: BTreeSet<&str> = objects.map(|id| &*id.key.namespace).chain([""]).collect();
        let lists = namespaces.iter().map(async |namespace| {
            let Address { resource, id } = address(ObjectKey::new(namespace, ""));
            hub.list(&resource, id.key.namespace(), "", None).await
        });
        let (lists, mut policies) = (together(lists).await, Self::default());
        for (namespace, list) in namespaces.into_iter().zip(lists) {
            match list {
                Err(error) if has_code(&error, 403) => drop(policies.hidden.insert(namespace.to_owned())),
                Err(error) if has_code(&error, 404) => {}
                list => {
                    list.map_err(explain).context("cannot list the policies")?.iter().for_each(|it| policies.add(it))
                }
            }
        }
        Ok(policies)
    }

    /// Takes in a policy that the hub has.
    pub fn add(&mut self, policy: &Value) {
        self.insert(policy, generated_for(policy));
    }

    /// Takes in an object of the input. If it is a policy it is the user's own, whatever it looks like.
    pub fn add_input(&mut self, object: &Value) {
        let Address { resource, .. } = address(key_of(object));
        if object["apiVersion"] == *resource.api_version && object["kind"] == *resource.kind {
            self.insert(object, None);
        }
    }

    fn insert(&mut self, policy: &Value, object: Option<ObjectId>) {
        let key = key_of(policy);
        if let Ok(spec) = serde_json::from_value(policy["spec"].clone()) {
            self.index.insert(Policy { key: policy_key(&key), id: String::new(), spec });
        }
        if let Some(Some(earlier)) = self.taken.insert(key.clone(), object.clone()) {
            self.generated.entry(earlier).or_default().retain(|other| key_of(other) != key);
        }
        object.into_iter().for_each(|id| self.generated.entry(id).or_default().push(policy.clone()));
    }

    pub fn are_hidden(&self, object: &ObjectId) -> bool {
        self.hidden.contains(&*object.key.namespace)
    }

    pub fn is_generated(&self, object: &Address) -> bool {
        object.id == address(object.id.key.clone()).id && self.taken.get(&object.id.key).is_some_and(Option::is_some)
    }

    /// karmadactl leaves one for each API version in which it has applied the object.
    pub fn generated_for(&self, object: &ObjectId) -> &[Value] {
        self.generated.get(object).map(Vec::as_slice).unwrap_or_default()
    }

    /// The policy that sends `object` to `clusters`, or with none to all. `None` if the object never leaves the hub.
    /// `object` has the hub's form, and `stored` is what the hub has of it. Later calls take the result into account.
    pub fn generate(
        &mut self,
        object: &Value,
        stored: Option<&Value>,
        clusters: &[String],
    ) -> anyhow::Result<Option<Generated>> {
        let id = ObjectId::of(object).context("the object has no name")?;
        let api_version = object["apiVersion"].as_str().unwrap_or_default();
        if self.index.skips_api(api_version, &id.kind.kind) || !self.index.may_propagate(&subject(&id, &labels(object)))
        {
            return Ok(None);
        }
        ensure!(!self.are_hidden(&id), "you may not list the policies that could select it; ask for that right");
        let (earlier, holder) = (self.generated_for(&id), stored.and_then(holder));
        let holding = earlier.iter().find(|policy| Some(policy_key(&key_of(policy))) == holder);
        let stored = holding.or(earlier.first()).cloned();
        let mut policy = match stored.clone() {
            Some(policy) => policy,
            None => {
                let mut keys = names(&id).into_iter().map(|name| ObjectKey::new(&id.key.namespace, &name));
                blank(
                    &keys
                        .find(|key| !self.taken.contains_key(key))
                        .context("other policies have its policy's names")?,
                )
            }
        };
        aim(&mut policy, object, clusters);
        let mark = [qualified(&id.kind), id.key.to_string()].join("/");
        policy["metadata"]["annotations"][keys::GENERATED_FOR] = mark.into();
        self.insert(&policy, Some(id));
        Ok(Some(Generated { address: address(key_of(&policy)), policy, stored }))
    }

    /// Whether a policy selects this new object, or one that the caller may not read could.
    pub fn might_claim(&self, object: &Value) -> bool {
        !self.hidden.is_empty() || self.claimant(object, None).is_some()
    }

    /// The policy that holds the object once all policies so far are on the hub.
    pub fn claimant(&self, object: &Value, stored: Option<&Value>) -> Option<Address> {
        let (id, holder) = (ObjectId::of(object)?, stored.and_then(holder));
        let key = match holder {
            Some(unseen) if self.hidden.contains(unseen.namespace.as_deref().unwrap_or_default()) => unseen,
            _ => {
                let labels = stored.map(labels).into_iter().flatten().chain(labels(object)).collect();
                self.index.claim(&subject(&id, &labels), holder.as_ref())?.policy.key.clone()
            }
        };
        Some(address(ObjectKey::new(key.namespace.as_deref().unwrap_or_default(), &key.name)))
    }
}

pub fn blank(key: &ObjectKey) -> Value {
    let Address { resource, .. } = address(key.clone());
    let mut policy =
        json!({"apiVersion": resource.api_version, "kind": resource.kind, "metadata": {"name": *key.name}});
    key.namespace().into_iter().for_each(|namespace| policy["metadata"]["namespace"] = namespace.into());
    policy
}

/// Sets what the command line says, and leaves whatever a user has added.
pub fn aim(policy: &mut Value, object: &Value, clusters: &[String]) {
    let (key, spec) = (key_of(object), &mut policy["spec"]);
    let mut selector = json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "name": *key.name});
    key.namespace().into_iter().for_each(|namespace| selector["namespace"] = namespace.into());
    spec["resourceSelectors"] = json!([selector]);
    let mut affinity = spec["placement"]["clusterAffinity"].as_object().cloned().unwrap_or_default();
    affinity.remove("clusterNames");
    affinity.extend((!clusters.is_empty()).then(|| ("clusterNames".to_owned(), json!(clusters))));
    spec["placement"]["clusterAffinity"] = affinity.into();
}

/// A policy counts as generated while it selects one object by name and has that object's name for a policy. A copy
/// that a user has renamed, or one that now selects more, is theirs.
fn generated_for(policy: &Value) -> Option<ObjectId> {
    let [selector] = policy["spec"]["resourceSelectors"].as_array()?.as_slice() else { return None };
    let (key, api_version) = (key_of(policy), selector["apiVersion"].as_str()?);
    let id = ObjectId::new(api_version, selector["kind"].as_str()?, &key.namespace, selector["name"].as_str()?);
    let is_marked = policy["metadata"]["annotations"][keys::GENERATED_FOR].is_string();
    let is_named = (is_marked && names(&id).iter().any(|name| *name == *key.name))
        || karmadactl_name(&id, api_version) == *key.name;
    (is_named && selector["namespace"].as_str().unwrap_or(&key.namespace) == &*key.namespace).then_some(id)
}

/// In order of preference.
fn names(ObjectId { kind, key }: &ObjectId) -> Vec<String> {
    let mut readable = format!("{}-{}", key.name, kind.kind.to_lowercase());
    if !matches!(&*kind.group, "" | "apps") {
        readable = format!("{readable}-{}", kind.group);
    }
    let words: Vec<_> = readable.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = words.join("-").to_ascii_lowercase();
    let hash = Hash::of(&[&kind.group, &kind.kind, &key.name]).to_string();
    let hashed = format!("{}-{}", &stem[..stem.len().min(LONGEST_STEM)], &hash[..10]);
    syntax::is_domain(&readable).then_some(readable).into_iter().chain([hashed]).collect()
}

fn karmadactl_name(ObjectId { kind, key }: &ObjectId, api_version: &str) -> String {
    let version = api_version.rsplit('/').next().unwrap_or_default();
    let hash = pennant_engine::karmada_hash(&format!("{}{}/{version}, Kind={}", key.namespace, kind.group, kind.kind));
    format!("{}-{hash}", key.name.replace(':', ".").to_lowercase())
}

fn holder(stored: &Value) -> Option<PolicyKey> {
    let text = |key: &str| stored["metadata"]["annotations"][key].as_str().map(str::to_owned);
    let namespaced = text(keys::POLICY_NAME).map(|name| PolicyKey { namespace: text(keys::POLICY_NAMESPACE), name });
    namespaced.or_else(|| Some(PolicyKey { namespace: None, name: text(keys::CLUSTER_POLICY_NAME)? }))
}

pub fn policy_key(key: &ObjectKey) -> PolicyKey {
    PolicyKey { namespace: key.namespace().map(Into::into), name: key.name.to_string() }
}

pub fn labels(object: &Value) -> BTreeMap<String, String> {
    let entries = object["metadata"]["labels"].as_object().into_iter().flatten();
    entries.map(|(key, value)| (key.clone(), value.as_str().unwrap_or_default().to_owned())).collect()
}

fn subject<'a>(ObjectId { kind, key }: &'a ObjectId, labels: &'a BTreeMap<String, String>) -> Subject<'a> {
    Subject { group: &kind.group, kind: &kind.kind, namespace: key.namespace(), name: &key.name, labels }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn object(api_version: &str, kind: &str, name: &str) -> Value {
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": "default", "name": name}})
    }

    fn generate(policies: &mut Policies, object: &Value) -> Generated {
        policies.generate(object, None, &["one".into()]).unwrap().unwrap()
    }

    #[test]
    fn a_name_is_readable_unless_that_is_invalid_or_taken() {
        let (mut policies, long) = (Policies::default(), "a".repeat(253));
        for (api_version, kind, name, stem, hashed) in [
            ("apps/v1", "Deployment", "web", "web-deployment", false),
            ("batch/v1", "Job", "web", "web-job-batch", false),
            ("a.test/v1", "Role", "web", "web-role-a.test", false),
            ("a.test/v2", "Role", "web", "web-role-a.test", false),
            ("v1", "Batch", "web-job", "web-job-batch-", true),
            ("a.test/v1", "Role", "System::Web", "system-web-role-a-test-", true),
            ("a.test/v1", "Role", "system::web", "system-web-role-a-test-", true),
            ("v1", "Secret", &long, &long[..LONGEST_STEM], true),
        ] {
            let object = object(api_version, kind, name);
            let Generated { address, policy, stored } = generate(&mut policies, &object);
            let got = &*address.id.key.name;
            assert!(got.starts_with(stem) && (got != stem) == hashed && syntax::is_domain(got), "{got}");
            assert_eq!(stored.is_some(), api_version == "a.test/v2", "{got}");
            assert_eq!(generated_for(&policy), ObjectId::of(&object));
        }
    }

    #[test]
    fn only_a_generated_policy_is_used_again() {
        let nginx = object("apps/v1", "Deployment", "nginx");
        let ours = generate(&mut Policies::default(), &nginx).policy;
        let (selector, unmarked) =
            (&ours["spec"]["resourceSelectors"][0], |name| json!({"namespace": "default", "name": name}));
        for (case, pointer, value, is_generated) in [
            ("with more settings", "/spec/placement", json!({"clusterTolerations": []}), true),
            ("by karmadactl", "/metadata", unmarked("nginx-6d7f8d5f5b"), true),
            ("by hand", "/metadata", unmarked("nginx-deployment"), false),
            ("a copy", "/metadata/name", json!("mine"), false),
            ("widened", "/spec/resourceSelectors", json!([selector, selector]), false),
            ("for another object", "/spec/resourceSelectors/0/name", json!("web"), false),
        ] {
            let (mut policies, mut stored) = (Policies::default(), ours.clone());
            *stored.pointer_mut(pointer).unwrap() = value;
            policies.add(&stored);
            let generated = generate(&mut policies, &nginx);
            assert_eq!(generated.stored.is_some(), is_generated, "{case}");
            assert_eq!(generated.address.id.key == key_of(&stored), is_generated, "{case}");
        }
        let mut policies = Policies::default();
        policies.add(&ours);
        policies.add_input(&ours);
        assert!(policies.generated_for(&ObjectId::of(&nginx).unwrap()).is_empty());
    }

    #[test]
    fn what_never_leaves_the_hub_gets_none() {
        let policy = object("policy.karmada.io/v1alpha1", "OverridePolicy", "a");
        assert!(Policies::default().generate(&policy, None, &[]).unwrap().is_none());
    }
}
