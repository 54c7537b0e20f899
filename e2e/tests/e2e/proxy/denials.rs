//! Who does not get through, and as whom the others arrive.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::Request;
use kube::config::AuthInfo;
use kube::{Client, Config};
use pennant_e2e::conformance::Run;
use pennant_e2e::fleet::{CLUSTERS, PULL_MEMBER};
use pennant_e2e::server::Server;
use pennant_e2e::wait::eventually;
use rcgen::{CertificateParams, DnType, KeyPair};
use serde_json::{Value, json};

use super::{API, MODES, hub_config, reachable, root, send};
use crate::harness::Test;

pub fn tests() -> Vec<Test> {
    let each = MODES.into_iter().flat_map(|(mode, member)| {
        [
            Test::parallel(&format!("{mode}_asks_the_hubs_and_the_members_rbac"), move |run| both_decide(run, member)),
            Test::parallel(&format!("{mode}_believes_only_the_hub"), move |run| only_the_hub(run, member)),
        ]
    });
    each.chain([
        Test::parallel("a_cluster_admin_of_the_hub_is_an_administrator", bound_administrator),
        Test::parallel("no_path_leaves_the_named_member", paths),
        Test::parallel("a_tunnel_takes_the_clusters_own_agent_and_a_ticket", tunnels),
    ])
    .collect()
}

/// Binds `user` to a new role, whose name starts with the namespace so that the test's end removes it.
pub async fn grant(run: &Run, server: &Server, user: &str, rule: Value) -> Result<()> {
    let name = format!("{}-{:x}", run.namespace(), rand::random::<u32>());
    let reference = json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": name});
    let (place, subjects) = (server.name(), json!([{"kind": "User", "name": user}]));
    run.steps(&format!(
        "- {{in: {place}, apply: {{ClusterRole/{name}: {{rules: [{rule}]}}, \
         ClusterRoleBinding/{name}: {{roleRef: {reference}, subjects: {subjects}}}}}}}"
    ))
    .await
}

/// A new ServiceAccount's name and token.
pub async fn account(run: &Run, server: &Server) -> Result<(String, String)> {
    let accounts = format!("/api/v1/namespaces/{}/serviceaccounts", run.namespace());
    server.create(&accounts, &json!({"metadata": {"name": "alice"}})).await?;
    let granted = server.create(&format!("{accounts}/alice/token"), &json!({"spec": {}})).await?;
    let token = granted["status"]["token"].as_str().context("no token")?;
    Ok((format!("system:serviceaccount:{}:alice", run.namespace()), token.to_owned()))
}

async fn hub_user(run: &Run) -> Result<(String, Client)> {
    let ((name, token), mut config) = (account(run, run.fleet().hub()).await?, hub_config(run).await?);
    config.auth_info = AuthInfo { token: Some(token.into()), ..AuthInfo::default() };
    Ok((name, config.try_into()?))
}

fn may_proxy(member: &str) -> Value {
    json!({"apiGroups": ["proxy.pennant.dev"], "resources": ["clusters/proxy"], "resourceNames": [member], "verbs": ["get"]})
}

/// Waits for a GET to be answered with `code`, and with `words` in its message.
pub async fn answers(client: &Client, path: &str, code: u16, words: &str) -> Result<()> {
    eventually(30, || async {
        let (found, body) = send(client, Request::get(path), None).await?;
        ensure!(
            found == code && body["message"].as_str().unwrap_or_default().contains(words),
            "{path}: {found} {body}"
        );
        Ok(())
    })
    .await
}

async fn both_decide(run: Run, member: &str) -> Result<()> {
    reachable(&run, member).await?;
    let ((name, alice), direct) = (hub_user(&run).await?, run.fleet().server(member)?);
    let in_member = |member, plural| format!("{}/api/v1/namespaces/{}/{plural}", root(member), run.namespace());
    let may_list = |plural| json!({"apiGroups": [""], "resources": [plural], "verbs": ["list", "create"]});
    let by_the_hub = "resource \"clusters/proxy\"";

    grant(&run, direct, &name, may_list("secrets")).await?;
    grant(&run, direct, &format!("pennant:{name}"), may_list("configmaps")).await?;
    answers(&alice, &in_member(member, "configmaps"), 403, by_the_hub).await?;

    grant(&run, run.fleet().hub(), &name, may_proxy(member)).await?;
    answers(&alice, &in_member(member, "configmaps"), 200, "").await?;
    // The member's own account of this name may; the hub's is somebody else.
    answers(&alice, &in_member(member, "secrets"), 403, &format!("User \"pennant:{name}\" cannot list")).await?;
    answers(&alice, &in_member("member2", "configmaps"), 403, by_the_hub).await?;

    let object = json!({"metadata": {"name": "mine"}});
    let (code, body) = send(&alice, Request::post(in_member(member, "configmaps")), Some(object)).await?;
    ensure!(code == 403 && body.to_string().contains("clusters/proxy"), "a write with the right to get: {body}");
    let posing = Request::get(in_member(member, "secrets")).header("impersonate-user", "admin");
    ensure!(send(&alice, posing, None).await?.0 == 403, "impersonation got through");
    let posing = Request::get(in_member(member, "secrets")).header("x-remote-group", "system:masters");
    ensure!(send(&alice, posing, None).await?.0 == 403, "a made-up group got through");
    Ok(())
}

