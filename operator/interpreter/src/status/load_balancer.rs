//! The addresses of Services and Ingresses.

use serde_json::{Value, json};

use super::{Member, Status};
use crate::fields::{items, text};

fn entries(status: &Value) -> &[Value] {
    items(&status["loadBalancer"]["ingress"])
}

pub fn reflect(status: &Value) -> Value {
    match entries(status) {
        [] => Value::Null,
        entries => json!({"loadBalancer": {"ingress": entries}}),
    }
}

pub fn has_address(status: &Value) -> bool {
    entries(status).iter().any(|entry| address(entry) != (None, None))
}

pub fn aggregate(members: &[Member], status: &mut Status) {
    let mut all: Vec<&Value> = members.iter().flat_map(|member| entries(member.report)).collect();
    all.sort_by_key(|entry| address(entry));
    all.dedup_by_key(|entry| address(entry));
    status.insert("loadBalancer".into(), if all.is_empty() { json!({}) } else { json!({"ingress": all}) });
}

fn address(entry: &Value) -> (Option<&str>, Option<&str>) {
    (text(&entry["hostname"]), text(&entry["ip"]))
}
