//! The names of the labels, annotations and namespaces that Pennant reads and writes.

/// Holds the hub's identity and the control plane's leases.
pub const SYSTEM_NAMESPACE: &str = "karmada-system";
/// Holds members' credentials and heartbeats.
pub const CLUSTER_NAMESPACE: &str = "karmada-cluster";
/// Followed by a cluster's name, the namespace of that cluster's Works.
pub const EXECUTION_NAMESPACE_PREFIX: &str = "karmada-es-";
/// The ConfigMap in [`SYSTEM_NAMESPACE`] with the hub's id.
pub const HUB_CONFIG_MAP: &str = "pennant-hub";

pub const SYSTEM: &str = "karmada.io/system";
pub const MANAGED: &str = "karmada.io/managed";
pub const HUB: &str = "pennant.dev/hub";
/// On a member's object that was there before Pennant managed it.
pub const ADOPTED: &str = "pennant.dev/adopted";
/// On a Cluster: the member proxy's last request for a tunnel.
pub const TUNNEL_TICKET: &str = "pennant.dev/tunnel-ticket";
/// The ClusterRoleBinding in a member that admits the hub's administrators through the member proxy.
pub const PROXY_ADMINISTRATORS: &str = "pennant:hub-administrators";
/// On a Cluster: the labels, annotations and topology that its member declared. On a certificate request: those that it asks for.
pub const DECLARED: &str = "pennant.dev/declared";
/// No member may declare a label or annotation that starts with this.
pub const PENNANT_PREFIX: &str = "pennant.dev/";
/// A label of a Cluster: the registration whose certificates may act for it.
pub const REGISTRATION: &str = "pennant.dev/registration";
/// A label of a role or binding on the hub: the cluster whose Pull agent it is for.
pub const AGENT_OF: &str = "pennant.dev/agent-of";
/// On a certificate request: the `spec.id` of the member that makes it.
pub const MEMBER_ID: &str = "pennant.dev/member-id";
/// On a bootstrap token: the one registration that its holder may take the place of.
pub const REPLACES: &str = "pennant.dev/replaces";
// On a bootstrap token and, but for the first, on each Cluster that it registers: what the member may claim.
pub const ALLOWED_NAMES: &str = "pennant.dev/allowed-names";
pub const ALLOWED_LABELS: &str = "pennant.dev/allowed-labels";
pub const ALLOWED_PROVIDERS: &str = "pennant.dev/allowed-providers";
pub const ALLOWED_REGIONS: &str = "pennant.dev/allowed-regions";
pub const ALLOWED_ZONES: &str = "pennant.dev/allowed-zones";

pub const POLICY_ID: &str = "propagationpolicy.karmada.io/permanent-id";
pub const POLICY_NAMESPACE: &str = "propagationpolicy.karmada.io/namespace";
pub const POLICY_NAME: &str = "propagationpolicy.karmada.io/name";
pub const CLUSTER_POLICY_ID: &str = "clusterpropagationpolicy.karmada.io/permanent-id";
pub const CLUSTER_POLICY_NAME: &str = "clusterpropagationpolicy.karmada.io/name";
/// On a template that a Lazy policy has claimed: the content whose next edit activates the policy.
pub const AWAITING_EDIT: &str = "pennant.dev/awaiting-edit";

pub const BINDING_ID: &str = "resourcebinding.karmada.io/permanent-id";
pub const BINDING_NAMESPACE: &str = "resourcebinding.karmada.io/namespace";
pub const BINDING_NAME: &str = "resourcebinding.karmada.io/name";
pub const CLUSTER_BINDING_ID: &str = "clusterresourcebinding.karmada.io/permanent-id";
pub const CLUSTER_BINDING_NAME: &str = "clusterresourcebinding.karmada.io/name";
pub const APPLIED_PLACEMENT: &str = "policy.karmada.io/applied-placement";
/// On a binding: what its last decision rested on.
pub const DECISION: &str = "pennant.dev/decision";

