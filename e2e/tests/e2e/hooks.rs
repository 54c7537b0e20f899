//! Scripts and interpreter webhooks, where a case is not enough.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::{
    Json, Router,
    routing::{MethodRouter, post},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use pennant_e2e::conformance::Run;
use rustix::process::Signal;
use rustls::pki_types::PrivatePkcs8KeyDer;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::harness::Test;

/// Several times as many as a queue runs at once.
const MANY: usize = 60;

pub fn tests() -> Vec<Test> {
    vec![
        Test::parallel("a_webhook_answers_every_operation", a_webhook_answers_every_operation),
        Test::parallel("an_endless_script_holds_up_nothing_else", an_endless_script_holds_up_nothing_else),
        Test::alone("a_pull_member_keeps_its_scripts_without_the_hub", a_pull_member_keeps_its_scripts_without_the_hub),
    ]
}

async fn serve_widgets(run: &Run) -> Result<()> {
    run.steps(
        "- {apply: {crd/widgets.$GROUP: {}}, in: [hub, member1, member3]}\n\
         - expect: {Cluster/member1: {use: servesWidgets}, Cluster/member3: {use: servesWidgets}}",
    )
    .await
}

async fn answer(Json(context): Json<Value>) -> Json<Value> {
    let (request, object) = (&context["request"], &context["request"]["object"]);
    if object["spec"]["hang"] == true {
        tokio::time::sleep(Duration::from_secs(60)).await;
    }
    let add = |path: &str, value: Value| {
        let patch = BASE64_STANDARD.encode(json!([{"op": "add", "path": path, "value": value}]).to_string());
        json!({"patchType": "JSONPatch", "patch": patch})
    };
    let mut response = match request["operation"].as_str().unwrap_or_default() {
        "InterpretReplica" => json!({"replicas": object["spec"]["size"]}),
        "ReviseReplica" => add("/spec/size", request["replicas"].clone()),
        "Retain" => add("/spec/own", request["observedObject"]["spec"]["own"].clone()),
        "InterpretStatus" => json!({"rawStatus": {"seen": object["status"]["up"].as_i64().unwrap_or(0)}}),
        "InterpretHealth" => json!({"healthy": object["status"]["up"] == object["spec"]["size"]}),
        "AggregateStatus" => {
            let items = request["aggregatedStatus"].as_array().into_iter().flatten();
            add("/status", json!({"up": items.filter_map(|item| item["status"]["seen"].as_i64()).sum::<i64>()}))
        }
        "InterpretDependency" => {
            json!({"dependencies": [{"apiVersion": "v1", "kind": "ConfigMap", "name": "settings"}]})
        }
        _ => json!({}),
    };
    (response["uid"], response["successful"]) = (request["uid"].clone(), true.into());
    Json(json!({"apiVersion": context["apiVersion"], "kind": context["kind"], "response": response}))
}

/// Returns its `clientConfig`.
pub async fn start_webhook(handler: MethodRouter) -> Result<(Value, AbortOnDropHandle<()>)> {
    let own = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
    let key = PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
    #[expect(deprecated, reason = "ring is the provider that the Kubernetes client uses too")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = rustls::ServerConfig::builder_with_provider(provider.into());
    let tls = tls.with_safe_default_protocol_versions()?.with_no_client_auth();
    let tls =
        tokio_rustls::TlsAcceptor::from(Arc::new(tls.with_single_cert(vec![own.cert.der().clone()], key.into())?));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("https://{}/ask", listener.local_addr()?);
    let serving = tokio::spawn(async move {
        let mut connections = tokio::task::JoinSet::new();
        while let Ok((stream, _)) = listener.accept().await {
            let (handshake, routes) = (tls.accept(stream), Router::new().route("/ask", handler.clone()));
            connections.spawn(async move {
                let (stream, service) = (TokioIo::new(handshake.await?), TowerToHyperService::new(routes));
                anyhow::Ok(hyper::server::conn::http1::Builder::new().serve_connection(stream, service).await?)
            });
        }
    });
    Ok((json!({"url": url, "caBundle": BASE64_STANDARD.encode(own.cert.pem())}), AbortOnDropHandle::new(serving)))
}

