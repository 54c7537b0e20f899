//! What becomes of JSON in Lua.

use pennant_crds::config::Operation;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::{retain, scripted, widget};

const WIDE: u64 = (1 << 53) + 1;

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (u64::MAX - 9..=u64::MAX).prop_map(Value::from),
        (WIDE - 9..WIDE + 9).prop_map(Value::from),
        (-9..9).prop_map(Value::from),
        (-9..9).prop_map(|whole| Value::from(f64::from(whole) + 0.1)),
        "[a1.\\x00é]{0,3}".prop_map(Value::from),
    ];
    leaf.prop_recursive(5, 60, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::btree_map("[a1.:\\x00é]{0,2}", inner, 0..5).prop_map(|map| json!(map)),
        ]
    })
}

#[test]
fn any_value_passes_through_untouched_and_can_be_copied() {
    let text = "function Retain(d, o) d.spec.theirs = o.spec.theirs return d end";
    let interpreter = scripted(&widget(json!({})), &[(Operation::Retain, text)]);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() });
    let check = |(ours, theirs): (Value, Value)| {
        let (desired, observed) =
            (widget(json!({"ours": ours, "theirs": [ours]})), widget(json!({"theirs": [theirs]})));
        let retained = runtime.block_on(interpreter.retain(desired, &observed));
        prop_assert_eq!(retained, Ok(widget(json!({"ours": ours, "theirs": [theirs]}))));
        Ok(())
    };
    runner.run(&(any_json(), any_json()), check).unwrap();
}

#[tokio::test]
async fn a_script_sees_and_makes_what_it_would_under_karmada() {
    let copy = "local function copy(t) if type(t) ~= 'table' then return t end \
                local c = {} for k, v in pairs(t) do c[k] = copy(v) end return c end desired.spec = copy(d)";
    let empties = json!({"map": {}, "list": [], "volumes": [{"name": "a"}, {"emptyDir": {}}], "id": WIDE});
    for (body, desired, observed, want) in [
        (copy, empties.clone(), json!({}), empties),
        ("d.new = {} d.inner = {list = {}}", json!({}), json!({}), json!({"inner": {}})),
        (
            "d.list = {} d.map = {}",
            json!({"list": [1]}),
            json!({"list": [], "map": {}}),
            json!({"list": [], "map": {}}),
        ),
        (
            "d.unset = d.a == nil d.n = #d.l",
            json!({"a": null, "l": [null, 1]}),
            json!({}),
            json!({"a": null, "l": [null, 1], "unset": true, "n": 1}),
        ),
        ("table.insert(d.l, 2) d.a = 1", json!({"a": null, "l": [null, 1]}), json!({}), json!({"a": 1, "l": [1, 2]})),
        (
            "d.same = d.id == o.id d.id = o.id",
            json!({"id": WIDE}),
            json!({"id": WIDE - 1}),
            json!({"id": WIDE - 1, "same": false}),
        ),
        (
            "d.half = 3 / 2 d.whole = 4 / 2 d.text = 4 / 2 .. ''",
            json!({}),
            json!({}),
            json!({"half": 1.5, "whole": 2, "text": "2"}),
        ),
        ("error, math.pi = nil, nil d.a, d.b = error, math.pi", json!({}), json!({}), json!({})),
        ("d.a = o.x d.b = o.x", json!({}), json!({"x": [1]}), json!({"a": [1], "b": [1]})),
        ("d.text = string.format('%d%% %v %s', 5, 'a', nil)", json!({}), json!({}), json!({"text": "5% a nil"})),
        (
            "for n in ('1,2'):gmatch('%d') do d[n] = ('Ab'):match('%l') end",
            json!({}),
            json!({}),
            json!({"1": "b", "2": "b"}),
        ),
        (
            "table.sort(d.l) table.sort(d.r, function(a, b) return a > b end)",
            json!({"l": [2, 1], "r": [1, 2]}),
            json!({}),
            json!({"l": [1, 2], "r": [2, 1]}),
        ),
        (
            "d.r = {select(2, pcall(error, {code = 1})), select(2, xpcall(function() error('x', 0) end, string.upper))}",
            json!({}),
            json!({}),
            json!({"r": [{"code": 1}, "X"]}),
        ),
        ("function string.twice(s) return s .. s end d.s = ('a'):twice()", json!({}), json!({}), json!({"s": "aa"})),
        ("d.at = os.date('!%Y-%m-%dT%H:%M:%SZ', 0)", json!({}), json!({}), json!({"at": "1970-01-01T00:00:00Z"})),
    ] {
        assert_eq!(retain(body, desired, observed).await, Ok(want), "{body}");
    }
}

#[tokio::test]
async fn a_reflected_status_loses_its_empty_tables_and_no_digit() {
    let mut object = widget(json!({}));
    object["status"] = json!({"id": WIDE, "map": {}, "inner": {"list": []}});
    let interpreter =
        scripted(&object, &[(Operation::InterpretStatus, "function ReflectStatus(o) return o.status end")]);
    assert_eq!(interpreter.reflect_status(&object).await, Ok(Some(json!({"id": WIDE, "inner": {}}))));
}

#[tokio::test]
async fn what_json_cannot_hold_is_refused() {
    for (body, want) in [
        ("d.self = d", "holds itself"),
        ("local t = {1} for i = 1, 60 do t = {t, t} end d.vast = t", "larger than 8 MiB"),
        ("d.f = print", "spec.f is a function"),
        ("d.n = 0 / 0", "spec.n is not a finite number"),
        ("d.l = {1, nil, 3}", "spec.l is neither a list"),
        ("d.l = {1, a = 2}", "spec.l is neither a list"),
        ("d.l = {[true] = 1}", "spec.l has a key"),
    ] {
        let error = retain(body, json!({}), json!({})).await.unwrap_err().to_string();
        assert!(error.contains(want), "{body}: {error}");
    }
}
