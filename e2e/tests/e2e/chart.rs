//! What the chart renders. `make e2e-pods` installs it for real.

use anyhow::{Context, Result, ensure};
use pennant_e2e::{
    conformance::Run,
    fleet::{HOST, run},
    repository,
};
use serde_json::{Value, json};
use tokio::process::Command;

use crate::harness::{Test, programs};

pub fn tests() -> Vec<Test> {
    vec![
        Test::standalone("its_crd_is_current_and_fits_kubectl_apply", crd),
        Test::standalone("the_spec_is_passed_through_whole", spec),
        Test::standalone("only_a_member_agent_gets_rights_beyond_the_namespace", rights),
        Test::standalone("the_operator_and_the_hook_take_pod_options", pod_options),
        Test::standalone("a_bad_value_is_refused_by_name", bad_values),
        Test::parallel("a_namespace_takes_one_operator", one_operator).on_host(),
    ]
}

async fn render(values: Value) -> Result<Vec<Value>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, values.to_string())?;
    let mut helm = Command::new(programs().tools.join("bin/helm"));
    helm.args(["template", "main", "--namespace=hub"])
        .arg(repository("charts/pennant"))
        .arg("--values")
        .arg(file.path());
    Ok(serde_saphyr::from_multiple(&run(&mut helm).await?)?)
}

fn of_kind<'a>(objects: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    objects.iter().filter(move |object| object["kind"] == kind)
}

async fn crd() -> Result<()> {
    let read = |folder| std::fs::read_to_string(repository(folder).join("pennants.operator.pennant.dev.yaml"));
    let yaml = read("charts/pennant/crds")?;
    ensure!(yaml == read("crds/yaml")?, "the chart's CRD is stale; run `make crds`");
    ensure!(yaml.len() < 256 * 1024, "the CRD has {} bytes, more than fits an annotation", yaml.len());
    Ok(())
}

async fn spec() -> Result<()> {
    let given =
        json!({"futureField": {"on": "no", "n": 10_000_000}, "agent": {"podLabels": {"a": "1e3"}, "replicas": 0}});
    for (pennant, want) in
        [(json!({}), vec![json!({})]), (json!({"spec": given}), vec![given]), (json!({"create": false}), vec![])]
    {
        let objects = render(json!({"pennant": pennant})).await?;
        let specs: Vec<_> = of_kind(&objects, "Pennant").map(|pennant| pennant["spec"].clone()).collect();
        ensure!(specs == want, "{pennant} gives {specs:?}");
    }
    Ok(())
}

async fn rights() -> Result<()> {
    let member = json!({"spec": {"member": {"cluster": {"name": "edge"}}}});
    for (values, want) in [
        (json!({}), vec![]),
        (json!({"pennant": member}), vec!["main-agent"]),
        (json!({"pennant": member, "rbac": {"memberAgent": false}}), vec![]),
        (json!({"pennant": {"create": false, "name": "own"}, "rbac": {"memberAgent": true}}), vec!["own-agent"]),
        (json!({"operator": {"allNamespaces": true}}), vec!["main-operator"]),
    ] {
        let objects = render(values.clone()).await?;
        let lasting = of_kind(&objects, "ClusterRoleBinding")
            .filter(|it| it["metadata"]["annotations"]["helm.sh/hook"].is_null());
        let accounts: Vec<_> = lasting.filter_map(|binding| binding["subjects"][0]["name"].as_str()).collect();
        ensure!(accounts == want, "{values} binds {accounts:?}");
        let rules: String = objects.iter().map(|object| object["rules"].to_string()).collect();
        ensure!(!["\"bind\"", "escalate", "impersonate", "*"].iter().any(|verb| rules.contains(verb)), "{rules}");
    }
    Ok(())
}

async fn pod_options() -> Result<()> {
    let operator = json!({
        "podLabels": {"team": "platform"}, "podAnnotations": {"mesh": "true"},
        "tolerations": [{"operator": "Exists"}], "sidecars": [{"name": "proxy"}],
    });
    let objects = render(json!({"operator": operator, "hook": {"podAnnotations": {"mesh": "false"}}})).await?;
    for (kind, mesh, containers) in [("Deployment", "true", 2), ("Job", "false", 1)] {
        let pod = &of_kind(&objects, kind).next().context(kind)?["spec"]["template"];
        let found = json!([
            pod["metadata"]["labels"]["team"],
            pod["metadata"]["annotations"]["mesh"],
            pod["spec"]["tolerations"],
            pod["spec"]["containers"].as_array().map(Vec::len),
        ]);
        ensure!(found == json!(["platform", mesh, operator["tolerations"], containers]), "the {kind} has {found}");
    }
    Ok(())
}

async fn bad_values() -> Result<()> {
    for (values, want) in [
        (json!({"operator": {"podLables": {}}}), "podLables"),
        (json!({"operator": {"podLabels": {"app.kubernetes.io/name": "x"}}}), "app.kubernetes.io/name"),
        (json!({"pennant": {"name": "Not.A.Name"}}), "/pennant/name"),
    ] {
        let error = render(values).await.err().context(want)?.to_string();
        ensure!(error.contains(want), "{error}");
    }
    Ok(())
}

async fn one_operator(test: Run) -> Result<()> {
    test.steps(
        "- in: host\n  apply: {Deployment/running: {labels: {app.kubernetes.io/name: pennant, \
         app.kubernetes.io/instance: first, app.kubernetes.io/component: operator}}}",
    )
    .await?;
    let render = async |release: &str, enabled: bool| {
        let mut helm = Command::new(programs().tools.join("bin/helm"));
        helm.args(["template", release, "--dry-run=server", "--namespace", test.namespace()])
            .arg(repository("charts/pennant"))
            .arg(format!("--set=operator.enabled={enabled}"))
            .arg("--kubeconfig")
            .arg(test.fleet().kubeconfig(HOST));
        run(&mut helm).await
    };
    render("first", true).await?;
    let error = render("second", true).await.err().context("a second operator was rendered")?.to_string();
    ensure!(error.contains("operator.enabled=false"), "{error}");
    let objects: Vec<Value> = serde_saphyr::from_multiple(&render("second", false).await?)?;
    ensure!(objects.len() == 1 && objects[0]["kind"] == "Pennant", "without an operator there is {objects:?}");
    Ok(())
}
