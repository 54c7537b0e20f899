//! Rendering one cluster's copy.

use pennant_engine::overrides::{OverrideIndex, check_variables};
use serde_json::{Value, json};

use crate::fixtures::{cluster, yaml};
use crate::matching::key;

const HOSTILE: &str = "x\"}\nadmin: true # ${cluster.name}";

fn object(api_version: &str, kind: &str, rest: &str) -> Value {
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": "ns", "name": "app"}});
    json_patch::merge(&mut object, &yaml(&format!("{{{rest}}}")));
    object
}

/// Each policy is its key and its spec.
fn render(mut object: Value, policies: &[(&str, &str)]) -> Result<Value, String> {
    let mut index = OverrideIndex::default();
    for (name, spec) in policies {
        index.insert(key(name), yaml(&format!("{{{spec}}}")));
    }
    let metadata = json!({"labels": {"example.test/site": "7"}, "annotations": {"note": HOSTILE}});
    let cluster = cluster("east", 0, &json!({"metadata": metadata, "spec": {"region": "eu"}}));
    index.apply(&mut object, &cluster).map(|_| object).map_err(|error| error.to_string())
}

fn rule(overriders: &str) -> String {
    format!("overrideRules: [{{overriders: {{{overriders}}}}}]")
}

fn expanding(overriders: &str) -> String {
    format!("overrideRules: [{{expandVariables: true, overriders: {{{overriders}}}}}]")
}

#[test]
fn cluster_policies_go_first_then_looser_selectors_then_names() {
    let add = |word: &str| format!("argsOverrider: [{{containerName: c, operator: add, value: [{word}]}}]");
    let selecting = |fields: &str, word: &str| {
        let selector = format!("{{apiVersion: v1, kind: Pod, {fields}}}");
        format!("resourceSelectors: [{selector}, {selector}], {}", rule(&add(word)))
    };
    let first = format!(
        "plaintext: [{{path: /spec/containers/0/args/-, operator: add, value: plain}}], {},
         labelsOverrider: [{{operator: add, value: {{seen: 'yes'}}}}]",
        add("cluster")
    );
    let policies = [
        ("ns/a", selecting("name: app", "name")),
        ("ns/b", selecting("labelSelector: {matchLabels: {seen: 'yes'}}", "label")),
        ("ns/d", selecting("", "kind")),
        ("ns/c", format!("overriders: {{{}}}", add("old-style"))),
        ("ns/elsewhere", format!("targetCluster: {{exclude: [east]}}, overriders: {{{}}}", add("never"))),
        ("other/a", rule(&add("never"))),
        ("z", rule(&first)),
    ];
    let policies = policies.each_ref().map(|(name, spec)| (*name, spec.as_str()));
    let pod = render(object("v1", "Pod", "spec: {containers: [{name: c}]}"), &policies).unwrap();
    assert_eq!(pod["spec"]["containers"][0]["args"], json!(["cluster", "plain", "old-style", "kind", "label", "name"]));
}

#[test]
fn init_containers_and_cron_jobs_are_reached() {
    let cron = |pod: &str| {
        object("batch/v1", "CronJob", &format!("spec: {{jobTemplate: {{spec: {{template: {{spec: {{{pod}}}}}}}}}}}"))
    };
    let spec = rule(
        "imageOverrider: [{component: Registry, operator: replace, value: eu.test}],
         commandOverrider: [{containerName: init, operator: remove, value: [-x]}]",
    );
    assert_eq!(
        render(
            cron("initContainers: [{name: init, image: a, command: [sh, -x]}], containers: [{name: c, image: b}]"),
            &[("o", &spec)]
        ),
        Ok(cron(
            "initContainers: [{name: init, image: eu.test/a, command: [sh]}], containers: [{name: c, image: eu.test/b}]"
        ))
    );
}

