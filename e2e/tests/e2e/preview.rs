//! `why`, `status` and `diff`: what they say is what the scheduler does.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use pennant_e2e::{conformance::Run, fleet::HUB, tools, wait::eventually};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};
use tokio::process::Command;

use crate::harness::{Test, programs};

const SEED: u64 = 7;
const ROUNDS: usize = 14;

pub fn tests() -> Vec<Test> {
    vec![Test::alone("a_preview_equals_what_then_happens", a_preview_equals_what_then_happens)]
}

/// Each member's Works for the namespace, by cluster, kind and name, without the keys that a preview leaves out.
type Copies = BTreeMap<(String, String, String), Value>;

async fn a_preview_equals_what_then_happens(run: Run) -> Result<()> {
    let outcome = rounds(&run).await;
    run.set_topology().await?;
    outcome
}

async fn rounds(run: &Run) -> Result<()> {
    run.steps(
        "
        - apply: {ConfigMap/one: {}, ConfigMap/two: {}, Deployment/a: {}, Deployment/b: {}, pp/p: {to: [member1]}}
        - expect: {Deployment/a: [member1], Deployment/b: [member1]}
        ",
    )
    .await?;
    let (mut random, mut seen) = (StdRng::seed_from_u64(SEED), BTreeMap::<String, usize>::new());
    for round in 0..ROUNDS {
        let (reference, fields) = edit(&mut random, round);
        let object = run.build(HUB, &reference, &serde_json::from_value(fields)?).await?;
        let mut wanted = copies(run).await?;
        let report: Value = serde_json::from_slice(&ctl(run, &["diff", "-o", "json"], &object).await?)?;
        ensure!(copies(run).await? == wanted, "round {round}: the preview wrote something");
        for change in report["members"].as_array().context("no members")? {
            if change["namespace"] == run.namespace() {
                foresee(&mut wanted, change).with_context(|| format!("round {round}: {change}"))?;
                *seen.entry(change["change"].to_string()).or_default() += 1;
            }
        }
        ctl(run, &["apply"], &object).await?;
        eventually(30, || async {
            // With nothing left for the scheduler to write, the Works are final.
            for template in ["deployment/a", "deployment/b", "configmap/one", "configmap/two"] {
                let account = ctl(run, &["why", template], &Value::Null).await?;
                ensure!(!String::from_utf8(account)?.contains("has not written"), "{template} is under way");
            }
            let found = copies(run).await?;
            let agrees = |(key, copy): (_, &Value)| wanted.get(key).is_some_and(|it| fits(it, copy));
            ensure!(found.len() == wanted.len() && found.iter().all(agrees), "round {round}: {object}: {report}");
            Ok(())
        })
        .await?;
    }
    ensure!(seen.len() >= 3, "the seed gives too little to compare: {seen:?}");
    Ok(())
}

fn edit(random: &mut StdRng, round: usize) -> (String, Value) {
    let mut pick = |choices: Value| choices[random.random_range(0..choices.as_array().map_or(1, Vec::len))].clone();
    let workload = |pick: &mut dyn FnMut(Value) -> Value| {
        json!({
            "replicas": pick(json!([0, 1, 3, 7])),
            "image": format!("example.test/app:{round}"),
            "container.envFrom": [{"configMapRef": {"name": pick(json!(["one", "two"]))}}],
        })
    };
    let gold = json!({"labelSelector": {"matchLabels": {"tier": "gold"}}});
    match round % 7 {
        0 | 4 => {
            let mut fields =
                pick(json!([{}, {"use": "weighted"}, {"weights": {"member1": 1, "member2": 2, "member3": 4}}]));
            fields["affinity"] = pick(json!([{}, {"exclude": ["member1"]}, {"clusterNames": ["member3"]}, gold]));
            fields["spec.propagateDeps"] = json!(true);
            ("pp/p".into(), fields)
        }
        1 => ("Deployment/a".into(), workload(&mut pick)),
        2 => {
            let registry = json!([{"component": "Registry", "operator": "replace", "value": format!("r{round}.test")}]);
            ("op/o".into(), json!({"target": pick(json!([{}, gold])), "overriders.imageOverrider": registry}))
        }
        3 => (
            "Cluster/member2".into(),
            json!({"spec.syncMode": "Push", "labels": {"tier": if round < 7 { "gold" } else { "tin" }}}),
        ),
        5 => ("Deployment/b".into(), workload(&mut pick)),
        _ => ("ConfigMap/one".into(), json!({"data.key": round.to_string()})),
    }
}

/// A created copy is foreseen only by its replicas.
fn fits(wanted: &Value, found: &Value) -> bool {
    wanted == found || (wanted["created"] == true && wanted["replicas"] == found["spec"]["replicas"])
}

fn foresee(copies: &mut Copies, change: &Value) -> Result<()> {
    let text = |field: &str| change[field].as_str().unwrap_or_default().to_owned();
    let key = (text("cluster"), text("kind"), text("name"));
    match text("change").as_str() {
        "Created" => ensure!(copies.insert(key, json!({"created": true, "replicas": change["replicas"]})).is_none()),
        "Deleted" => drop(copies.remove(&key).context("there is no such copy")?),
        _ => {
            let copy = copies.get_mut(&key).context("there is no such copy")?;
            for field in change["fields"].as_array().context("no fields")? {
                let op = match (field.get("before"), field.get("after")) {
                    (None, _) => "add",
                    (_, None) => "remove",
                    _ => "replace",
                };
                let step = serde_json::from_value(json!({"op": op, "path": field["path"], "value": field["after"]}))?;
                json_patch::patch(copy, &[step])?;
            }
        }
    }
    Ok(())
}

async fn copies(run: &Run) -> Result<Copies> {
    let mut copies = Copies::new();
    for member in run.fleet().members() {
        let works = run.read(HUB, &format!("Work@karmada-es-{}", member.name())).await?.context("no Works")?;
        for work in works["items"].as_array().into_iter().flatten().filter(|it| it["spec"]["withdrawal"].is_null()) {
            let mut manifest = work["spec"]["workload"]["manifests"][0].clone();
            let metadata = manifest["metadata"].take();
            if metadata["namespace"] == run.namespace() {
                let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
                copies.insert((member.name().to_owned(), text(&manifest["kind"]), text(&metadata["name"])), manifest);
            }
        }
    }
    Ok(copies)
}

async fn ctl(run: &Run, arguments: &[&str], object: &Value) -> Result<Vec<u8>> {
    let file = tempfile::NamedTempFile::new()?;
    let mut command = Command::new(programs().pennant.with_file_name("pennantctl"));
    command.args(arguments).args(["-n", run.namespace()]).env("KUBECONFIG", run.fleet().kubeconfig(HUB));
    if !object.is_null() {
        std::fs::write(&file, object.to_string())?;
        command.arg("-f").arg(file.path());
    }
    let output = command.env("KUBECTL", std::path::absolute(tools().join("bin/kubectl"))?).output().await?;
    let is_fine = output.status.success() || (arguments[0] == "diff" && output.status.code() == Some(1));
    ensure!(is_fine, "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}
