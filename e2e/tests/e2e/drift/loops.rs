//! Kubernetes' own autoscaler and a mutating webhook, both at work on Pennant's copies.

use anyhow::{Result, ensure};
use axum::{Json, routing::post};
use base64::{Engine, prelude::BASE64_STANDARD};
use pennant_e2e::{
    conformance::Run,
    fleet::{Group, Recipe},
    wait::{eventually, throughout},
};
use serde_json::{Value, json};

use super::{expect_report, kubectl, total, work};
use crate::harness::programs;
use crate::hooks::start_webhook;

/// Several of the autoscaler's periods.
const CALM_SECONDS: u64 = 4;

pub async fn autoscaler_and_webhook(run: Run) -> Result<()> {
    let (client_config, _serving) = start_webhook(post(mutate)).await?;
    let arguments = vec![
        format!("--kubeconfig={}", run.fleet().kubeconfig("member1").display()),
        "--secure-port=0".into(),
        "--leader-elect=false".into(),
        "--controllers=horizontalpodautoscaling".into(),
        "--horizontal-pod-autoscaler-sync-period=1s".into(),
    ];
    let program = programs().tool("kube-controller-manager");
    let recipe =
        Recipe { name: "autoscaler".into(), group: Group::Kubernetes, program, arguments, metrics_address: None };
    let autoscaler = recipe.ensure(run.fleet().dir()).await?;
    let outcome = async {
        register(&run, &client_config).await?;
        fight(&run).await
    };
    let outcome = outcome.await;
    autoscaler.remove().await?;
    // A restarted agent checks a copy that differs by a dry run, which the next test would count as a write.
    let clear = "
        - {delete: [MutatingWebhookConfiguration/$NS], in: member1}
        - delete: [Deployment/plain, Deployment/retained]
        - expect: {Deployment/plain: {works: []}, Deployment/retained: {works: []}}
    ";
    outcome.and(run.steps(clear).await)
}

/// Replaces the template's image, and adds a container that differs at every call.
async fn mutate(Json(review): Json<Value>) -> Json<Value> {
    let mut app = review["request"]["object"]["spec"]["template"]["spec"]["containers"][0].clone();
    app["image"] = format!("mirror/{}", app["image"].as_str().unwrap_or_default().trim_start_matches("mirror/")).into();
    let sidecar =
        json!({"name": "sidecar", "image": "proxy", "env": [{"name": "CALL", "value": review["request"]["uid"]}]});
    let patch = json!([{"op": "replace", "path": "/spec/template/spec/containers", "value": [app, sidecar]}]);
    let patch = BASE64_STANDARD.encode(patch.to_string());
    let response = json!({"uid": review["request"]["uid"], "allowed": true, "patchType": "JSONPatch", "patch": patch});
    Json(json!({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}))
}

async fn register(run: &Run, client_config: &Value) -> Result<()> {
    run.steps(&format!(
        "
- apply:
    MutatingWebhookConfiguration/$NS:
      webhooks:
      - name: mesh.example.test
        sideEffects: None
        admissionReviewVersions: [v1]
        clientConfig: {client_config}
        namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: $NS}}}}
        rules: [{{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}}]
    Deployment/probe: {{}}
  in: member1
"
    ))
    .await?;
    // The API server loads webhooks in the background.
    let (member, probe) = (run.fleet().server("member1")?, run.path("member1", "Deployment/probe").await?);
    eventually(30, || async {
        let admitted = member.patch(&probe, &json!({})).await?;
        ensure!(admitted["spec"]["template"]["spec"]["containers"][1].is_object(), "the webhook is not in force");
        Ok(())
    })
    .await
}

/// All that the agent has sent to member1, dry runs and writes that change nothing included.
async fn writes(run: &Run) -> Result<u64> {
    let metrics = run.fleet().process("agent")?.endpoints()?.text("/metrics").await?;
    let writes: Vec<_> = metrics.lines().filter(|line| line.starts_with("pennant_api_writes_total")).collect();
    Ok(total(&writes.join("\n"), r#"server="member1""#))
}

async fn stays_at(run: &Run, most: u64, event: &str) -> Result<u64> {
    throughout(CALM_SECONDS, || async {
        let sent = writes(run).await?;
        ensure!(sent <= most, "{event}: {} writes too many", sent - most);
        Ok(())
    })
    .await?;
    writes(run).await
}

/// With no metrics, an autoscaler still enforces its minimum.
async fn autoscale(run: &Run, name: &str) -> Result<()> {
    kubectl(run, "member1", &format!("autoscale deployment/{name} --min=5 --max=9")).await?;
    run.steps(&format!("- {{expect: {{Deployment/{name}: {{replicas: 5}}}}, in: member1, within: 90}}")).await
}

async fn fight(run: &Run) -> Result<()> {
    let start = writes(run).await?;
    run.steps(
        "
- apply:
    pp/retains: {select: [Deployment/retained], to: [member1], spec.retainFields: [spec.replicas]}
    pp/plain: {select: [Deployment/plain], to: [member1]}
    Deployment/retained: {}
    Deployment/plain: {}
- {expect: {Deployment/plain: {image: 'mirror/example.test/team/app:v1', pod.containers.sidecar.image: proxy}}, in: member1}
",
    )
    .await?;
    let (retained, plain) = (work(run, "member1", "retained").await?, work(run, "member1", "plain").await?);
    ensure!(writes(run).await? == start + 2, "the two creations went uncounted");

    autoscale(run, "retained").await?;
    kubectl(run, "member1", "annotate deployment/plain deployment/retained calls=the-webhook").await?;
    let sent = stays_at(run, start + 2, "the webhook, and an autoscaler on a retained field").await?;
    expect_report(run, &retained, "null", "null").await?;
    expect_report(run, &plain, "null", "null").await?;

    autoscale(run, "plain").await?;
    let contested = "{path: spec.replicas, manager: kube-controller-manager, state: Contested, repairs: 3}";
    expect_report(run, &plain, "{status: 'True'}", &format!("[{contested}]")).await?;
    // Three repairs, and a dry run for each that the autoscaler undid before its reply was read.
    let sent = stays_at(run, sent + 6, "an autoscaler on a field that is not retained").await?;
    run.steps(&format!("- remember: [{plain}]\n- hold: {{{plain}: {{metadata.resourceVersion: $same}}}}")).await?;
    ensure!(writes(run).await? == sent, "the repairs go on");

    kubectl(run, "member1", "set image deployment/plain app=rogue").await?;
    expect_report(run, &plain, "{status: 'True'}", &format!("[{contested}, {{state: Repaired}}]")).await?;
    run.steps(
        "
- {expect: {Deployment/plain: {image: 'mirror/example.test/team/app:v1', replicas: 5}}, in: member1}
- patch: {Deployment/plain: {image: v2}, Deployment/retained: {image: v2}}
- {expect: {Deployment/plain: &edited {image: mirror/v2, replicas: 5}, Deployment/retained: *edited}, in: member1}
",
    )
    .await?;
    stays_at(run, sent + 4, "one repair, two edits and perhaps a dry run").await.map(drop)
}
