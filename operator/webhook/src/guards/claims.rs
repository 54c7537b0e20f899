//! What a Pull agent may say about its Cluster: only what nobody else has, and only what its token allowed.
//!
//! CEL cannot parse JSON, so the record of the agent's own values is read as text. An *entry* is one `"key":value` of
//! it, and the Cluster's values are written in the same form to be compared with those.

use pennant_crds::keys;
use serde_json::{Value, json};

use super::require;

const STRING: &str = r#""(?:\\.|[^"\\])*""#;
const TOPOLOGY: &str = "['provider', 'region', 'zones']";

/// The variables, and the validations that use them.
pub fn rules() -> (Vec<Value>, Vec<Value>) {
    let (mut variables, mut checks) = (Vec::new(), Vec::new());
    for (side, object) in [("old", "oldObject"), ("new", "object")] {
        let of = |path: &str| format!("{object} == null ? dyn({{}}) : dyn({object}.{path}.orValue({{}}))");
        let mut define = |name: &str, expression: String| variables.push(variable(side, name, &expression));
        define("labels", of("metadata.?labels"));
        define("annotations", of("metadata.?annotations"));
        define("spec", of("?spec"));
        define("record", format!("string(variables.{side}_annotations[?'{}'].orValue(''))", keys::DECLARED));
        for section in ["labels", "annotations", "spec"] {
            define(&format!("{section}_entries"), entries(side, section));
            define(&format!("{section}_recorded"), recorded(side, section));
        }
        let [labels, spec] = ["labels", "spec"].map(|section| format!("variables.{side}_{section}"));
        define("label_claims", format!("{labels}.map(k, string(k) + '=' + string({labels}[k]))"));
        define("zone_claims", format!("{spec}.?zones.orValue([]).map(z, string(z))"));
        for field in ["provider", "region"] {
            define(&format!("{field}_claims"), format!("[string({spec}.?{field}.orValue(''))].filter(c, c != '')"));
        }
    }
    for (section, field) in [("labels", "metadata.labels"), ("annotations", "metadata.annotations"), ("spec", "spec")] {
        checks.extend(ownership(section, field));
    }
    checks.extend([
        limit("label", "metadata.labels", keys::ALLOWED_LABELS),
        limit("provider", "spec.provider", keys::ALLOWED_PROVIDERS),
        limit("region", "spec.region", keys::ALLOWED_REGIONS),
        limit("zone", "spec.zones", keys::ALLOWED_ZONES),
    ]);
    checks.extend(["labels", "annotations"].map(reserved_keys));
    checks.extend([("spec", "taints"), ("metadata", "finalizers")].map(|(parent, field)| {
        let of = |object| format!("{object}.{parent}.?{field}.orValue([])");
        require(
            &format!("oldObject == null ? size({0}) == 0 : {0} == {1}", of("object"), of("oldObject")),
            &format!("{parent}.{field}: a Pull agent may not change them; ask an administrator"),
        )
    }));
    (variables, checks)
}

fn variable(side: &str, name: &str, expression: &str) -> Value {
    json!({"name": format!("{side}_{name}"), "expression": expression})
}

/// A list of `[key, entry]`, for the values that the Cluster has.
fn entries(side: &str, section: &str) -> String {
    let map = format!("variables.{side}_{section}");
    let keys = match section {
        "spec" => format!("{TOPOLOGY}.filter(k, k in {map} && size({map}[k]) > 0)"),
        _ => format!("{map}.filter(k, k != '{}')", keys::DECLARED),
    };
    let list = format!("'[' + {map}[k].map(item, strings.quote(item)).join(',') + ']'");
    let value = format!("type({map}[k]) == list ? {list} : strings.quote({map}[k])");
    format!("{keys}.map(k, [string(k), strings.quote(k) + ':' + ({value})])")
}

/// A list of the entries in one section of the record.
fn recorded(side: &str, section: &str) -> String {
    let text = format!(r#"variables.{side}_record.find(r'"{section}":\{{(?:{STRING}|[^"}}])*\}}')"#);
    format!(r"{text}.findAll(r'{STRING}:(?:{STRING}|\[[^\]]*\])')")
}

fn ownership(section: &str, field: &str) -> [Value; 2] {
    let [before, after, owned, claimed] =
        [("old", "entries"), ("new", "entries"), ("old", "recorded"), ("new", "recorded")]
            .map(|(side, part)| format!("variables.{side}_{section}_{part}"));
    let overwritten = format!("{before}.filter(p, !(p[1] in {owned}) && !(p in {after})).map(p, p[0])");
    // Or the agent could record another's value in one write, and change it in the next.
    let is_its_own = format!("{after}.exists(p, p[1] == e && {before}.all(o, o[0] != p[0] || o[1] in {owned}))");
    let is_outdated = format!("e in {owned} && !{before}.exists(o, o[1] == e)");
    [
        forbid_any(&overwritten, field, "was set by someone else, so an agent may not change or remove it"),
        require(
            &format!("{claimed}.all(e, {is_its_own} || ({is_outdated}))"),
            &format!("{field}: an agent may record in {} only values that it has set itself", keys::DECLARED),
        ),
    ]
}

fn limit(claim: &str, field: &str, annotation: &str) -> Value {
    let matches = "a.endsWith('*') ? c.startsWith(a.substring(0, size(a) - 1)) : a == c";
    let patterns =
        format!("string(variables.old_annotations[?'{annotation}'].orValue('*')).split(',').map(a, a.trim())");
    let beyond = format!(
        "variables.new_{claim}_claims.filter(c, !(c in variables.old_{claim}_claims) && !{patterns}.exists(a, {matches}))"
    );
    forbid_any(&beyond, field, &format!("is not allowed by the annotation {annotation}; ask an administrator"))
}

fn reserved_keys(section: &str) -> Value {
    let (prefix, declared, protected) = (keys::PENNANT_PREFIX, keys::DECLARED, keys::DELETION_PROTECTED);
    let added = format!(
        "variables.new_{section}.filter(k, !(k in variables.old_{section}) && k != '{declared}' \
         && (k.startsWith('{prefix}') || k == '{protected}'))"
    );
    forbid_any(&added, &format!("metadata.{section}"), "is reserved, so an agent may not set it")
}

/// Refuses a write unless the list `culprits` is empty, and names the first of them.
fn forbid_any(culprits: &str, field: &str, complaint: &str) -> Value {
    let mut check = require(&format!("size({culprits}) == 0"), &format!("{field}: a value {complaint}"));
    check["messageExpression"] = format!("'{field}: ' + string({culprits}[0]) + ' {complaint}'").into();
    check
}
