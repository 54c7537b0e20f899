//! `work.karmada.io`: where a template goes, and what each cluster gets.

mod binding;
mod delivery;
mod eviction;

pub use binding::*;
pub use delivery::*;
pub use eviction::*;

use schemars::{Schema, SchemaGenerator, json_schema};

fn any_object(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
}

fn any_objects(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "array", "items": any_object(generator)})
}

fn is_false(value: &bool) -> bool {
    !value
}

fn is_zero(value: &i32) -> bool {
    *value == 0
}
