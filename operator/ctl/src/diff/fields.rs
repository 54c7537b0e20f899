//! The fields in which two manifests differ. Pure.

use json_patch::PatchOperation;
use serde::Serialize;
use serde_json::Value;
use similar::TextDiff;

const MASK: &str = "***";

#[derive(Debug, PartialEq, Serialize)]
pub struct Change {
    /// A JSON pointer.
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<Value>,
}

/// Of a Secret, only the labels and the type are shown.
pub fn changes(mut before: Value, after: &Value, secret: bool) -> Vec<Change> {
    let steps = json_patch::diff(&before, after).0;
    let describe = |step: PatchOperation| {
        let path = step.path().to_string();
        let (old, new) = match &step {
            PatchOperation::Add(add) => (None, Some(add.value.clone())),
            PatchOperation::Replace(replace) => (before.pointer(&path).cloned(), Some(replace.value.clone())),
            _ => (before.pointer(&path).cloned(), None),
        };
        // Positions in a list are those after the earlier steps.
        json_patch::patch(&mut before, &[step]).ok();
        let is_hidden = secret && path != "/type" && !path.starts_with("/metadata/labels");
        let show = |value: Value| if is_hidden { mask(value) } else { value };
        Change { before: old.map(show), after: new.map(show), path }
    };
    steps.into_iter().map(describe).collect()
}

fn mask(value: Value) -> Value {
    match value {
        Value::Object(entries) => entries.into_iter().map(|(key, value)| (key, mask(value))).collect(),
        _ => MASK.into(),
    }
}

impl Change {
    pub fn lines(&self) -> Vec<String> {
        let path = &self.path;
        match (&self.before, &self.after) {
            (Some(Value::String(before)), Some(Value::String(after)))
                if before.contains('\n') || after.contains('\n') =>
            {
                let text = TextDiff::from_lines(before, after).unified_diff().missing_newline_hint(false).to_string();
                [format!("~ {path}:")].into_iter().chain(text.lines().map(|line| format!("    {line}"))).collect()
            }
            (Some(before), Some(after)) => vec![format!("~ {path}: {before} -> {after}")],
            (Some(before), None) => vec![format!("- {path}: {before}")],
            (None, after) => vec![format!("+ {path}: {}", after.as_ref().unwrap_or(&Value::Null))],
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_change_is_shown_and_no_value_of_a_secret() {
        for (before, after, secret, want) in [
            (json!({"a": 1}), json!({"a": 1}), false, &[][..]),
            (json!({"a": 1, "b/c": 2}), json!({"a": 3, "d": 4}), false, &["~ /a: 1 -> 3", "+ /d: 4", "- /b~1c: 2"]),
            (json!({"a": [1, 2, 3]}), json!({"a": [1]}), false, &["- /a/1: 2", "- /a/1: 3"]),
            (
                json!({"a": "x\ny\n"}),
                json!({"a": "x\nz\n"}),
                false,
                &["~ /a:", "    @@ -1,2 +1,2 @@", "     x", "    -y", "    +z"],
            ),
            (json!({"data": {"k": "b25l"}}), json!({"data": {"k": "dHdv"}}), true, &[r#"~ /data/k: "***" -> "***""#]),
            (json!({}), json!({"data": {"k": "b25l"}}), true, &[r#"+ /data: {"k":"***"}"#]),
        ] {
            let mut lines: Vec<_> = changes(before, &after, secret).iter().flat_map(Change::lines).collect();
            let mut want = want.to_vec();
            lines.sort();
            want.sort_unstable();
            assert_eq!(lines, want);
        }
    }
}
