//! Flux's sources, Kustomizations and Helm releases.

use serde_json::Value;

use super::summary::{self, Summary, is_observed};
use super::{PLAIN, Rule};
use crate::retain::fill;
use crate::status::condition::is_true;

const FLUX: Rule = Rule {
    // What `flux suspend` writes.
    retain: |desired, observed| fill(desired, observed, &["spec", "suspend"]),
    healthy: is_ready,
    summary: Summary {
        omitted: &["/inventory", "/history"],
        sums: &["/failures", "/installFailures", "/upgradeFailures"],
        ..summary::PLAIN
    },
    ..PLAIN
};

pub const RULES: &[Rule] = &[
    Rule {
        group: "source.toolkit.fluxcd.io",
        kinds: &["Bucket", "GitRepository", "HelmChart", "HelmRepository", "OCIRepository"],
        references: &[
            ("Secret", "/spec/secretRef"),
            ("Secret", "/spec/certSecretRef"),
            ("Secret", "/spec/proxySecretRef"),
            ("Secret", "/spec/sts/secretRef"),
            ("Secret", "/spec/sts/certSecretRef"),
            ("Secret", "/spec/verify/secretRef"),
            ("Secret", "/spec/verify/trustedRootSecretRef"),
            ("ServiceAccount", "/spec/serviceAccountName"),
        ],
        // No controller looks at a HelmRepository that is an OCI registry.
        healthy: |it| (it["kind"] == "HelmRepository" && it["spec"]["type"] == "oci") || is_ready(it),
        ..FLUX
    },
    Rule {
        group: "kustomize.toolkit.fluxcd.io",
        kinds: &["Kustomization"],
        references: &[
            ("Secret", "/spec/decryption/secretRef"),
            ("Secret", "/spec/kubeConfig/secretRef"),
            ("Secret", "/spec/postBuild/substituteFrom/*"),
            ("ConfigMap", "/spec/kubeConfig/configMapRef"),
            ("ConfigMap", "/spec/postBuild/substituteFrom/*"),
            ("ServiceAccount", "/spec/serviceAccountName"),
            ("ServiceAccount", "/spec/decryption/serviceAccountName"),
        ],
        ..FLUX
    },
    Rule {
        group: "helm.toolkit.fluxcd.io",
        kinds: &["HelmRelease"],
        references: &[
            ("Secret", "/spec/chart/spec/verify/secretRef"),
            ("Secret", "/spec/kubeConfig/secretRef"),
            ("Secret", "/spec/valuesFrom/*"),
            ("ConfigMap", "/spec/kubeConfig/configMapRef"),
            ("ConfigMap", "/spec/valuesFrom/*"),
            ("ServiceAccount", "/spec/serviceAccountName"),
        ],
        ..FLUX
    },
];

/// A suspended object's generation is never observed.
fn is_ready(observed: &Value) -> bool {
    is_true(&observed["status"], "Ready") && (is_observed(observed) || observed["spec"]["suspend"] == true)
}
