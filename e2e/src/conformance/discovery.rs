//! From a reference such as `pp/p` to a path on an API server.

use std::{collections::HashMap, sync::Arc};

use anyhow::{Result, bail};
use parking_lot::Mutex;
use serde_json::Value;

use super::items;
use crate::server::Server;

/// One object, or with no name a whole collection.
pub struct Target {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: Option<String>,
    pub collection: String,
}

impl Target {
    pub fn path(&self) -> String {
        self.name.as_ref().map_or(self.collection.clone(), |name| format!("{}/{name}", self.collection))
    }
}

#[derive(Clone)]
struct Resource {
    api_version: String,
    kind: String,
    plural: String,
    namespaced: bool,
}

type ByKindOrShortName = HashMap<String, Resource>;

/// What each server serves, by server and group. A miss asks the server again.
#[derive(Default)]
pub struct Discovery(Mutex<HashMap<(String, String), Arc<ByKindOrShortName>>>);

impl Discovery {
    /// Resolves `Kind[.group][/name][@namespace]`. `home` is the namespace if it names none.
    pub async fn target(&self, server: &Server, reference: &str, home: &str) -> Result<Target> {
        let (rest, namespace) = reference.split_once('@').unwrap_or((reference, home));
        let (kind, name) = rest.split_once('/').map_or((rest, None), |(kind, name)| (kind, Some(name.to_owned())));
        let (kind, group) = kind.split_once('.').unwrap_or((kind, ""));
        let key = (server.name().to_owned(), group.to_owned());
        let cached = self.0.lock().get(&key).filter(|known| known.contains_key(kind)).cloned();
        let known = match cached {
            Some(known) => known,
            None => Arc::new(discover(server, group).await?),
        };
        self.0.lock().insert(key, known.clone());
        let Some(Resource { api_version, kind, plural, namespaced }) = known.get(kind).cloned() else {
            bail!("{} does not serve {reference}", server.name())
        };
        let scope = if namespaced { format!("/namespaces/{namespace}") } else { String::new() };
        let collection = format!("{}{scope}/{plural}", root(&api_version));
        Ok(Target { api_version, kind, namespace: namespaced.then(|| namespace.to_owned()), name, collection })
    }
}

fn root(api_version: &str) -> String {
    if api_version == "v1" { "/api/v1".into() } else { format!("/apis/{api_version}") }
}

/// The resources of one group, or with none of all groups but the cases' own. The server's first choice wins.
async fn discover(server: &Server, group: &str) -> Result<ByKindOrShortName> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let served = server.get("/apis").await?;
    let groups = items(&served["groups"]).iter().filter(|served| {
        if group.is_empty() { !text(&served["name"]).ends_with(".test") } else { served["name"] == group }
    });
    let mut versions = Vec::from_iter(group.is_empty().then(|| "v1".to_owned()));
    versions.extend(groups.flat_map(|group| items(&group["versions"])).map(|version| text(&version["groupVersion"])));
    let mut found = HashMap::new();
    for api_version in versions {
        let list = server.find(&root(&api_version)).await?.unwrap_or_default();
        for item in items(&list["resources"]).iter().filter(|item| !text(&item["name"]).contains('/')) {
            let resource = Resource {
                api_version: api_version.clone(),
                kind: text(&item["kind"]),
                plural: text(&item["name"]),
                namespaced: item["namespaced"] == true,
            };
            for name in items(&item["shortNames"]).iter().chain([&item["kind"]]) {
                found.entry(text(name)).or_insert_with(|| resource.clone());
            }
        }
    }
    Ok(found)
}
