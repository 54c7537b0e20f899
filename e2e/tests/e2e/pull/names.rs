//! Who holds a name, and what the holder may say about its Cluster. No agent runs here.

use anyhow::{Context, Result, bail, ensure};
use futures::future::try_join_all;
use pennant_e2e::{
    conformance::Run,
    fleet::{CLUSTERS, PULL_MEMBER},
    server::{Server, status_code},
};
use rcgen::KeyPair;
use serde_json::{Value, json};

use super::{
    Request, as_token, as_user, forbidden, forget, new_token, registration_of, until_allowed, until_gone, works,
};
use crate::harness::Test;

const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";

pub fn tests() -> Vec<Test> {
    vec![
        Test::alone("a_name_has_one_holder_and_revives_no_earlier_one", |run| async move {
            let name = format!("{}-held", run.namespace());
            holders(&run, &name).await.and(forget(&run, &name).await)
        }),
        Test::alone("an_agent_claims_only_what_is_free_and_allowed", |run| async move {
            let name = format!("{}-bound", run.namespace());
            claims(&run, &name).await.and(forget(&run, &name).await)
        }),
        Test::alone("no_leftover_is_inherited_and_no_report_keeps_others_out", |run| async move {
            let name = format!("{}-left", run.namespace());
            let outcome = leftovers(&run, &name).await.and(forget(&run, &name).await);
            outcome.and(run.fleet().hub().delete(&format!("/api/v1/namespaces/karmada-es-{name}")).await)
        }),
    ]
}

