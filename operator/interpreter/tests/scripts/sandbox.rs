//! What a script cannot do.

use futures::future::join_all;
use pennant_crds::config::Operation;
use pennant_interpreter::check_script;
use serde_json::json;

use crate::{retain, scripted, widget};

/// Makes `long`, 4 MiB of one letter.
const LONG: &str = "local long = 'a' for i = 1, 22 do long = long .. long end";

#[tokio::test]
async fn nothing_beyond_karmadas_library_is_within_reach() {
    let names = "io debug package coroutine buffer utf8 bit32 vector load loadstring loadfile dofile getfenv setfenv \
        getmetatable setmetatable rawget rawset newproxy collectgarbage gcinfo typeof os.execute os.getenv os.clock \
        string.rep string.gsub string.split ('').rep table.move table.create table.freeze math.clamp";
    for name in names.split(' ') {
        assert_eq!(
            retain(&format!("d.has = {name} ~= nil"), json!({}), json!({})).await,
            Ok(json!({"has": false})),
            "{name}"
        );
    }
    for body in ["require('./other')", "setmetatable({}, {})", "math.clamp(1, 2, 3)", "rawget(d, 'a')"] {
        assert!(retain(body, json!({}), json!({})).await.is_err(), "{body}");
    }
}

#[tokio::test]
async fn no_call_sees_what_another_left() {
    let text = "local kube = require('kube') local calls = 0
        function ReflectStatus()
          calls = calls + 1
          local seen = {calls = calls, global = left, string = ('').left, table = table.left, kube = kube.left,
                        random = math.random(1000000), type = type(1)}
          left, string.left, table.left, kube.left, _G.type = 1, 1, 1, 1, nil
          math.randomseed(seen.random)
          return seen
        end";
    let object = widget(json!({}));
    let interpreter = scripted(&object, &[(Operation::InterpretStatus, text)]);
    let first = interpreter.reflect_status(&object).await.unwrap().unwrap();
    assert_eq!(first.as_object().unwrap().len(), 3, "{first}");
    assert_eq!(interpreter.reflect_status(&object).await, Ok(Some(first)));
}

#[tokio::test]
async fn limits_hold_wherever_the_time_or_memory_goes() {
    let (time, memory) = (", line 2: it ran for more than 1 s", "it used more than 64 MiB");
    let hoard = "local t, s = {}, 'a' for i = 1, 18 do s = s .. s end for i = 1, 1e9 do t[i] = s .. i end";
    let cases = [
        ("while true do end".to_owned(), time),
        ("while true do pcall(function() while true do end end) end".to_owned(), time),
        ("xpcall(function() repeat until false end, function() repeat until false end)".to_owned(), time),
        (format!("string.find('{}', '{}b')", "a".repeat(60), "a*".repeat(30)), time),
        (
            format!(
                "{LONG} local t, a, b = {{}}, long .. 1, long .. 2 for i = 1, 1e5 do t[i] = i % 2 == 0 and a or b end table.sort(t)"
            ),
            time,
        ),
        (
            format!("{LONG} long:find(long:sub(1e6) .. 'b', 1, true)"),
            ", line 2: string.find: the text and the pattern are too long",
        ),
        ("local function f() return f() + 1 end f()".to_owned(), ", line 2: stack overflow"),
        ("local function f() local ok, e = pcall(f) error(e, 0) end f()".to_owned(), "stack overflow"),
        (hoard.to_owned(), ", line 2: it used more than 64 MiB"),
        (format!("pcall(function() {hoard} end)"), memory),
        (format!("xpcall(function() {hoard} end, function() return 1 end)"), memory),
        (format!("{LONG} local t = {{}} for i = 1, 99 do t[i] = long end pcall(table.concat, t)"), memory),
        (format!("{LONG} pcall(string.format, '{}', {})", "%s".repeat(30), ["long"; 30].join(",")), memory),
    ];
    // The endless ones first, together, and then the others without them for rivals.
    let (endless, others) = cases.split_at(5);
    let mut results = join_all(endless.iter().map(|(body, _)| retain(body, json!({}), json!({})))).await;
    for (body, _) in others {
        results.push(retain(body, json!({}), json!({})).await);
    }
    for ((body, want), result) in cases.iter().zip(results) {
        let error = result.expect_err(body).to_string();
        assert!(error.starts_with("the Retain script of rules") && error.contains(want), "{body}: {error}");
    }
}

