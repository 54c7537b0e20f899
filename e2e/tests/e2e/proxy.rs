//! The member proxy, for a Push and a Pull member. `make e2e-pods` adds what needs a kubelet.

mod cli;
mod denials;
mod outages;

use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::{AsyncBufReadExt, TryStreamExt};
use http::{Request, StatusCode};
use hyper_util::rt::TokioIo;
use kube::config::Kubeconfig;
use kube::{Client, Config};
use pennant_e2e::conformance::{Run, items};
use pennant_e2e::fleet::{HUB, PULL_MEMBER, run};
use pennant_e2e::wait::eventually;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use crate::harness::{Test, programs};

const API: &str = "/apis/proxy.pennant.dev/v1alpha1";
const MODES: [(&str, &str); 2] = [("push", "member1"), ("pull", PULL_MEMBER)];
const PATIENCE: Duration = Duration::from_secs(60);

pub fn tests() -> Vec<Test> {
    let each = MODES.into_iter().flat_map(|(mode, member)| {
        [
            Test::parallel(&format!("{mode}_serves_kubectl_as_the_administrator"), move |run| kubectl(run, member)),
            Test::parallel(&format!("{mode}_streams_a_watch_and_ends_it"), move |run| watch(run, member)),
            Test::parallel(&format!("{mode}_carries_an_upgraded_connection"), move |run| websocket(run, member)),
        ]
    });
    let each = each.chain([Test::parallel("other_clients_can_read_the_hubs_discovery", discovery)]);
    each.chain(denials::tests()).chain(outages::tests()).chain(cli::tests()).collect()
}

fn root(member: &str) -> String {
    format!("{API}/clusters/{member}/proxy")
}

/// The administrator's access to the hub, with no retries.
async fn hub_config(run: &Run) -> Result<Config> {
    let kubeconfig = Kubeconfig::read_from(run.fleet().kubeconfig(HUB))?;
    let mut config = Config::from_custom_kubeconfig(kubeconfig, &Default::default()).await?;
    (config.default_retry, config.proxy_url) = (false, None);
    Ok(config)
}

/// Waits until the administrator gets through to `member`; the webhook may just have started.
async fn reachable(run: &Run, member: &str) -> Result<()> {
    let path = format!("{}/api/v1/namespaces/{}", root(member), run.namespace());
    eventually(60, || run.fleet().hub().get(&path)).await.map(drop)
}

async fn send(client: &Client, request: http::request::Builder, body: Option<Value>) -> Result<(u16, Value)> {
    let body = body.map(|body| body.to_string().into_bytes()).unwrap_or_default();
    let response = client.send(request.header("content-type", "application/json").body(body.into())?).await?;
    let code = response.status().as_u16();
    Ok((code, serde_json::from_slice(&response.into_body().collect_bytes().await?).unwrap_or_default()))
}

async fn discovery(test: Run) -> Result<()> {
    eventually(90, || async {
        let groups = json!(test.fleet().hub().client().list_api_groups_aggregated().await?.items);
        let own = items(&groups).iter().find(|group| group["metadata"]["name"] == "proxy.pennant.dev");
        ensure!(own.is_some_and(|own| own["versions"][0]["freshness"] == "Current"), "discovery has {own:?}");
        Ok(())
    })
    .await?;
    let clusters = run(programs().kubectl(test.fleet(), HUB).args(["get", "clusters", "-oname"])).await?;
    ensure!(clusters.contains("cluster.cluster.karmada.io/member1"), "`clusters` now means {clusters}");
    Ok(())
}

async fn kubectl(test: Run, member: &str) -> Result<()> {
    reachable(&test, member).await?;
    let server = format!("{}{}", hub_config(&test).await?.cluster_url.to_string().trim_end_matches('/'), root(member));
    let kubectl = async |arguments: &[&str]| {
        run(programs().kubectl(test.fleet(), HUB).args(["--server", &server, "-n", test.namespace()]).args(arguments))
            .await
    };
    let me: Value = serde_json::from_str(&kubectl(&["auth", "whoami", "-ojson"]).await?)?;
    let groups = ["pennant:system:authenticated", "pennant:system:masters", "system:authenticated"];
    ensure!(me["status"]["userInfo"] == json!({"username": "pennant:admin", "groups": groups}), "it is {me}");

    // More than a tunnel's window, in both directions.
    let (file, text) = (tempfile::NamedTempFile::new()?, "0123456789".repeat(100_000));
    std::fs::write(&file, &text)?;
    kubectl(&["create", "configmap", "large", &format!("--from-file=text={}", file.path().display())]).await?;
    ensure!(kubectl(&["get", "configmap", "large", "-ojsonpath={.data.text}"]).await? == text, "the text has changed");
    test.steps(&format!("- expect: {{ConfigMap/large: [{member}]}}")).await?;
    kubectl(&["delete", "configmap", "large"]).await?;
    test.steps("- expect: {ConfigMap/large: []}").await
}

/// Nothing else watches this kind in one namespace, so the member's own count shows this test's watch.
async fn watch(run: Run, member: &str) -> Result<()> {
    reachable(&run, member).await?;
    let (direct, path) = (run.fleet().server(member)?, format!("/api/v1/namespaces/{}/limitranges", run.namespace()));
    let open_watches = async |want: &str| {
        let parts = ["apiserver_longrunning_requests{", "resource=\"limitranges\"", "scope=\"namespace\""];
        let metrics = direct.text("/metrics").await?;
        let line = metrics.lines().find(|line| parts.iter().all(|part| line.contains(part)));
        ensure!(line.and_then(|line| line.rsplit(' ').next()) == Some(want), "the member has {line:?}");
        Ok(())
    };
    {
        let (hub, request) =
            (run.fleet().hub().client(), Request::get(format!("{}{path}?watch=1&resourceVersion=0", root(member))));
        let mut events = pin!(hub.request_stream(request.body(Vec::new())?).await?.lines());
        for name in ["first", "second"] {
            direct.create(&path, &json!({"metadata": {"name": name}})).await?;
            let event = timeout(PATIENCE, events.try_next()).await??.context("the watch has ended")?;
            ensure!(event.contains(name), "it brought {event}");
        }
        open_watches("1").await?;
    }
    eventually(30, || open_watches("0")).await
}

async fn websocket(run: Run, member: &str) -> Result<()> {
    reachable(&run, member).await?;
    let path = format!("/api/v1/namespaces/{}/configmaps", run.namespace());
    let request = Request::get(format!("{}{path}?watch=1&resourceVersion=0", root(member)))
        .header("connection", "Upgrade")
        .header("upgrade", "websocket")
        .header("origin", "https://localhost")
        .header("sec-websocket-version", "13")
        .header("sec-websocket-key", "AAAAAAAAAAAAAAAAAAAAAA==");
    let response = run.fleet().hub().client().send(request.body(Vec::new().into())?).await?;
    ensure!(response.status() == StatusCode::SWITCHING_PROTOCOLS, "the answer is {}", response.status());
    let (mut socket, mut frames) = (TokioIo::new(hyper::upgrade::on(response).await?), Vec::new());
    run.fleet().server(member)?.create(&path, &json!({"metadata": {"name": "over-a-websocket"}})).await?;
    while !String::from_utf8_lossy(&frames).contains("over-a-websocket") {
        ensure!(timeout(PATIENCE, socket.read_buf(&mut frames)).await?? > 0, "the socket has closed");
    }
    Ok(())
}
