//! What no policy propagates.

use std::str::FromStr;

use pennant_crds::keys;
use regex::Regex;

use super::{Subject, group_of};

/// Groups that describe the hub itself.
const HUB_GROUPS: [&str; 10] = [
    "apps.karmada.io",
    "autoscaling.karmada.io",
    "cluster.karmada.io",
    "config.karmada.io",
    "coordination.k8s.io",
    "events.k8s.io",
    "networking.karmada.io",
    "policy.karmada.io",
    "remedy.karmada.io",
    "work.karmada.io",
];

/// What the user skips, on top of what is always skipped.
#[derive(Clone, Debug, Default)]
pub struct Skips {
    pub apis: Vec<SkippedApi>,
    pub namespaces: Vec<SkippedNamespace>,
}

/// Which selectors may pick an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reach {
    Always,
    ByName,
    Never,
}

impl Skips {
    pub fn skips_api(&self, api_version: &str, kind: &str) -> bool {
        HUB_GROUPS.contains(&group_of(api_version))
            || (api_version, kind) == ("v1", "Event")
            || self.apis.iter().any(|api| api.covers(api_version, kind))
    }

    /// Whether this namespace stays on the hub unless a policy names it.
    pub fn skips_namespace(&self, namespace: &str) -> bool {
        self.reach_into(namespace) != Reach::Always
    }

    pub(super) fn reach(&self, subject: &Subject<'_>) -> Reach {
        let by_namespace = subject.namespace.map_or(Reach::Always, |namespace| self.reach_into(namespace));
        match (subject.group, subject.kind, subject.name) {
            ("", "Namespace", name) => self.reach_into(name),
            ("", "ConfigMap", "extension-apiserver-authentication") if subject.namespace == Some("kube-system") => {
                Reach::Never
            }
            // Every cluster publishes its own CA under this name, in every namespace.
            ("", "ConfigMap", "kube-root-ca.crt") if by_namespace == Reach::Always => Reach::ByName,
            _ => by_namespace,
        }
    }

    fn reach_into(&self, namespace: &str) -> Reach {
        if [keys::SYSTEM_NAMESPACE, keys::CLUSTER_NAMESPACE].contains(&namespace)
            || namespace.starts_with(keys::EXECUTION_NAMESPACE_PREFIX)
            || self.namespaces.iter().any(|pattern| pattern.0.is_match(namespace))
        {
            Reach::Never
        } else if namespace.starts_with("kube-") {
            Reach::ByName
        } else {
            Reach::Always
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum InvalidSkip {
    #[error("{0:?} is not an API; write GROUP, GROUP/VERSION, GROUP/VERSION/Kind1,Kind2 or v1/Kind1,Kind2")]
    Api(String),
    #[error("not a regular expression: {0}")]
    Namespace(#[from] regex::Error),
}

/// One `;`-separated entry of `--skipped-propagating-apis`.
#[derive(Clone, Debug, PartialEq)]
pub enum SkippedApi {
    Group(String),
    Version(String),
    Kinds { api_version: String, kinds: Vec<String> },
}

impl SkippedApi {
    fn covers(&self, api_version: &str, kind: &str) -> bool {
        match self {
            Self::Group(group) => group == group_of(api_version),
            Self::Version(skipped) => skipped == api_version,
            Self::Kinds { api_version: skipped, kinds } => skipped == api_version && kinds.iter().any(|k| k == kind),
        }
    }
}

impl FromStr for SkippedApi {
    type Err = InvalidSkip;

    fn from_str(entry: &str) -> Result<Self, InvalidSkip> {
        let kinds = |api_version: String, list: &str| Self::Kinds {
            api_version,
            kinds: list.split(',').map(str::to_owned).collect(),
        };
        let invalid = || InvalidSkip::Api(entry.to_owned());
        if entry.split(['/', ',']).any(|word| word.is_empty() || word.contains([' ', ';'])) {
            return Err(invalid());
        }
        match entry.split('/').collect::<Vec<_>>()[..] {
            ["v1"] => Ok(Self::Version(entry.to_owned())),
            ["v1", list] => Ok(kinds("v1".to_owned(), list)),
            [group, version, list] => Ok(kinds(format!("{group}/{version}"), list)),
            _ if entry.contains(',') => Err(invalid()),
            [group] => Ok(Self::Group(group.to_owned())),
            [_, _] => Ok(Self::Version(entry.to_owned())),
            _ => Err(invalid()),
        }
    }
}

/// One entry of `--skipped-propagating-namespaces`: a regular expression for the whole name.
#[derive(Clone, Debug)]
pub struct SkippedNamespace(Regex);

impl FromStr for SkippedNamespace {
    type Err = InvalidSkip;

    fn from_str(pattern: &str) -> Result<Self, InvalidSkip> {
        Ok(Self(Regex::new(&format!("^(?:{pattern})$"))?))
    }
}
