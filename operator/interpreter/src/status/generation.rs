//! Ties a member's report to the edit of the template that it describes.

use pennant_crds::keys;
use serde_json::Value;

use super::{Member, Status, put};
use crate::fields::count;

pub fn reflect(observed: &Value, report: &mut Value) {
    let Some(report) = report.as_object_mut() else { return };
    let annotation = observed["metadata"]["annotations"][keys::TEMPLATE_GENERATION].as_str();
    put(report, "generation", count(&observed["metadata"]["generation"]));
    put(report, "observedGeneration", count(&observed["status"]["observedGeneration"]));
    put(report, "resourceTemplateGeneration", annotation.and_then(|text| text.parse::<i64>().ok()));
}

/// Whether the member's own controller has seen the object's latest spec.
pub fn is_observed(report: &Value) -> bool {
    count(&report["observedGeneration"]) >= count(&report["generation"]).max(1)
}

/// Whether the report describes the template as it is now.
pub fn is_current(member: &Member, template: &Value) -> bool {
    member.applied
        && is_observed(member.report)
        && count(&member.report["resourceTemplateGeneration"]) >= count(&template["metadata"]["generation"])
}

/// Tools believe the rest of a status only while `observedGeneration` has caught up. So it also steps back, as when
/// a cluster joins the placement.
pub fn write(template: &Value, caught_up: bool, status: &mut Status) {
    let generation = count(&template["metadata"]["generation"]);
    let behind = count(&template["status"]["observedGeneration"]).min(generation.saturating_sub(1)).max(0);
    put(status, "observedGeneration", if caught_up { generation } else { behind });
}
