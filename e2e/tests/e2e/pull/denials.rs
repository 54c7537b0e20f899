//! What a token and a certificate may not do. None of it adds a Cluster.

use anyhow::{Result, ensure};
use pennant_e2e::{
    conformance::{Run, items},
    fleet::{self, CLUSTERS, PULL_MEMBER},
    wait::eventually,
};
use rcgen::{DnType, KeyPair, SanType};
use serde_json::{Value, json};

use super::{REQUESTS, Request, as_token, as_user, ctl, forbidden, new_token, second_group, text, works};
use crate::harness::Test;

const CERTIFICATE: &str = "/api/v1/namespaces/default/secrets/pennant-agent-certificate";
const IDENTITY: &str = "/api/v1/namespaces/karmada-system/configmaps/pennant-hub";
const LEASES: &str = "/apis/coordination.k8s.io/v1/namespaces/karmada-cluster/leases";

pub fn tests() -> Vec<Test> {
    vec![
        Test::parallel("a_token_can_only_ask", token_rights),
        Test::parallel("a_token_gets_only_an_agents_certificate_within_its_limits", token_requests),
        Test::parallel("an_agent_reaches_only_what_is_its_own", agent_rights),
        Test::parallel("an_agent_renews_its_certificate_as_it_runs", renewal),
    ]
}