pub const WORK_ID: &str = "work.karmada.io/permanent-id";
pub const WORK_NAMESPACE: &str = "work.karmada.io/namespace";
pub const WORK_NAME: &str = "work.karmada.io/name";
pub const CONFLICT_RESOLUTION: &str = "work.karmada.io/conflict-resolution";
pub const APPLIED_OVERRIDES: &str = "policy.karmada.io/applied-overrides";
pub const APPLIED_CLUSTER_OVERRIDES: &str = "policy.karmada.io/applied-cluster-overrides";
/// On a Work: the template and the decision that it was rendered from.
pub const SOURCE: &str = "pennant.dev/source";
/// On a Work: when the scheduler saw the change that the Work carries.
pub const CHANGED_AT: &str = "pennant.dev/changed-at";

/// On a member's object whose template is an envelope: the envelope's kind.
pub const ENVELOPE: &str = "pennant.dev/envelope";
/// Keeps a template from acting on the hub: a key in an admission object's selectors, and a CRD's annotation.
pub const FOR_MEMBERS: &str = "pennant.dev/for-members";
/// On a policy that the CLI generated: the object that it is for.
pub const GENERATED_FOR: &str = "karmadactl.karmada.io/generated-for-resource";

pub const TEMPLATE_UID: &str = "resourcetemplate.karmada.io/uid";
pub const TEMPLATE_GENERATION: &str = "resourcetemplate.karmada.io/generation";
pub const MANAGED_LABELS: &str = "resourcetemplate.karmada.io/managed-labels";
pub const MANAGED_ANNOTATIONS: &str = "resourcetemplate.karmada.io/managed-annotations";
pub const MANAGED_POD_LABELS: &str = "pennant.dev/managed-pod-labels";
pub const MANAGED_POD_ANNOTATIONS: &str = "pennant.dev/managed-pod-annotations";

// Set by users.
pub const CLAIMED_BY: &str = "resourcetemplate.karmada.io/claimed-by";
pub const DELETION_PROTECTED: &str = "resourcetemplate.karmada.io/deletion-protected";
pub const REPLICA_COUNTS: &str = "pennant.dev/replica-counts";
pub const RETAIN_REPLICAS: &str = "resourcetemplate.karmada.io/retain-replicas";
pub const SKIP_AUTO_PROPAGATION: &str = "namespace.karmada.io/skip-auto-propagation";

/// On a Cluster, with its UID as the value: its removal deletes its objects from the member.
pub const PURGE: &str = "pennant.dev/purge";
/// On a Push Cluster, for tests: the agent does not check which member it reaches.
pub const UNVERIFIED: &str = "pennant.dev/unverified-identity";
/// On a member's Secret: from when the Push agent is to replace its token.
pub const RENEW_AFTER: &str = "pennant.dev/renew-after";
/// On a Lease that replicas share: what each one serves.
pub const ROSTER: &str = "pennant.dev/roster";

pub const CLUSTER_FINALIZER: &str = "karmada.io/cluster-controller";
pub const TAINT_NOT_READY: &str = "cluster.karmada.io/not-ready";
pub const TAINT_UNREACHABLE: &str = "cluster.karmada.io/unreachable";
pub const TAINT_CORDONED: &str = "cluster.karmada.io/unschedulable";

/// The labels and annotations that only Pennant may set on a template or on a member's object.
pub const OWN: [&str; 24] = [
    ADOPTED,
    MANAGED,
    HUB,
    POLICY_ID,
    POLICY_NAMESPACE,
    POLICY_NAME,
    CLUSTER_POLICY_ID,
    CLUSTER_POLICY_NAME,
    AWAITING_EDIT,
    BINDING_ID,
    BINDING_NAMESPACE,
    BINDING_NAME,
    CLUSTER_BINDING_ID,
    CLUSTER_BINDING_NAME,
    WORK_ID,
    WORK_NAMESPACE,
    WORK_NAME,
    ENVELOPE,
    TEMPLATE_UID,
    TEMPLATE_GENERATION,
    MANAGED_LABELS,
    MANAGED_ANNOTATIONS,
    MANAGED_POD_LABELS,
    MANAGED_POD_ANNOTATIONS,
];

pub fn is_own(key: &str) -> bool {
    OWN.contains(&key)
}

/// The hub namespace that holds a cluster's Works.
pub fn execution_namespace(cluster: &str) -> String {
    format!("{EXECUTION_NAMESPACE_PREFIX}{cluster}")
}
