//! `require("kube")`.

use kube_quantity::ParsedQuantity;
use mlua::{Error, Lua, LuaString, Result, Table, Value as LuaValue, Variadic};
use serde_json::{Value, json};

use super::convert::Codec;
use super::library::word;
use crate::{dependencies, workload};

pub fn module(lua: &Lua) -> Result<Table> {
    let add = |_: &Lua, quantities: Variadic<Option<LuaString>>| {
        let quantities = quantities.iter().flatten().map(word).collect::<Result<Vec<_>>>()?;
        sum(quantities.iter().map(String::as_str))
    };
    let number = |_: &Lua, quantity: Option<LuaString>| match quantity.map_or(Ok(0.0), |it| units(&word(&it)?))? {
        units if units < 0.0 => Err(Error::runtime("kube.getResourceQuantity: the quantity is negative")),
        units => Ok(units),
    };
    let requirements = |lua: &Lua, template: Table| {
        with_template(lua, template, |template| {
            Ok(json!(workload::requirements(&json!({"spec": template["spec"]}), "/spec").map_err(Error::runtime)?))
        })
    };
    let pod_dependencies = |lua: &Lua, (template, namespace): (Table, Option<LuaString>)| {
        with_template(lua, template, |template| {
            let namespace = namespace.as_ref().map(word).transpose()?;
            let metadata = json!({"namespace": namespace.as_deref().unwrap_or("default")});
            let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]});
            let found = dependencies::of(&pod).into_iter();
            Ok(found
                .map(|it| json!({"apiVersion": it.api_version, "kind": it.kind, "namespace": it.namespace, "name": it.name}))
                .collect())
        })
    };
    lua.create_table_from([
        ("resourceAdd", lua.create_function(add)?),
        ("getResourceQuantity", lua.create_function(number)?),
        ("accuratePodRequirements", lua.create_function(requirements)?),
        ("getPodDependencies", lua.create_function(pod_dependencies)?),
    ])
}

fn with_template(lua: &Lua, template: Table, answer: impl FnOnce(&Value) -> Result<Value>) -> Result<LuaValue> {
    let answer = answer(&Codec::new(lua, &[])?.pull(&LuaValue::Table(template))?)?;
    Codec::new(lua, &[])?.push(&answer, false)
}

fn units(quantity: &str) -> Result<f64> {
    let units = ParsedQuantity::try_from(quantity).ok().and_then(|parsed| parsed.to_bytes_f64());
    units.ok_or_else(|| Error::runtime("an argument is not a quantity such as 500m or 2Gi"))
}

/// Exact to a thousandth, and written as Kubernetes would: in the kind of unit that the first quantity has.
fn sum<'a>(quantities: impl Iterator<Item = &'a str>) -> Result<String> {
    let (mut millis, mut binary) = (0_i128, false);
    for quantity in quantities {
        if millis == 0 {
            binary = quantity.ends_with('i');
        }
        let units = units(quantity)?;
        let more =
            (units.trunc() as i128).saturating_mul(1000).saturating_add((units.fract() * 1000.0).round() as i128);
        millis = millis.saturating_add(more);
    }
    if millis % 1000 != 0 {
        return Ok(format!("{millis}m"));
    }
    let (mut amount, mut suffix) = (millis / 1000, "");
    let (step, suffixes) = match binary && amount.abs() >= 1024 {
        true => (1024, ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]),
        false => (1000, ["k", "M", "G", "T", "P", "E"]),
    };
    for larger in suffixes {
        if amount == 0 || amount % step != 0 {
            break;
        }
        (amount, suffix) = (amount / step, larger);
    }
    Ok(format!("{amount}{suffix}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_is_written_as_kubernetes_would() {
        for (quantities, want) in [
            ("", "0"),
            ("100m 0.2", "300m"),
            ("500m 500m 1", "2"),
            ("1Gi 512Mi", "1536Mi"),
            ("0 1Gi 1Gi", "2Gi"),
            ("1G 1Gi", "2073741824"),
            ("1500k 500k", "2M"),
            ("1Ki -24", "1k"),
        ] {
            assert_eq!(sum(quantities.split_whitespace()).unwrap(), want, "{quantities}");
        }
        assert!(sum(["lots"].into_iter()).is_err());
    }
}
