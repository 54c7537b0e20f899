//! From a spec to the objects on the host. No client, clock or randomness: the same spec gives the same objects.

mod image;
mod merge;
mod monitoring;
mod options;
mod pod;
mod program;
mod workload;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::install::{Component, Install};
use crate::problem::Problem;

pub use workload::MEMBERS_LABEL;

/// What rendering needs to know beyond the spec.
#[derive(Default)]
pub struct Facts {
    /// The image of the agent, scheduler and webhook when the spec names none.
    pub default_image: String,
    /// By component, a digest of the credentials that it reads only at its start.
    pub credential_digests: BTreeMap<Component, String>,
}

/// Every object but the Secrets.
pub fn objects(install: &Install, facts: &Facts) -> Result<Vec<Value>, Problem> {
    let mut objects = Vec::new();
    for component in install.components() {
        let options = options::resolve(install, component)?;
        let template = pod::template(install, component, &options, facts)?;
        objects.push(workload::service_account(install, component, &options));
        objects.extend(workload::service(install, component, &options));
        objects.push(workload::workload(install, component, &options, template));
        objects.extend(workload::disruption_budget(install, component, &options));
    }
    objects.extend(monitoring::objects(install));
    Ok(objects)
}

#[cfg(test)]
mod tests;
