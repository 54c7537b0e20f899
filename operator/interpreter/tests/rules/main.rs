//! The built-in rules, through the crate's API. The rows are in `tables/`.

mod bundled;
mod objects;
mod status;

use serde::de::DeserializeOwned;
use serde_json::Value;

fn table<Row: DeserializeOwned>(yaml: &str) -> Vec<Row> {
    let rows: Vec<Row> = serde_saphyr::from_str(yaml).unwrap();
    assert!(!rows.is_empty());
    rows
}

/// Gives `fields` the apiVersion and kind of `kind`, which is written like `apps/v1/Deployment`.
fn object(kind: &str, fields: &Value) -> Value {
    let (api_version, kind) = kind.rsplit_once('/').unwrap();
    let mut object = fields.clone();
    object["apiVersion"] = api_version.into();
    object["kind"] = kind.into();
    object
}

fn run<T>(operation: impl Future<Output = Result<T, pennant_interpreter::Error>>) -> T {
    futures::executor::block_on(operation).unwrap()
}
