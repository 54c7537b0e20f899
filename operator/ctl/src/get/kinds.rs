//! From the words that a person types to the kinds that one cluster serves.

use anyhow::ensure;
use kube::core::discovery::v2::{APIGroupDiscovery, APIResourceDiscovery};

#[derive(Debug, PartialEq)]
pub struct Wanted {
    /// As typed: a plural, singular, short name, kind or category, perhaps with its version and group.
    pub kind: String,
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Kind {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub plural: String,
    pub namespaced: bool,
}

impl Kind {
    pub fn api_version(&self) -> String {
        format!("{}/{}", self.group, self.version).trim_start_matches('/').to_owned()
    }

    /// As kubectl writes it before a name, such as `deployment.apps`.
    pub fn qualified(&self) -> String {
        format!("{}.{}", self.kind.to_lowercase(), self.group).trim_end_matches('.').to_owned()
    }
}

pub fn parse(words: &[String]) -> anyhow::Result<Vec<Wanted>> {
    let wanted = |kind: &str, name: Option<&str>| Wanted { kind: kind.to_owned(), name: name.map(str::to_owned) };
    let pairs: Vec<_> = words.iter().filter_map(|word| word.split_once('/')).collect();
    let all: Vec<_> = match words {
        _ if pairs.len() == words.len() => pairs.iter().map(|(kind, name)| wanted(kind, Some(name))).collect(),
        [kinds] => kinds.split(',').map(|kind| wanted(kind, None)).collect(),
        [kinds, names @ ..] if pairs.is_empty() => {
            kinds.split(',').flat_map(|kind| names.iter().map(move |name| wanted(kind, Some(name)))).collect()
        }
        _ => anyhow::bail!("write either TYPE NAME... or TYPE/NAME..., not both"),
    };
    for name in all.iter().filter_map(|wanted| wanted.name.as_deref()) {
        ensure!(!["", ".", ".."].contains(&name) && !name.contains('/'), "{name:?} is no object's name");
    }
    Ok(all)
}

/// `groups` are in the server's order of preference, the core group first. A category gives several kinds.
pub fn resolve(groups: &[APIGroupDiscovery], typed: &str) -> Vec<Kind> {
    let typed = typed.to_lowercase();
    let (word, place) = typed.split_once('.').map_or((&*typed, None), |(word, place)| (word, Some(place)));
    let served = groups.iter().flat_map(|group| {
        let name = group.metadata.as_ref().and_then(|metadata| metadata.name.as_deref()).unwrap_or_default();
        group.versions.iter().flat_map(move |version| {
            let number = version.version.as_deref().unwrap_or_default();
            version.resources.iter().filter_map(move |resource| Some((kind(name, number, resource)?, resource)))
        })
    });
    let is_there = |kind: &Kind| {
        let versioned = format!("{}.{}", kind.version, kind.group);
        place.is_none_or(|place| place == kind.group || place == versioned)
    };
    let served: Vec<_> = served.filter(|(kind, _)| is_there(kind)).collect();
    let by_name = served.iter().find(|(kind, _)| kind.plural == word || kind.kind.to_lowercase() == word);
    let by_alias =
        || served.iter().find(|(_, it)| it.singular_resource.iter().chain(&it.short_names).any(|name| name == word));
    if let Some((kind, _)) = by_name.or_else(by_alias) {
        return vec![kind.clone()];
    }
    let mut members: Vec<Kind> = Vec::new();
    for (kind, resource) in served {
        if resource.categories.iter().any(|it| it == word)
            && members.iter().all(|it| it.qualified() != kind.qualified())
        {
            members.push(kind);
        }
    }
    members
}

fn kind(group: &str, version: &str, resource: &APIResourceDiscovery) -> Option<Kind> {
    let kind = Kind {
        group: group.to_owned(),
        version: version.to_owned(),
        kind: resource.response_kind.as_ref()?.kind.clone().filter(|kind| !kind.is_empty())?,
        plural: resource.resource.clone()?,
        namespaced: resource.scope.as_deref() == Some("Namespaced"),
    };
    Some(kind)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn both_of_kubectls_forms_are_read() {
        for (words, want) in [
            ("po,svc", Some("po svc")),
            ("po,svc a b", Some("po/a po/b svc/a svc/b")),
            ("po/a svc/b", Some("po/a svc/b")),
            ("po svc/b", None),
            ("po ..", None),
            ("po/a/log", None),
        ] {
            let text = |it: &Wanted| it.name.as_ref().map_or(it.kind.clone(), |name| format!("{}/{name}", it.kind));
            let found = parse(&Vec::from_iter(words.split(' ').map(str::to_owned))).ok();
            assert_eq!(found.map(|all| Vec::from_iter(all.iter().map(text)).join(" ")).as_deref(), want, "{words}");
        }
    }

    #[test]
    fn a_word_means_what_it_means_to_kubectl() {
        let resource = |plural: &str, kind: &str, short: &str| json!({"resource": plural, "responseKind": {"kind": kind}, "shortNames": [short], "categories": ["all"]});
        let widgets = json!([resource("widgets", "Widget", "pods"), resource("services", "Service", "ksvc")]);
        let groups: Vec<APIGroupDiscovery> = serde_json::from_value(json!([
            {"versions": [{"version": "v1", "resources": [resource("services", "Service", "svc")]}]},
            {"metadata": {"name": "a.test"}, "versions": [
                {"version": "v2", "resources": widgets}, {"version": "v1", "resources": widgets},
            ]},
            {"metadata": {"name": "b"}, "versions": [{"version": "v1", "resources": [resource("pods", "Pod", "p")]}]},
        ]))
        .unwrap();
        for (typed, want) in [
            ("svc", "v1 Service"),
            ("Service", "v1 Service"),
            ("services.a.test", "a.test/v2 Service"),
            ("widget.v1.a.test", "a.test/v1 Widget"),
            ("pods", "b/v1 Pod"),
            ("all", "v1 Service, a.test/v2 Widget, a.test/v2 Service, b/v1 Pod"),
            ("widgets.b", ""),
        ] {
            let found = resolve(&groups, typed).into_iter().map(|kind| format!("{} {}", kind.api_version(), kind.kind));
            assert_eq!(found.collect::<Vec<_>>().join(", "), want, "{typed}");
        }
    }
}
