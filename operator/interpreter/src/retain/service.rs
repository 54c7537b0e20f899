//! The addresses and ports that a member allocated. Each is kept only while the Service's type has a use for it.

use serde_json::Value;

use super::{fill, keep};
use crate::fields::{items, items_mut, namesake};

pub fn retain(desired: &mut Value, observed: &Value) {
    let (Some(spec), observed) = (desired.get_mut("spec"), &observed["spec"]) else { return };
    if spec["type"] == "ExternalName" {
        return;
    }
    addresses(spec, observed);

    let balanced = spec["type"] == "LoadBalancer";
    if balanced {
        fill(spec, observed, &["loadBalancerClass"]);
    }
    if balanced && spec["externalTrafficPolicy"] == "Local" {
        fill(spec, observed, &["healthCheckNodePort"]);
    }
    if spec["type"] == "NodePort" || (balanced && spec["allocateLoadBalancerNodePorts"] != false) {
        node_ports(spec, observed);
    }
}

fn addresses(spec: &mut Value, observed: &Value) {
    fill(spec, observed, &["clusterIP"]);
    fill(spec, observed, &["ipFamilyPolicy"]);
    if spec["clusterIP"] != observed["clusterIP"] {
        return;
    }
    // A dual-stack member adds a second entry. Its API server drops that again if the policy turns to SingleStack.
    for list in ["clusterIPs", "ipFamilies"] {
        if items(&observed[list]).starts_with(items(&spec[list])) {
            keep(spec, observed, &[list]);
        }
    }
}

fn node_ports(spec: &mut Value, observed: &Value) {
    let wanted = spec["ports"].clone();
    let chosen: Vec<&Value> = items(&wanted).iter().map(|port| &port["nodePort"]).collect();
    for port in items_mut(spec, "/ports") {
        let renamed = |old: &&Value| {
            old["port"] == port["port"] && old["protocol"] == port["protocol"] && namesake(&wanted, old).is_none()
        };
        let old = namesake(&observed["ports"], port).or_else(|| items(&observed["ports"]).iter().find(renamed));
        if let Some(old) = old.filter(|old| !chosen.contains(&&old["nodePort"])) {
            fill(port, old, &["nodePort"]);
        }
    }
}