async fn bound_administrator(run: Run) -> Result<()> {
    let (name, alice) = hub_user(&run).await?;
    grant(&run, run.fleet().hub(), &name, json!({"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]})).await?;
    reachable(&run, "member2").await?;
    answers(&alice, &format!("{}/api/v1/nodes", root("member2")), 200, "").await
}

/// Calls the webhook itself. In a fleet, the serving certificate is also the hub's front-proxy certificate.
async fn only_the_hub(run: Run, member: &str) -> Result<()> {
    reachable(&run, member).await?;
    let arguments = run.fleet().process("webhook")?.recipe.arguments;
    let address = arguments.iter().find_map(|it| it.strip_prefix("--listen=")).context("no --listen")?;
    let hub = hub_config(&run).await?;
    let who_am_i = async |pair: Option<(String, String)>| {
        let mut config = Config::new(format!("https://{address}").parse()?);
        config.root_cert.clone_from(&hub.root_cert);
        if let Some((certificate, key)) = pair {
            config.auth_info.client_certificate_data = Some(BASE64_STANDARD.encode(certificate));
            config.auth_info.client_key_data = Some(BASE64_STANDARD.encode(key).into());
        }
        let request = Request::post(format!("{}/apis/authentication.k8s.io/v1/selfsubjectreviews", root(member)))
            .header("x-remote-user", "system:node:a")
            .header("x-remote-group", "system:nodes")
            .header("authorization", "Bearer own")
            .header("impersonate-user", "admin")
            .header("impersonate-group", "system:masters")
            .header("impersonate-uid", "0")
            .header("impersonate-extra-scope", "all")
            .header("connection", "impersonate-user, impersonate-group");
        send(&config.try_into()?, request, Some(json!({}))).await
    };

    let (mut params, key) = (CertificateParams::default(), KeyPair::generate()?);
    params.distinguished_name.push(DnType::CommonName, "front-proxy-client");
    for pair in [None, Some((params.self_signed(&key)?.pem(), key.serialize_pem()))] {
        let (code, body) = who_am_i(pair).await?;
        ensure!(code == 401, "without the hub's certificate: {code} {body}");
    }
    let read = |file| std::fs::read_to_string(run.fleet().dir().join(file));
    let (_, me) = who_am_i(Some((read("pki/tls.crt")?, read("pki/tls.key")?))).await?;
    let want = json!({"username": "pennant:system:node:a", "groups": ["pennant:system:nodes", "system:authenticated"]});
    ensure!(me["status"]["userInfo"] == want, "it arrived as {me}");
    Ok(())
}

async fn paths(run: Run) -> Result<()> {
    reachable(&run, "member1").await?;
    let hub = Client::try_from(hub_config(&run).await?)?;
    for trick in ["../../member2/proxy", "%2e%2e/%2e%2e/member2/proxy", "..%2f..%2fmember2%2fproxy", "%252e%252e"] {
        answers(&hub, &format!("{}/{trick}/version", root("member1")), 400, "write it plainly").await?;
    }
    answers(&hub, &format!("{}/version", root("nowhere")), 404, "cluster nowhere: the hub has no such").await?;
    answers(&hub, &format!("{API}/namespaces/default/clusters/member1/proxy/version"), 404, "use /apis").await
}

async fn tunnels(run: Run) -> Result<()> {
    reachable(&run, PULL_MEMBER).await?;
    let cluster = run.fleet().hub().get(&format!("{}/{PULL_MEMBER}", CLUSTERS)).await?;
    let used = cluster["metadata"]["annotations"]["pennant.dev/tunnel-ticket"].as_str().context("no ticket")?;
    let own = format!("system:karmada:agent:{PULL_MEMBER}");
    for (case, user, group, path, want) in [
        ("no agent", "alice", "staff", format!("{API}/tunnels/{PULL_MEMBER}/proxy/{used}"), 403),
        ("another's", &own, "system:karmada:agents", format!("{API}/tunnels/member1/proxy/{used}"), 403),
        ("a used ticket", &own, "system:karmada:agents", format!("{API}/tunnels/{PULL_MEMBER}/proxy/{used}"), 410),
        ("a made-up one", &own, "system:karmada:agents", format!("{API}/tunnels/{PULL_MEMBER}/proxy/1-1-0"), 421),
        ("the proxy", &own, "system:karmada:agents", format!("{}/version", root(PULL_MEMBER)), 403),
    ] {
        let request = Request::get(path).header("impersonate-user", user).header("impersonate-group", group);
        let request = request.header("connection", "Upgrade").header("upgrade", "pennant-tunnel/1");
        let (code, body) = send(&Client::try_from(hub_config(&run).await?)?, request, None).await?;
        ensure!(code == want, "{case}: {code} {body}");
    }
    Ok(())
}
