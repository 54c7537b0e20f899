//! Lua scripts, through the crate's API.

mod answers;
mod sandbox;
mod values;

use pennant_crds::config::Operation;
use pennant_interpreter::{Error, Interpreter};
use serde_json::{Value, json};

/// Has one customization for each script, all named `rules` and for `object`'s kind.
fn scripted(object: &Value, scripts: &[(Operation, &str)]) -> Interpreter {
    let customization = |(operation, text): &(Operation, &str)| {
        let target = json!({"apiVersion": object["apiVersion"], "kind": object["kind"]});
        let spec = json!({"target": target, "customizations": {operation.field(): {"luaScript": text}}});
        serde_json::from_value(json!({"metadata": {"name": "rules"}, "spec": spec})).unwrap()
    };
    Interpreter::with_scripts(&scripts.iter().map(customization).collect::<Vec<_>>())
}

fn widget(spec: Value) -> Value {
    json!({"apiVersion": "example.test/v1", "kind": "Widget", "metadata": {"namespace": "shop", "name": "w"}, "spec": spec})
}

/// Runs `body`, which begins on line 2, as a Retain script with the specs `d` and `o`. Gives the resulting spec.
async fn retain(body: &str, desired: Value, observed: Value) -> Result<Value, Error> {
    let text = format!(
        "function Retain(desired, observed) local d, o = desired.spec, observed.spec\n{body}\nreturn desired end"
    );
    let (desired, observed) = (widget(desired), widget(observed));
    Ok(scripted(&desired, &[(Operation::Retain, &text)]).retain(desired, &observed).await?["spec"].take())
}
