//! Claims.

use pennant_engine::matching::{Policy, PolicyIndex, PolicyKey, SkippedApi, Skips, Subject};

use crate::fixtures::yaml;

/// `namespace/name`, or a bare name for a cluster policy.
pub fn key(text: &str) -> PolicyKey {
    let (namespace, name) = text.split_once('/').map_or((None, text), |(namespace, name)| (Some(namespace), name));
    PolicyKey { namespace: namespace.map(str::to_owned), name: name.to_owned() }
}

/// Each policy is its key, the fields of its ConfigMap selector, and more fields of its spec.
fn index(skips: Skips, policies: &[(&str, &str, &str)]) -> PolicyIndex {
    let mut index = PolicyIndex::new(skips);
    for (name, selector, rest) in policies {
        let spec = yaml(&format!("{{resourceSelectors: [{{apiVersion: v1, kind: ConfigMap, {selector}}}], {rest}}}"));
        index.insert(Policy { key: key(name), id: String::new(), spec });
    }
    index
}

fn claimant(index: &PolicyIndex, object: &str, labels: &str, current: Option<&str>) -> Option<String> {
    let (object, labels) = (key(object), &yaml(&format!("{{{labels}}}")));
    let subject =
        Subject { group: "", kind: "ConfigMap", namespace: object.namespace.as_deref(), name: &object.name, labels };
    index.claim(&subject, current.map(key).as_ref()).map(|claim| claim.policy.key.to_string())
}

const WEB: &str = "labelSelector: {matchLabels: {tier: web}}";

#[test]
fn the_best_policy_claims_and_keeps_unless_preempted() {
    let preempting = |priority: i32| format!("preemption: Always, priority: {priority}");
    for (case, policies, current, want) in [
        ("name over label", &[("ns/a", WEB, ""), ("ns/b", "name: app", "")][..], None, Some("ns/b")),
        ("label over kind", &[("ns/a", "", ""), ("ns/b", WEB, "")], None, Some("ns/b")),
        ("priority over name", &[("ns/a", "name: app", ""), ("ns/b", "", "priority: 1")], None, Some("ns/b")),
        ("alphabet", &[("ns/b", "", ""), ("ns/a", "", "")], None, Some("ns/a")),
        ("namespaced first", &[("all", "name: app", "priority: 9"), ("ns/a", "", "")], None, Some("ns/a")),
        (
            "name beats its labels",
            &[("ns/a", "name: app, labelSelector: {matchLabels: {a: b}}", "")],
            None,
            Some("ns/a"),
        ),
        (
            "foreign",
            &[("other/a", "namespace: ns", ""), ("ns/b", "namespace: other", ""), ("c", "namespace: other", "")],
            None,
            None,
        ),
        ("malformed", &[("ns/a", "labelSelector: {matchExpressions: [{key: a, operator: NotIn}]}", "")], None, None),
        ("sticky", &[("all", "", ""), ("ns/a", "name: app", "priority: 9")], Some("all"), Some("all")),
        ("fell out", &[("ns/a", "name: other", ""), ("ns/b", "", "")], Some("ns/a"), Some("ns/b")),
        ("gone", &[("ns/b", "", "")], Some("ns/a"), Some("ns/b")),
        ("preempts lower", &[("ns/a", "", ""), ("ns/b", "name: app", &preempting(1))], Some("ns/a"), Some("ns/b")),
        ("not equal", &[("ns/b", "", ""), ("ns/a", "name: app", &preempting(0))], Some("ns/b"), Some("ns/b")),
        (
            "any cluster policy",
            &[("all", "", "priority: 9"), ("ns/a", "name: app", &preempting(0))],
            Some("all"),
            Some("ns/a"),
        ),
        ("never upwards", &[("ns/a", "", ""), ("all", "name: app", &preempting(9))], Some("ns/a"), Some("ns/a")),
    ] {
        let index = index(Skips::default(), policies);
        assert_eq!(claimant(&index, "ns/app", "tier: web", current).as_deref(), want, "{case}");
    }
}

#[test]
fn a_replaced_or_removed_policy_selects_nothing() {
    let mut index = index(Skips::default(), &[("ns/a", "name: old", ""), ("ns/a", "name: new", "")]);
    assert_eq!(claimant(&index, "ns/old", "", None), None);
    assert_eq!(claimant(&index, "ns/new", "", None).as_deref(), Some("ns/a"));
    assert!(index.remove(&key("ns/a")).is_some());
    assert_eq!(claimant(&index, "ns/new", "", Some("ns/a")), None);
}

#[test]
fn some_objects_are_out_of_reach() {
    let skips = Skips { namespaces: vec!["tmp-.*|lab".parse().unwrap()], ..Skips::default() };
    let index = index(skips, &[("kind", "", "priority: 1"), ("named", "name: cni", "")]);
    for (object, labels, want) in [
        ("labs/cni", "", Some("kind")),
        ("lab/cni", "", None),
        ("kube-system/cni", "", Some("named")),
        ("kube-system/other", "", None),
        ("karmada-system/cni", "", None),
        ("karmada-es-a/cni", "", None),
        ("ns/kube-root-ca.crt", "", None),
        ("ns/cni", "resourcetemplate.karmada.io/claimed-by: other", None),
    ] {
        assert_eq!(claimant(&index, object, labels, None).as_deref(), want, "{object}");
    }
}

#[test]
fn a_selector_matches_any_version_of_its_own_group_and_scope() {
    let mut index = PolicyIndex::default();
    let spec = yaml("resourceSelectors: [{apiVersion: a.test/v1beta1, kind: Thing}]");
    index.insert(Policy { key: key("ns/p"), id: String::new(), spec });
    let labels = &Default::default();
    let version = |group, namespace| {
        index
            .claim(&Subject { group, kind: "Thing", namespace, name: "x", labels }, None)
            .map(|claim| claim.api_version)
    };
    assert_eq!(version("a.test", Some("ns")).as_deref(), Some("a.test/v1beta1"));
    assert_eq!([version("b.test", Some("ns")), version("a.test", None)], [None, None]);
}

#[test]
fn apis_are_skipped_by_group_version_or_kind() {
    let apis = ["a.test", "b.test/v1", "c.test/v1/One,Two", "v1/Secret"].map(|entry| entry.parse().unwrap()).into();
    let index = PolicyIndex::new(Skips { apis, ..Skips::default() });
    for (api_version, kind, want) in [
        ("a.test/v9", "Any", true),
        ("b.test/v1", "Any", true),
        ("b.test/v2", "Any", false),
        ("c.test/v1", "Two", true),
        ("c.test/v1", "Three", false),
        ("v1", "Secret", true),
        ("v1", "Event", true),
        ("v1", "Service", false),
        ("work.karmada.io/v1alpha1", "Work", true),
    ] {
        assert_eq!(index.skips_api(api_version, kind), want, "{api_version} {kind}");
    }
    for entry in ["", "a/b/c/d", "a.test,b.test", "v1/"] {
        assert!(entry.parse::<SkippedApi>().is_err(), "{entry}");
    }
}