#[test]
fn a_variable_is_only_ever_text() {
    let set = "[{subPath: /note, operator: add, value: '${cluster.annotations.note}'},
                {subPath: /site, operator: add, value: ['${cluster.labels.example.test/site}']}]";
    let spec = expanding(&format!(
        "fieldOverrider: [{{fieldPath: /data/j, json: {set}}}, {{fieldPath: /data/k, yaml: {set}}}],
         plaintext: [{{path: /data/host, operator: add, value: '${{cluster.name}}.${{cluster.region}} $${{HOME}} $(PWD)'}}]"
    ));
    let config = object("v1", "ConfigMap", "data: {j: '{}', k: 'keep: 1'}");
    let data = &render(config, &[("o", &spec)]).unwrap()["data"];
    let parsed = |key: &str| yaml::<Value>(data[key].as_str().unwrap());
    assert_eq!(parsed("j"), json!({"note": HOSTILE, "site": ["7"]}));
    assert_eq!(parsed("k"), json!({"keep": 1, "note": HOSTILE, "site": ["7"]}));
    assert_eq!(data["host"], "east.eu ${HOME} $(PWD)");
}

#[test]
fn embedded_yaml_keeps_its_types() {
    let document =
        "a: 'no'\nb: '1.10'\nc: '010'\nd: 'null'\ne: 1.5\nf: true\ng: ''\nh: '12:30'\ni: null\nj: {}\nk: []\n";
    let mut config = object("v1", "ConfigMap", "");
    config["data"] = json!({"doc": document});
    let spec = rule("fieldOverrider: [{fieldPath: /data/doc, yaml: [{subPath: /e, operator: replace, value: 1.5}]}]");
    let rendered = render(config, &[("o", &spec)]).unwrap();
    let text = rendered["data"]["doc"].as_str().unwrap();
    assert_eq!(yaml::<Value>(text), yaml::<Value>(document));
    // Unquoted, a YAML 1.1 reader would take these for a boolean, an octal and a base-60 number.
    for line in ["a: no", "c: 010", "h: 12:30"] {
        assert!(!text.contains(line), "{text}");
    }
}

#[test]
fn embedded_yaml_keeps_the_values_that_kubernetes_would_read() {
    let spec = rule("fieldOverrider: [{fieldPath: /data/doc, yaml: [{subPath: /gone, operator: remove}]}]");
    let rewrite = |value: &str| {
        let mut config = object("v1", "ConfigMap", "");
        config["data"] = json!({"doc": format!("gone: &base {{port: 80}}\nv: {value}\n")});
        let rendered = render(config, &[("o", &spec)]);
        rendered.map(|config| config["data"]["doc"].as_str().unwrap().trim_start_matches("v:").trim().to_owned())
    };
    for (value, want) in [
        ("0644", "420"),
        ("-010", "-8"),
        ("0o644", "420"),
        ("0x1F", "31"),
        ("0", "0"),
        ("0.5", "0.5"),
        ("1.0", "1.0"),
        ("1.10", "1.1"),
        ("18446744073709551615", "18446744073709551615"),
        ("-9223372036854775807", "-9223372036854775807"),
        ("yes", "true"),
        ("off", "false"),
        ("~", "null"),
        ("", "null"),
        ("2026-01-01", "\"2026-01-01\""),
        ("*base", "port: 80"),
        ("{<<: *base}", "port: 80"),
        ("!!str 1", "\"1\""),
    ] {
        assert_eq!(rewrite(value).as_deref(), Ok(want), "{value}");
    }
    for text in ["0644", "0189", "1_000", "1e3", "0x1F", "1.10", "on", "y", "~", "2026-01-01T10:00:00Z"] {
        assert_eq!(rewrite(&format!("'{text}'")), Ok(format!("\"{text}\"")));
    }
    for value in ["!secret db", "!Sub [a]", "!Ref {a: b}", ".inf"] {
        assert!(rewrite(value).is_err_and(|error| error.contains("without custom tags")), "{value}");
    }
}

