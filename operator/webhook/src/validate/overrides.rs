//! OverridePolicy and ClusterOverridePolicy.
//!
//! The engine judges what an override does to each object. This refuses what would fail on any of them.

use json_patch::jsonptr::Pointer;
use pennant_crds::{
    keys,
    policy::{ClusterAffinity, FieldOverrider, LabelAnnotationOverrider, OverrideSpec, OverriderOperator, Overriders},
};
use pennant_engine::overrides::check_variables;
use pennant_engine::syntax;
use serde_json::Value;

use super::{SPEC, selectors};
use crate::findings::{Field, Findings};

const OWN_KEY: &str = "is a key that only Pennant sets; use another";

type Syntax = fn(&str) -> Result<(), &'static str>;

pub fn check(findings: &mut Findings, spec: &OverrideSpec, namespace: Option<&str>) {
    selectors::resources(findings, &spec.resource_selectors, namespace);
    for (at, selector) in SPEC.each("resourceSelectors", &spec.resource_selectors) {
        if namespace.is_some() && selector.api_version.starts_with("rbac.authorization.k8s.io/") {
            findings.refuse(at, "an OverridePolicy may not change RBAC objects; use a ClusterOverridePolicy");
        }
    }

    if spec.overriders != Overriders::default() {
        findings.warn(SPEC.child("overriders"), "is deprecated; move it and targetCluster into overrideRules");
    }
    Rule { findings, expands: false }.check(SPEC, spec.target_cluster.as_ref(), &spec.overriders);
    for (at, rule) in SPEC.each("overrideRules", &spec.override_rules) {
        Rule { findings, expands: rule.expand_variables }.check(at, rule.target_cluster.as_ref(), &rule.overriders);
    }
}

struct Rule<'a> {
    findings: &'a mut Findings,
    expands: bool,
}

impl Rule<'_> {
    fn check(&mut self, at: Field<'_>, target: Option<&ClusterAffinity>, overriders: &Overriders) {
        if let Some(target) = target {
            selectors::clusters(self.findings, at.child("targetCluster"), target);
        }
        let at = at.child("overriders");
        let Overriders {
            plaintext,
            image_overrider,
            command_overrider,
            args_overrider,
            labels_overrider,
            annotations_overrider,
            field_overrider,
        } = overriders;

        for (at, image) in at.each("imageOverrider", image_overrider) {
            if let Some(predicate) = &image.predicate {
                self.findings.require(at.child("predicate.path"), changeable(&predicate.path));
            }
            self.text(at.child("value"), &image.value);
        }
        for (at, list) in at.each("commandOverrider", command_overrider).chain(at.each("argsOverrider", args_overrider))
        {
            for (at, item) in at.each("value", &list.value) {
                self.text(at, item);
            }
        }
        for (at, overrider) in at.each("labelsOverrider", labels_overrider) {
            self.metadata(at, overrider, syntax::label_key, syntax::label_value);
        }
        for (at, overrider) in at.each("annotationsOverrider", annotations_overrider) {
            self.metadata(at, overrider, syntax::annotation_key, |_| Ok(()));
        }
        for (at, overrider) in at.each("fieldOverrider", field_overrider) {
            self.document(at, overrider);
        }
        for (at, operation) in at.each("plaintext", plaintext) {
            self.findings.require(at.child("path"), changeable(&operation.path));
            match &operation.value {
                Some(value) => self.value(at.child("value"), value),
                None if operation.operator == OverriderOperator::Remove => {}
                None => {
                    self.findings.warn(at.child("value"), "is missing, so null is written; give one, or use remove")
                }
            }
        }
    }

    fn metadata(&mut self, at: Field<'_>, overrider: &LabelAnnotationOverrider, keys: Syntax, values: Syntax) {
        let at = at.child("value");
        for (key, value) in &overrider.value {
            let at = at.key(key);
            self.findings.require(at, if keys::is_own(key) { Err(OWN_KEY) } else { keys(key) });
            if self.text(at, value) {
                self.findings.require(at, values(value));
            }
        }
    }

    fn document(&mut self, at: Field<'_>, overrider: &FieldOverrider) {
        self.findings.require(at.child("fieldPath"), changeable(&overrider.field_path));
        for (at, operation) in at.each("json", &overrider.json).chain(at.each("yaml", &overrider.yaml)) {
            self.findings.require(at.child("subPath"), pointer(&operation.sub_path));
            let at = at.child("value");
            match (&operation.value, operation.operator == OverriderOperator::Remove) {
                (Some(value), false) => self.value(at, value),
                (Some(_), true) => self.findings.refuse(at, "remove takes no value; leave it out"),
                (None, false) => self.findings.refuse(at, "add and replace need a value; give one, or use remove"),
                (None, true) => {}
            }
        }
    }

    fn value(&mut self, at: Field<'_>, value: &Value) {
        match value {
            Value::String(text) => _ = self.text(at, text),
            Value::Array(items) => items.iter().for_each(|item| self.value(at, item)),
            Value::Object(fields) => fields.values().for_each(|field| self.value(at, field)),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    /// Tells whether the text arrives as it stands, and so can be judged now.
    fn text(&mut self, at: Field<'_>, text: &str) -> bool {
        if !text.contains("${") {
            return true;
        }
        if self.expands {
            self.findings.require(at, check_variables(text));
        } else if text.contains("${cluster.") {
            self.findings.warn(at, "has a variable that stays as written; set expandVariables: true on its rule");
        }
        !self.expands
    }
}

fn pointer(path: &str) -> Result<&Pointer, &'static str> {
    Pointer::parse(path)
        .map_err(|_| "is not a JSON pointer; start it with '/', and within a key write '/' as ~1 and '~' as ~0")
}

fn changeable(path: &str) -> Result<(), &'static str> {
    let tokens: Vec<_> = pointer(path)?.tokens().map(|token| token.decoded().into_owned()).collect();
    match tokens.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["apiVersion" | "kind", ..] | ["metadata", "name" | "namespace", ..] => {
            Err("an override may not change apiVersion, kind, name or namespace; make a second template instead")
        }
        ["metadata", "labels" | "annotations", key, ..] if keys::is_own(key) => Err(OWN_KEY),
        _ => Ok(()),
    }
}