async fn token_rights(run: Run) -> Result<()> {
    let token = new_token(&run, "--allow-names nobody --description rights").await?;
    let (holder, (id, secret)) = (as_token(&run, &token).await?, token.split_at(6));
    let own_secret = format!("/api/v1/namespaces/kube-system/secrets/bootstrap-token-{id}");
    for path in [CLUSTERS, &works(PULL_MEMBER), IDENTITY, LEASES, REQUESTS, &own_secret, "/api/v1/namespaces"] {
        forbidden(path, holder.get(path).await)?;
    }
    let cluster =
        json!({"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "Cluster", "metadata": {"name": "nobody"}});
    forbidden("creating a Cluster", holder.create(CLUSTERS, &cluster).await)?;
    forbidden("approving", holder.patch(&format!("{REQUESTS}/any/approval"), &json!({})).await)?;
    forbidden("editing a request", holder.patch(&format!("{REQUESTS}/any"), &json!({})).await)?;

    let listed = fleet::run(&mut ctl(&run, ["token", "list"])).await?;
    let is_ours = |line: &str| [id, "names=[nobody]", "rights"].iter().all(|part| line.contains(part));
    ensure!(listed.lines().any(is_ours) && !listed.contains(&secret[1..]), "token list printed {listed}");
    for want in ["deleted", "has no token"] {
        let said = fleet::run(&mut ctl(&run, ["token", "delete", &token])).await?;
        ensure!(said.contains(want), "token delete printed {said}");
    }
    // The API server remembers a good token for 10 s, and in that time it is the scheduler that refuses.
    let refusal = Request::first("nobody", "id", json!({}))?.send(&run, &holder).await?.err().unwrap_or_default();
    ensure!(refusal.contains("was deleted") || refusal.contains("401"), "a deleted token got {refusal:?}");

    let brief = fleet::run(&mut ctl(&run, ["token", "create", "--ttl=1s", "--allow-names="])).await?;
    let brief = as_token(&run, brief.trim()).await?;
    eventually(60, || async {
        let refusal = Request::first("nobody", "id", json!({}))?.send(&run, &brief).await?.err().unwrap_or_default();
        ensure!(refusal.contains("has expired") || refusal.contains("401"), "an expired token got {refusal:?}");
        Ok(())
    })
    .await
}

async fn token_requests(run: Run) -> Result<()> {
    type Spoil = fn(&mut Request);
    let limits = "--allow-names denied-*,member* --allow-labels env=edge --allow-regions eu-* --allow-zones=";
    let holder = as_token(&run, &new_token(&run, limits).await?).await?;
    let spoilt: [(Spoil, &str); 9] = [
        (|it| it.params.distinguished_name.push(DnType::OrganizationName, "admins"), "exactly an agent's subject"),
        (|it| it.params.distinguished_name.push(DnType::OrganizationName, "system:masters"), "system:masters"),
        (|it| assert!(it.params.distinguished_name.remove(second_group())), "exactly an agent's subject"),
        (
            |it| it.params.distinguished_name.push(DnType::CommonName, "system:pennant:scheduler"),
            "not that of an agent",
        ),
        (|it| it.params.subject_alt_names.push(SanType::IpAddress([127, 0, 0, 1].into())), "no extensions"),
        // The subject now names the registration of another key.
        (|it| it.key = KeyPair::generate().unwrap(), "exactly an agent's subject"),
        (|it| it.object["spec"]["usages"] = json!(["client auth", "digital signature", "server auth"]), "spec.usages"),
        (|it| it.object["spec"]["signerName"] = json!("example.test/signer"), "spec.signerName"),
        (|it| it.object["metadata"]["annotations"] = Value::Null, "pennant.dev/member-id"),
    ];
    for (spoil, want) in spoilt {
        let mut request = Request::first("denied-1", "id", json!({}))?;
        spoil(&mut request);
        request.expect_denial(&run, &holder, want).await?;
    }

    let member = run.fleet().hub().get(&format!("{CLUSTERS}/{PULL_MEMBER}")).await?;
    let member_id = text(&member["spec"]["id"])?;
    for (name, id, description, want) in [
        ("member1", "id", json!({}), "member1 is taken"),
        (PULL_MEMBER, "id", json!({}), "member3 is taken"),
        (PULL_MEMBER, member_id, json!({}), "member3 is taken"),
        ("denied-1", member_id, json!({}), "already a member, as member3"),
        ("other", "id", json!({}), "not allow the name"),
        ("denied-1", "id", json!({"labels": {"env": "prod"}}), "not allow the label"),
        ("denied-1", "id", json!({"spec": {"region": "us-1"}}), "not allow the region"),
        ("denied-1", "id", json!({"spec": {"zones": ["a"]}}), "not allow the zone"),
        ("denied-1", "id", json!({"annotations": {"pennant.dev/allowed-labels": "*"}}), "may not declare"),
        ("denied-1", "id", json!({"spec": {"provider": "no spaces"}}), "spec.provider"),
    ] {
        Request::first(name, id, description)?.expect_denial(&run, &holder, want).await?;
    }
    ensure!(run.fleet().hub().find(&format!("{CLUSTERS}/denied-1")).await?.is_none(), "a denial left a Cluster");
    Ok(())
}

async fn agent_rights(run: Run) -> Result<()> {
    let stored = run.fleet().server(PULL_MEMBER)?.get(CERTIFICATE).await?["data"].take();
    let agent =
        as_user(&run, json!({"client-certificate-data": stored["tls.crt"], "client-key-data": stored["tls.key"]}));
    let agent = agent.await?;
    let definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?limit=1";
    for path in
        [&works(PULL_MEMBER), &format!("{CLUSTERS}/member3"), &format!("{LEASES}/member3"), IDENTITY, definitions]
    {
        agent.find(path).await?;
    }
    for path in [
        &works("member1"),
        "/apis/work.karmada.io/v1alpha1/works",
        "/apis/work.karmada.io/v1alpha2/resourcebindings",
        "/apis/policy.karmada.io/v1alpha1/propagationpolicies",
        CLUSTERS,
        &format!("{CLUSTERS}/member1"),
        LEASES,
        &format!("{LEASES}/member1"),
        "/apis/coordination.k8s.io/v1/namespaces/karmada-system/leases/pennant-scheduler",
        "/api/v1/namespaces/karmada-cluster/secrets/member1",
        "/api/v1/namespaces/karmada-es-member3/secrets",
        "/api/v1/namespaces/karmada-system/configmaps",
        REQUESTS,
    ] {
        forbidden(path, agent.get(path).await)?;
    }
    forbidden("creating a Work", agent.create(&works(PULL_MEMBER), &json!({})).await)?;
    forbidden("creating a Cluster", agent.create(CLUSTERS, &json!({})).await)?;
    forbidden("another's lease", agent.create(LEASES, &json!({"metadata": {"name": "member1"}})).await)?;
    for path in [format!("{}/any", works(PULL_MEMBER)), format!("{CLUSTERS}/member1/status"), IDENTITY.to_owned()] {
        forbidden(&path, agent.patch(&path, &json!({})).await)?;
    }

    for (name, want) in [("member1", "only its own certificate"), (PULL_MEMBER, "exactly an agent's subject")] {
        Request::first(name, "id", json!({}))?.expect_denial(&run, &agent, want).await?;
    }
    Ok(())
}

async fn renewal(run: Run) -> Result<()> {
    let member = run.fleet().server(PULL_MEMBER)?;
    let before = member.patch(CERTIFICATE, &json!({"data": {"renew-at": null}})).await?["data"].take();
    let after = eventually(60, || async {
        let after = member.get(CERTIFICATE).await?["data"].take();
        ensure!(after["renew-at"].is_string(), "the certificate is not renewed");
        Ok(after)
    })
    .await?;
    ensure!(after["tls.key"] != before["tls.key"], "the key was kept");
    ensure!(after["registration"] == before["registration"], "the registration changed");
    let requests = run.fleet().hub().get(REQUESTS).await?;
    let is_it = |request: &&Value| request["status"]["certificate"] == after["tls.crt"];
    let asker = items(&requests["items"]).iter().find(is_it).map(|request| &request["spec"]["username"]);
    ensure!(asker == Some(&json!("system:karmada:agent:member3")), "it was asked for by {asker:?}");
    let metrics = run.fleet().process("agent-member3")?.endpoints()?.text("/metrics").await?;
    ensure!(metrics.contains("pennant_certificate_renewal_timestamp_seconds{certificate=\"hub-client\"}"), "no metric");
    run.steps(
        "- apply: {ConfigMap/c: {}, pp/p: {select: [ConfigMap], to: [member3]}}\n- expect: {ConfigMap/c: [member3]}",
    )
    .await
}
