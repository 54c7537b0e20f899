//! Taints and tolerations, for clusters and nodes alike.

use k8s_openapi::api::core::v1::{Taint, Toleration};

/// The first taint that keeps a newcomer with these tolerations out.
pub(super) fn first_untolerated<'a>(taints: &'a [Taint], tolerations: &[Toleration]) -> Option<&'a Taint> {
    taints
        .iter()
        .filter(|taint| matches!(taint.effect.as_str(), "NoSchedule" | "NoExecute"))
        .find(|taint| !tolerations.iter().any(|toleration| tolerates(toleration, taint)))
}

pub(crate) fn tolerates(toleration: &Toleration, taint: &Taint) -> bool {
    fn text(field: &Option<String>) -> &str {
        field.as_deref().unwrap_or_default()
    }
    let covers = |field: &Option<String>, value: &str| text(field).is_empty() || text(field) == value;
    covers(&toleration.effect, &taint.effect)
        && covers(&toleration.key, &taint.key)
        && match text(&toleration.operator) {
            "Exists" => true,
            "" | "Equal" => text(&toleration.value) == text(&taint.value),
            _ => false,
        }
}
