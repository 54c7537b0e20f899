//! The changes that an override rule can make.

use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Changes to one object, by kind of change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Overriders {
    /// JSON Patch operations on the whole object.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 1000))]
    pub plaintext: Vec<PlaintextOverrider>,

    /// Changes to the registry, repository or tag of images.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 128))]
    pub image_overrider: Vec<ImageOverrider>,

    /// Changes to a container's command.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 128))]
    pub command_overrider: Vec<CommandArgsOverrider>,

    /// Changes to a container's arguments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 128))]
    pub args_overrider: Vec<CommandArgsOverrider>,

    /// Changes to the object's own labels, not those of its pod template.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 128))]
    pub labels_overrider: Vec<LabelAnnotationOverrider>,

    /// Changes to the object's own annotations, not those of its pod template.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 128))]
    pub annotations_overrider: Vec<LabelAnnotationOverrider>,

    /// Changes inside a JSON or YAML document that the object holds as a string, such as a file in a ConfigMap.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 128))]
    pub field_overrider: Vec<FieldOverrider>,
}

/// What an overrider does with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OverriderOperator {
    Add,
    Remove,
    Replace,
}

/// One JSON Patch operation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PlaintextOverrider {
    /// A JSON pointer into the object, such as /spec/replicas. Within a key, write "/" as ~1 and "~" as ~0.
    pub path: String,

    /// As in RFC 6902: replace and remove fail if the path does not exist, add if its parent does not.
    pub operator: OverriderOperator,

    /// The value to add or to replace with, of any type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_value")]
    pub value: Option<Value>,
}

/// A change to one part of images written as `[registry/]repository[:tag][@digest]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ImageOverrider {
    /// Change only the image at one path, in an object of any kind. Without it, every container and init container of
    /// a Pod or a built-in workload changes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub predicate: Option<ImagePredicate>,

    /// The part to change. Tag stands for the digest too, if the value looks like one.
    pub component: ImageComponent,

    /// add appends the value to that part, replace sets it, remove clears it.
    pub operator: OverriderOperator,

    /// The text to append or set.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub value: String,
}

/// The place of one image in an object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ImagePredicate {
    /// A JSON pointer to the image, such as /spec/template/spec/containers/0/image.
    pub path: String,
}

/// A part of an image's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum ImageComponent {
    Registry,
    Repository,
    Tag,
}

/// A change to the command or arguments of one container.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CommandArgsOverrider {
    /// The container or init container. An object that has none of this name is left alone.
    pub container_name: String,

    /// add appends the items, remove deletes every item that equals one of them.
    pub operator: CommandArgsOperator,

    /// The items.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 1000))]
    pub value: Vec<String>,
}

/// What happens to the items of a command or of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CommandArgsOperator {
    Add,
    Remove,
}

/// A change to labels or annotations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LabelAnnotationOverrider {
    /// add sets each key. replace sets only those that exist, and remove deletes them whatever their value.
    pub operator: OverriderOperator,

    /// The keys and their values.
    #[schemars(extend("maxProperties" = 1000))]
    pub value: BTreeMap<String, String>,
}

/// Changes inside one embedded document. It is parsed and written anew, so comments are lost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "(has(self.json) && size(self.json) > 0) != (has(self.yaml) && size(self.yaml) > 0)",
    "message": "set exactly one of json and yaml, after the format of the document at fieldPath",
}]))]
pub struct FieldOverrider {
    /// A JSON pointer to the string that holds the document, such as /data/config.yaml.
    pub field_path: String,

    /// The operations, if the document is JSON.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 1000))]
    pub json: Vec<PatchOperation>,

    /// The operations, if the document is YAML.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 1000))]
    pub yaml: Vec<PatchOperation>,
}

/// One JSON Patch operation on an embedded document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PatchOperation {
    /// A JSON pointer into the document, such as /database/host.
    pub sub_path: String,

    /// As in RFC 6902: replace and remove fail if the path does not exist, add if its parent does not.
    pub operator: OverriderOperator,

    /// The value, of any type. add and replace need one; remove takes none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_value")]
    pub value: Option<Value>,
}

fn any_value(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "x-kubernetes-preserve-unknown-fields": true })
}