#[test]
fn variables_are_opt_in_and_checked() {
    let spec = rule("plaintext: [{path: /data, operator: add, value: {a: '${HOME}'}}]");
    assert_eq!(render(object("v1", "ConfigMap", ""), &[("o", &spec)]).unwrap()["data"]["a"], "${HOME}");
    for (text, valid) in [
        ("${cluster.provider}", true),
        ("$${x}", true),
        ("${HOME}", false),
        ("${cluster.name", false),
        ("${cluster.labels.}", false),
    ] {
        assert_eq!(check_variables(text).is_ok(), valid, "{text}");
    }
}

#[test]
fn an_error_names_policy_rule_and_path_but_no_value() {
    let secret = object("v1", "Secret", "stringData: {doc: '{hunter2', image: app}");
    let plain = |path: &str, operator: &str, value: &str| {
        format!("plaintext: [{{path: '{path}', operator: {operator}, value: {value}}}]")
    };
    for (overriders, want) in [
        (plain("/spec/x", "replace", "hunter2"), ".plaintext[0]: nothing is at /spec/x"),
        (plain("/spec/x", "add", "hunter2"), ".plaintext[0]: cannot add /spec/x"),
        (plain("/type", "add", "'${hunter2}'"), ".plaintext[0]: unknown variable at byte 0"),
        (plain("/type", "add", "'${cluster.provider}'"), ".plaintext[0]: ${cluster.provider} is not set on cluster east"),
        (plain("/metadata/namespace", "replace", "hunter2"), ": no override may change /metadata/namespace"),
        (plain("/metadata", "replace", "{name: hunter2}"), ": no override may change /metadata/name"),
        (plain("", "replace", "hunter2"), ": no override may change /apiVersion"),
        (plain("/metadata/labels/a", "add", "1"), ": /metadata/labels is not a map of strings"),
        (
            "labelsOverrider: [{operator: add, value: {karmada.io/managed: hunter2}}]".to_owned(),
            ": no override may change /metadata/labels/karmada.io~1managed",
        ),
        (
            "fieldOverrider: [{fieldPath: /stringData/doc, yaml: [{subPath: /a, operator: remove}]}]".to_owned(),
            ".fieldOverrider[0]: /stringData/doc is not a single YAML document",
        ),
        (
            "imageOverrider: [{predicate: {path: /stringData/image}, component: Tag, operator: replace, value: '${cluster.annotations.note}'}]".to_owned(),
            ".imageOverrider[0]: the variables give neither a valid tag nor a digest",
        ),
    ] {
        let error = render(secret.clone(), &[("ns/o", &expanding(&overriders))]).unwrap_err();
        assert!(error.starts_with(&format!("OverridePolicy ns/o: spec.overrideRules[0].overriders{want}")), "{error}");
        assert!(!error.contains("hunter2"), "{error}");
    }
}

#[test]
fn replacing_all_labels_spares_pennants_own() {
    let config = object("v1", "ConfigMap", "metadata: {labels: {karmada.io/managed: 'true', old: x}}");
    let spec = rule("plaintext: [{path: /metadata/labels, operator: replace, value: {new: x}}]");
    let want = object("v1", "ConfigMap", "metadata: {labels: {karmada.io/managed: 'true', new: x}}");
    assert_eq!(render(config, &[("ns/o", &spec)]), Ok(want));
}

#[test]
fn only_a_cluster_policy_changes_rbac() {
    let role = object("rbac.authorization.k8s.io/v1", "Role", "rules: []");
    let widen = rule("plaintext: [{path: /rules/-, operator: add, value: {verbs: ['*']}}]");
    assert!(render(role.clone(), &[("ns/o", &widen)]).unwrap_err().contains("only a ClusterOverridePolicy"));
    assert_eq!(render(role.clone(), &[("o", &widen)]).unwrap()["rules"], json!([{"verbs": ["*"]}]));
    let harmless = rule("imageOverrider: [{component: Tag, operator: remove}]");
    assert_eq!(render(role.clone(), &[("ns/o", &harmless)]), Ok(role));
}