async fn a_webhook_answers_every_operation(run: Run) -> Result<()> {
    let (client_config, _serving) = start_webhook(post(answer)).await?;
    let rule = json!({"operations": ["*"], "apiGroups": ["$GROUP"], "apiVersions": ["*"], "kinds": ["Widget"]});
    let webhook = json!({
        "name": "hook.example.test", "clientConfig": client_config, "rules": [rule], "timeoutSeconds": 3,
        "interpreterContextVersions": ["v1alpha1"],
    });
    run.steps(&format!("- apply: {{ResourceInterpreterWebhookConfiguration/$NS: {{webhooks: [{webhook}]}}}}")).await?;
    serve_widgets(&run).await?;
    run.steps(
        r#"
        - apply:
            ConfigMap/settings: {}
            Widget.$GROUP/w: {spec: {size: 6, own: hub}}
            pp/p: {select: [Widget.$GROUP], weights: {member1: 2, member3: 1}, spec.propagateDeps: true}
        - {expect: {Widget.$GROUP/w: {spec.size: 4}, ConfigMap/settings: present}, in: member1, within: 60}
        - {patch: {Widget.$GROUP/w: {spec: {size: 9, own: mine}}}, in: member3}
        - {expect: {Widget.$GROUP/w: {spec: {size: 2, own: mine}}}, in: member3}
        - {patch: {Widget.$GROUP/w: {status: {up: 2}}}, in: [member1, member3]}
        - expect:
            Widget.$GROUP/w: {status.up: 4}
            rb/w-widget: {status.aggregatedStatus: {member1: {health: Unhealthy}, member3: {health: Healthy}}}
        - apply: {ric/$NS: {hooks.healthInterpretation.luaScript: function InterpretHealth() return true end}}
        - expect: {rb/w-widget: {status.aggregatedStatus: {member1: {health: Healthy}}}}
        - apply: {Widget.$GROUP/stuck: {spec: {size: 1, hang: true}}}
        - expect:
            rb/stuck-widget: {conditions.Scheduled.message: "the interpreter webhook $NS/hook.example.test: no answer in 3 s"}
        "#,
    )
    .await
}

/// Were each object to wait for the script in turn, the last would take a minute.
async fn an_endless_script_holds_up_nothing_else(run: Run) -> Result<()> {
    let each = |entry: &str| (0..MANY).map(|n| entry.replace('%', &n.to_string())).collect::<Vec<_>>().join(", ");
    run.steps("- apply: {ric/$NS: {hooks.replicaResource.luaScript: function GetReplicas() while true do end end}}")
        .await?;
    serve_widgets(&run).await?;
    let failed = "{conditions.Scheduled.message: {$re: 'GetReplicas script of $NS, line 1: it ran for more than 1 s'}}";
    run.steps(&format!(
        "- apply: {{{}}}\n\
         - apply: {{pp/p: {{select: [Widget.$GROUP, ConfigMap], to: [member1]}}, ConfigMap/c: {{}}}}\n\
         - expect: {{ConfigMap/c: [member1]}}\n\
         - expect: {{{}}}\n\
         - delete: [ric/$NS]\n\
         - {{expect: {{{}}}, in: member1}}",
        each("Widget.$GROUP/w%: {spec.size: 1}"),
        each(&format!("rb/w%-widget: {failed}")),
        each("Widget.$GROUP/w%: present"),
    ))
    .await?;
    let metrics = run.fleet().process("scheduler")?.endpoints()?.text("/metrics").await?;
    let calls = format!("pennant_hook_duration_seconds_count{{hook=\"{}\"", run.namespace());
    let calls = metrics.lines().find(|line| line.starts_with(&calls)).and_then(|line| line.rsplit(' ').next());
    let calls: usize = calls.context("the script's calls were not counted")?.parse()?;
    ensure!(calls < MANY / 4, "the endless script was run {calls} times");
    Ok(())
}

async fn a_pull_member_keeps_its_scripts_without_the_hub(run: Run) -> Result<()> {
    run.steps(
        "
        - apply:
            ric/$NS:
              spec.target: {apiVersion: v1, kind: ConfigMap}
              hooks.retention.luaScript: function Retain(d, o) d.data.own = o.data.own return d end
            ConfigMap/c: {}
            pp/p: {select: [ConfigMap], to: [member3]}
        - {patch: {ConfigMap/c: {data: {key: drifted, own: first}}}, in: member3}
        - {expect: {ConfigMap/c: {data: {key: one, own: first}}}, in: member3}
        ",
    )
    .await?;
    let hub = run.fleet().process("hub-apiserver")?;
    hub.signal(Signal::STOP)?;
    let meanwhile = run.steps(
        "
        - {patch: {ConfigMap/c: {data: {key: drifted, own: second}}}, in: member3}
        - {expect: {ConfigMap/c: {data: {key: one, own: second}}}, in: member3}
        ",
    );
    let meanwhile = meanwhile.await;
    hub.signal(Signal::CONT).and(meanwhile)
}