#[tokio::test]
async fn no_long_text_is_copied_out_of_the_limits_reach() {
    for call in [
        "require(long)",
        "require('kube').resourceAdd('1', long, long)",
        "require('kube').getResourceQuantity(long)",
        "require('kube').getPodDependencies({}, long)",
    ] {
        let error = retain(&format!("{LONG} {call}"), json!({}), json!({})).await.unwrap_err().to_string();
        assert!(error.ends_with("is longer than 64 bytes"), "{call}: {error}");
    }
}

#[tokio::test]
async fn an_error_is_short_whatever_it_quotes() {
    let object = widget(json!({}));
    for body in ["error(long)", "return 1, {nodeClaim = long}"] {
        let text = format!("function GetReplicas() {LONG} {body} end");
        let error = scripted(&object, &[(Operation::InterpretReplica, &text)]).workload(&object).await.unwrap_err();
        assert!(error.to_string().len() < 4096, "{body}");
    }
}

#[tokio::test]
async fn more_values_than_a_stack_holds_are_an_error() {
    let body =
        "local t = {} for i = 1, 900000 do t[i] = d end pcall(function(...) return ... end, unpack(t)) error('x')";
    assert!(retain(body, json!({}), json!({})).await.is_err());
}

#[tokio::test]
async fn an_object_that_makes_a_script_endless_fails_alone() {
    let text = "function InterpretHealth(o) while o.spec.stuck do end return true end";
    let (good, mut bad) = (widget(json!({})), widget(json!({"stuck": true})));
    bad["metadata"]["name"] = "bad".into();
    let interpreter = scripted(&good, &[(Operation::InterpretHealth, text)]);
    for _ in 0..5 {
        assert!(interpreter.health(&bad).await.unwrap_err().is_transient());
        assert!(interpreter.health(&good).await.is_ok());
    }
}

#[tokio::test]
async fn an_error_has_the_scripts_name_and_line_and_no_secret() {
    for (body, want) in [
        ("\nd.a = o.missing.field", ", line 3: attempt to index nil with 'field'"),
        ("error('no size')", ", line 2: no size"),
        ("require('kube').resourceAdd('lots')", ", line 2: an argument is not a quantity such as 500m or 2Gi"),
        ("table.sort({1, 'a'})", ", line 2: "),
        ("d.a = = 1", ", line 2: "),
    ] {
        let error = retain(body, json!({}), json!({})).await.unwrap_err();
        assert!(error.to_string().starts_with(&format!("the Retain script of rules{want}")), "{body}: {error}");
        assert!(!error.is_transient());
    }
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "data": {"key": "hunter2"}});
    for body in ["error(d.data.key)", "return d.none[d.data.key]", "d[d.data.key] = print return d"] {
        let interpreter = scripted(&secret, &[(Operation::Retain, &format!("function Retain(d) {body} end"))]);
        let error = interpreter.retain(secret.clone(), &secret).await.unwrap_err().to_string();
        assert!(error.contains("withheld") && !error.contains("hunter2"), "{error}");
    }
}

#[test]
fn a_check_compiles_and_runs_nothing() {
    let nested = format!("function Retain() return {}1{} end", "(".repeat(99_999), ")".repeat(99_999));
    let chained = format!("function Retain() return a{} end", "+a".repeat(99_999));
    for (text, want) in [
        ("while true do end function Retain() end", None),
        ("\u{feff}function Retain(d, o)\r\n  -- kept\r\n  return d\r\nend\r\n", None),
        ("\nfunction Retain(desired", Some("line 2: ")),
        ("function retain() end", Some("must define the function Retain")),
        ("\u{6}\u{3}Retain", Some("line 1: ")),
        (&nested, Some("line 1: ")),
        (&chained, Some("line 1: ")),
    ] {
        let problem = check_script(Operation::Retain, text).err();
        assert_eq!(problem.is_some(), want.is_some(), "{problem:?}");
        assert!(problem.as_ref().zip(want).is_none_or(|(problem, want)| problem.starts_with(want)), "{problem:?}");
    }
}
