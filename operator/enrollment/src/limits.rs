//! What the holder of a token may claim. Pure. Admission holds an agent's later writes to the same annotations.

use std::collections::BTreeMap;

use pennant_crds::keys;
use pennant_runtime::description::Description;

/// Each annotation with the word for what it limits. All but the first pass from the token to the Cluster.
pub const KINDS: [(&str, &str); 5] = [
    (keys::ALLOWED_NAMES, "name"),
    (keys::ALLOWED_LABELS, "label"),
    (keys::ALLOWED_PROVIDERS, "provider"),
    (keys::ALLOWED_REGIONS, "region"),
    (keys::ALLOWED_ZONES, "zone"),
];

/// Annotations whose values are patterns separated by commas. One that is absent allows anything.
#[derive(Clone, Copy)]
pub struct Limits<'a>(pub &'a BTreeMap<String, String>);

impl Limits<'_> {
    pub fn check(self, name: &str, Description { labels, topology, .. }: &Description) -> Result<(), String> {
        let claims = [
            vec![name.to_owned()],
            labels.iter().map(|(key, value)| format!("{key}={value}")).collect(),
            Vec::from_iter(topology.provider.clone()),
            Vec::from_iter(topology.region.clone()),
            topology.zones.clone(),
        ];
        for ((key, kind), claims) in KINDS.into_iter().zip(claims) {
            let Some(patterns) = self.0.get(key) else { continue };
            if let Some(claim) = claims.iter().find(|claim| !allows(patterns, claim)) {
                return Err(format!("the token does not allow the {kind} {claim:?}; it allows [{patterns}]"));
            }
        }
        Ok(())
    }

    /// Those that are recorded on a Cluster.
    pub fn lasting(self) -> impl Iterator<Item = (String, String)> {
        KINDS[1..].iter().filter_map(move |(key, _)| Some(((*key).to_owned(), self.0.get(*key)?.clone())))
    }
}

fn allows(patterns: &str, claim: &str) -> bool {
    let matches = |pattern: &str| pattern.strip_suffix('*').map_or(pattern == claim, |start| claim.starts_with(start));
    patterns.split(',').map(str::trim).any(matches)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_claim_must_match_a_pattern() {
        let description = json!({"labels": {"env": "edge"}, "spec": {"region": "eu-1", "zones": ["a", "b"]}});
        let description = serde_json::from_value(description).unwrap();
        for (key, patterns, refused) in [
            (keys::ALLOWED_NAMES, "shop-*", ""),
            (keys::ALLOWED_NAMES, "shop", "name \"shop-1\""),
            (keys::ALLOWED_LABELS, "tier=a, env=*", ""),
            (keys::ALLOWED_LABELS, "env=prod", "label \"env=edge\""),
            (keys::ALLOWED_LABELS, "", "label"),
            (keys::ALLOWED_PROVIDERS, "", ""),
            (keys::ALLOWED_REGIONS, "us-*", "region"),
            (keys::ALLOWED_ZONES, "a", "zone \"b\""),
        ] {
            let error = Limits(&[(key.into(), patterns.into())].into()).check("shop-1", &description).err();
            assert_eq!(error.is_some(), !refused.is_empty(), "{key}: {patterns}");
            assert!(error.unwrap_or_default().contains(refused), "{key}: {patterns}");
        }
    }
}