async fn holders(run: &Run, name: &str) -> Result<()> {
    let (hub, token) = (run.fleet().hub(), as_token(run, &new_token(run, "").await?).await?);
    let (cluster, works) = (format!("{CLUSTERS}/{name}"), works(name));
    let rivals = ["a", "a", "b", "b"].map(|member| Request::first(name, &format!("{name}-{member}"), json!({})));
    let rivals = rivals.into_iter().collect::<Result<Vec<_>>>()?;
    let answers = try_join_all(rivals.iter().map(|request| request.send(run, &token))).await?;
    let winners: Vec<_> = rivals.iter().zip(answers).filter_map(|(it, answer)| Some((it, answer.ok()?))).collect();
    let [(request, first)] = &winners[..] else { bail!("{} requests got the name", winners.len()) };
    until_allowed(first, &works, true).await?;
    request.expect_approval(run, &token).await.context("the winner cannot resume")?;

    let user = format!("system:karmada:agent:{name}");
    let (role, binding) =
        (format!("{RBAC}/clusterroles/{user}"), format!("{RBAC}/namespaces/karmada-es-{name}/rolebindings/{user}"));
    let everything = json!({"rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]});
    hub.patch(&role, &everything).await?;
    hub.delete(&binding).await?;
    run.steps(&format!("- expect: {{'ClusterRole/{user}': {{rules.0.resourceNames: [{name}]}}}}")).await?;
    until_allowed(first, CLUSTERS, false).await?;
    until_allowed(first, &works, true).await?;

    // The same member, after losing its key.
    let member_id = hub.get(&cluster).await?["spec"]["id"].take();
    let again = || Request::first(name, member_id.as_str().unwrap_or_default(), json!({}));
    let replacing = as_token(run, &new_token(run, &format!("--replace {name}")).await?).await?;
    Request::first(name, "another", json!({}))?.expect_denial(run, &replacing, "taken by another member").await?;
    let second = again()?.expect_approval(run, &replacing).await?;
    again()?.expect_denial(run, &replacing, "is taken").await?;
    until_allowed(&second, &works, true).await?;
    until_allowed(first, &works, false).await?;

    hub.delete(&cluster).await?;
    until_gone(hub, &role).await?;
    let third = Request::first(name, "successor", json!({}))?.expect_approval(run, &token).await?;
    until_allowed(&third, &works, true).await?;
    for earlier in [first, &second] {
        forbidden("an earlier holder's Works", earlier.get(&works).await)?;
        forbidden("an earlier holder's Cluster", earlier.get(&cluster).await)?;
    }
    // Even with every right, an earlier holder neither writes the Cluster nor renews.
    let registration = &registration_of(&request.key);
    let groups = ["system:masters".to_owned(), format!("system:pennant:registration:{name}:{registration}")];
    let mut admin = kube::config::Kubeconfig::read_from(run.fleet().kubeconfig("hub"))?.auth_infos.remove(0).auth_info;
    admin
        .iter_mut()
        .for_each(|it| (it.impersonate, it.impersonate_groups) = (Some(user.clone()), Some(groups.to_vec())));
    let earlier = as_user(run, json!(admin)).await?;
    let report = json!({"status": {"kubernetesVersion": "v0"}});
    forbidden("an earlier holder's report", earlier.patch(&format!("{cluster}/status"), &report).await)?;
    Request::of(name, registration, KeyPair::generate()?).expect_denial(run, &earlier, "has ended").await
}

async fn leftovers(run: &Run, name: &str) -> Result<()> {
    let (hub, token) = (run.fleet().hub(), as_token(run, &new_token(run, "").await?).await?);
    // As it is after a member whose rights were made by hand.
    hub.create("/api/v1/namespaces", &json!({"metadata": {"name": format!("karmada-es-{name}")}})).await?;
    let work = json!({"apiVersion": "work.karmada.io/v1alpha1", "kind": "Work", "metadata": {"name": "w"}, "spec": {}});
    hub.create(&works(name), &work).await?;
    let request = Request::first(name, name, json!({}))?;
    request.expect_denial(run, &token, "is left from another Cluster").await?;
    hub.delete(&format!("{}/w", works(name))).await?;
    let agent = request.expect_approval(run, &token).await?;
    until_allowed(&agent, &works(name), true).await?;

    // The API server takes this time, which is past the last that Pennant can read.
    let time = "9999-12-31T23:59:59Z";
    let condition = json!({"type": "Odd", "status": "True", "reason": "R", "message": "m", "lastTransitionTime": time});
    agent.patch(&format!("{CLUSTERS}/{name}/status"), &json!({"status": {"conditions": [condition]}})).await?;
    Request::first(name, "another", json!({}))?.expect_denial(run, &token, "is taken").await?;
    Request::first(PULL_MEMBER, "another", json!({}))?.expect_denial(run, &token, "taken by another member").await
}

async fn claims(run: &Run, name: &str) -> Result<()> {
    let limits = "--allow-labels env=edge,site=*,tier=* --allow-regions eu-* --allow-zones a,b --allow-providers=";
    let token = as_token(run, &new_token(run, limits).await?).await?;
    let note = "a \"quoted\\\" },\"labels\":{\"tier\":\"gold\"}\nzoë";
    let own = json!({
        "annotations": {"note": note},
        "labels": {"env": "edge", "site": "1"},
        "spec": {"region": "eu-1", "zones": ["a"]},
    });
    let agent = Request::first(name, name, own.clone())?.expect_approval(run, &token).await?;
    let (hub, path) = (run.fleet().hub(), format!("{CLUSTERS}/{name}"));
    until_allowed(&agent, &path, true).await?;
    let born =
        "labels: {env: edge}, spec: {syncMode: Pull, region: eu-1}, annotations: {pennant.dev/allowed-zones: 'a,b'}";
    run.steps(&format!("- expect: {{Cluster/{name}: {{{born}, spec.taints: {{$len: 1}}}}}}")).await?;
    let administrators =
        json!({"metadata": {"labels": {"tier": "gold", "site": "2"}, "annotations": {"owner": "ops"}}});
    hub.patch(&path, &administrators).await?;

    let recording = |section: &str, key: &str, value: &Value| {
        let mut record = own.clone();
        record[section][key] = value.clone();
        record[section].as_object_mut().into_iter().for_each(|entries| entries.retain(|_, value| !value.is_null()));
        json!({"metadata": {"annotations": {"pennant.dev/declared": record.to_string()}}})
    };
    // As an agent writes: the value and its record together.
    let setting = |section: &str, key: &str, value: Value| {
        let mut change = recording(section, key, &value);
        let parent = if section == "spec" { &mut change } else { &mut change["metadata"] };
        parent[section][key] = value;
        change
    };
    let mut lone_zone = setting("spec", "zones", Value::Null);
    lone_zone["spec"]["zone"] = "c".into();
    for (change, want) in [
        (setting("labels", "env", Value::Null), ""),
        (setting("annotations", "note", json!("other")), ""),
        (setting("annotations", "new", json!(note)), ""),
        (setting("spec", "region", json!("eu-2")), ""),
        (setting("spec", "zones", json!(["b", "a"])), ""),
        (setting("labels", "env", json!("prod")), "env=prod is not allowed"),
        (setting("labels", "gpu", json!("yes")), "gpu=yes is not allowed"),
        (setting("spec", "region", json!("us-1")), "spec.region: us-1 is not allowed"),
        (setting("spec", "provider", json!("aws")), "spec.provider: aws is not allowed"),
        (setting("spec", "zones", json!(["a", "c"])), "spec.zones: c is not allowed"),
        (lone_zone, "spec.zones: c is not allowed"),
        (setting("labels", "tier", json!("lead")), "tier was set by someone else"),
        (setting("labels", "tier", Value::Null), "tier was set by someone else"),
        (setting("labels", "site", json!("1")), "site was set by someone else"),
        (setting("annotations", "owner", Value::Null), "owner was set by someone else"),
        (recording("labels", "tier", &json!("gold")), "only values that it has set itself"),
        (recording("labels", "site", &json!("2")), "only values that it has set itself"),
        (recording("labels", "quarantined", &json!("yes")), "only values that it has set itself"),
        (json!({"metadata": {"labels": {"env": null}}}), "only values that it has set itself"),
        (setting("annotations", "pennant.dev/allowed-labels", json!("*")), "was set by someone else"),
        (setting("annotations", "pennant.dev/allowed-zones", Value::Null), "was set by someone else"),
        (setting("labels", "pennant.dev/registration", Value::Null), "was set by someone else"),
        (setting("annotations", "pennant.dev/other", json!("1")), "is reserved"),
        (json!({"spec": {"taints": null}}), "spec.taints"),
        (json!({"metadata": {"finalizers": null}}), "metadata.finalizers"),
        (json!({"spec": {"id": "other"}}), "spec.id"),
    ] {
        judge(&agent, &path, &change, want).await?;
    }
    hub.patch(&path, &json!({"spec": {"zones": ["z"]}})).await?;
    judge(&agent, &path, &setting("spec", "zones", json!(["a"])), "zones was set by someone else").await?;
    judge(&agent, &path, &setting("spec", "region", Value::Null), "").await
}

/// A dry run, which is to be accepted if `want` is empty.
async fn judge(agent: &Server, path: &str, change: &Value, want: &str) -> Result<()> {
    match agent.patch(&format!("{path}?dryRun=All"), change).await {
        Ok(_) => ensure!(want.is_empty(), "{change} was accepted"),
        Err(error) => {
            let is_wanted = !want.is_empty() && status_code(&error) == Some(403) && format!("{error:#}").contains(want);
            ensure!(is_wanted, "{change}: wanted {want:?}, got {error:#}");
        }
    }
    Ok(())
}
