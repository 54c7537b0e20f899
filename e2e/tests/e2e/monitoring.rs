//! A real Prometheus scrapes the fleet, and has data for every query of the dashboard and the alerts.

use anyhow::{Context, Result, ensure};
use pennant_e2e::{
    conformance::Run,
    fleet::{Group, Process, Recipe},
    repository,
    server::Server,
    wait::eventually,
};
use serde_json::{Value, json};

use crate::harness::{Test, programs};

const ALERTS: &str = "operator/install/alerts.yaml";

pub fn tests() -> Vec<Test> {
    vec![Test::alone("prometheus_answers_every_dashboard_and_alert_query", check).on_host()]
}

async fn check(run: Run) -> Result<()> {
    // An install with certificates, a member with capacity, and a template that one member takes.
    run.enter(&[], true).await?;
    run.steps(
        "- {apply: {Pennant/main: {spec.externalHub: null}}, in: host}\n\
         - {apply: {Node/$NS: {use: cpu2}}, in: member1}\n\
         - apply: {pp/p: {}, Deployment/web: {}}\n\
         - expect: {Deployment/web: {count: 3}}",
    )
    .await?;
    let install = format!("{}/main", run.namespace());
    let (prometheus, address) = start(&run, &install).await?;
    let outcome = answers(&Server::plain(&address)?, &install).await;
    prometheus.remove().await?;
    outcome
}

async fn start(run: &Run, install: &str) -> Result<(Process, String)> {
    let fleet = run.fleet();
    let folder = fleet.dir().join("processes").join(format!("prometheus-{}", run.namespace()));
    std::fs::create_dir_all(&folder)?;
    // The same two labels that the PodMonitors add.
    let target = |Process { recipe, .. }| {
        Some(
            json!({"targets": [recipe.metrics_address?], "labels": {"install": install, "component": recipe.arguments[0]}}),
        )
    };
    let targets: Vec<_> = fleet.processes()?.into_iter().filter_map(target).collect();
    let configuration = json!({
        "global": {"scrape_interval": "1s"},
        "rule_files": [repository(ALERTS)],
        "scrape_configs": [{"job_name": "pennant", "honor_labels": true, "static_configs": targets}],
    });
    std::fs::write(folder.join("prometheus.yaml"), configuration.to_string())?;
    let address = fleet.spare_address()?;
    let arguments = vec![
        format!("--config.file={}/prometheus.yaml", folder.display()),
        format!("--storage.tsdb.path={}/data", folder.display()),
        format!("--web.listen-address={address}"),
    ];
    let program = programs().tools.join("bin/prometheus");
    let recipe =
        Recipe { name: "prometheus".into(), group: Group::Kubernetes, program, arguments, metrics_address: None };
    Ok((recipe.ensure(fleet.dir()).await?, address))
}

async fn answers(prometheus: &Server, install: &str) -> Result<()> {
    let dashboard: Value =
        serde_json::from_slice(&std::fs::read(repository("charts/pennant/dashboards/pennant.json"))?)?;
    let panels = dashboard["panels"].as_array().context("the dashboard has no panels")?;
    let mut queries: Vec<_> =
        panels.iter().filter_map(|panel| panel["targets"].as_array()).flatten().map(|it| it["expr"].as_str()).collect();

    let rules = eventually(60, || prometheus.get("/api/v1/rules")).await?;
    let rules = rules["data"]["groups"][0]["rules"].as_array().context("Prometheus has loaded no rule")?;
    // An alert has no result while all is well, so ask for the value that it compares.
    queries.extend(rules.iter().map(|rule| rule["query"].as_str()?.rsplitn(3, ' ').last()));

    for query in queries {
        let query = query
            .context("a panel or a rule has no query")?
            .replace("$install", install)
            .replace("$__rate_interval", "1m");
        let encoded: String = query.bytes().map(|byte| format!("%{byte:02X}")).collect();
        eventually(60, || async {
            let answer = prometheus.get(&format!("/api/v1/query?query={encoded}")).await?;
            ensure!(answer["data"]["result"][0].is_object(), "no data for {query}");
            Ok(())
        })
        .await?;
    }
    Ok(())
}
