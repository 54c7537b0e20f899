//! The kinds that reach the webhook.

use kube::{Resource, api::ApiResource, core::GroupVersionKind};
use pennant_crds::{cluster, config, keys, policy};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    PropagationPolicy,
    ClusterPropagationPolicy,
    OverridePolicy,
    ClusterOverridePolicy,
    ClusterTaintPolicy,
    Cluster,
    ResourceInterpreterCustomization,
}

impl Kind {
    const ALL: [Self; 7] = [
        Self::PropagationPolicy,
        Self::ClusterPropagationPolicy,
        Self::OverridePolicy,
        Self::ClusterOverridePolicy,
        Self::ClusterTaintPolicy,
        Self::Cluster,
        Self::ResourceInterpreterCustomization,
    ];

    pub fn of(requested: &GroupVersionKind) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| {
            let resource = kind.resource();
            resource.group == requested.group && resource.kind == requested.kind
        })
    }

    pub fn resource(self) -> ApiResource {
        match self {
            Self::PropagationPolicy => resource::<policy::PropagationPolicy>(),
            Self::ClusterPropagationPolicy => resource::<policy::ClusterPropagationPolicy>(),
            Self::OverridePolicy => resource::<policy::OverridePolicy>(),
            Self::ClusterOverridePolicy => resource::<policy::ClusterOverridePolicy>(),
            Self::ClusterTaintPolicy => resource::<policy::ClusterTaintPolicy>(),
            Self::Cluster => resource::<cluster::Cluster>(),
            Self::ResourceInterpreterCustomization => resource::<config::ResourceInterpreterCustomization>(),
        }
    }

    /// The label that holds the id by which templates and bindings refer to a policy of this kind.
    pub fn id_label(self) -> Option<&'static str> {
        match self {
            Self::PropagationPolicy => Some(keys::POLICY_ID),
            Self::ClusterPropagationPolicy => Some(keys::CLUSTER_POLICY_ID),
            _ => None,
        }
    }
}

pub fn resource<K: Resource<DynamicType = ()>>() -> ApiResource {
    ApiResource::erase::<K>(&())
}
