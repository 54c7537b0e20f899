//! The life of an install, with a real kubelet. The cluster is both the host and the member.

mod manual;
mod proxy;
mod site;
mod traffic;

use std::{path::PathBuf, time::Instant};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};
use serde_json::{Value, json};
use tokio::process::Command;

use crate::{
    admission::{has_injected_keys, inject_on_create},
    fleet::{CLUSTERS, run},
    server::has_condition,
    wait::eventually,
};
use site::{NAMESPACE, PATIENCE, Site};

const DEMO: &str = "/apis/apps/v1/namespaces/demo/deployments/demo";
const CRD: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/pennants.operator.pennant.dev";

#[derive(clap::Args)]
pub struct Options {
    /// A throwaway cluster that serves MutatingAdmissionPolicy v1beta1, and whose node ports are reachable from here.
    #[arg(long, env = "KUBECONFIG")]
    kubeconfig: PathBuf,
    /// The image under test, as REPOSITORY:TAG.
    #[arg(long)]
    image: String,
    /// The lifetime of certificates in the renewal step, in seconds.
    #[arg(long, default_value_t = 120)]
    lifetime: u64,
}

pub async fn check(options: Options) -> Result<()> {
    let site = &Site::open(options.kubeconfig, options.image).await?;
    step("install, join and propagate as the manual says", install(site)).await?;
    let copy = site.host.get(DEMO).await?;
    step("logs, exec and port-forward reach a Push member", proxy::check(site, "member1")).await?;

    // These fill the wait for the certificates, and must not interrupt the traffic either.
    let meanwhile = async {
        step("pods roll with the user's and admission's keys", pod_metadata(site)).await?;
        step("helm upgrade uses a new field, and keeps an edit", upgrades(site)).await?;
        step("more installs share the namespace", more_installs(site)).await
    };
    step("certificates expire under traffic", traffic::during(site, renewal(site, options.lifetime, meanwhile)))
        .await?;
    step("the proxy works with the renewed certificates", proxy::reaches(site, "member1")).await?;
    step("the hub survives its etcd pod", etcd_restart(site)).await?;
    step("a reinstall resumes the hub", reinstall(site)).await?;
    let survivor = site.host.get(DEMO).await?;
    for field in ["uid", "generation"] {
        ensure!(survivor["metadata"][field] == copy["metadata"][field], "the member's Deployment was touched");
    }
    step("a Pull member joins as the manual says", pull_member(site)).await?;
    step("pennantctl init adds a webhook replica", init(site)).await?;
    step("logs, exec and port-forward reach a Pull member", proxy::check(site, "member2")).await
}

async fn step(name: &str, work: impl Future<Output = Result<()>>) -> Result<()> {
    let began = Instant::now();
    work.await.context(name.to_owned())?;
    println!("ok {:>4} s  {name}", began.elapsed().as_secs());
    Ok(())
}

async fn install(site: &Site) -> Result<()> {
    let labels = json!({"pod-security.kubernetes.io/enforce": "restricted"});
    site.host.create("/api/v1/namespaces", &json!({"metadata": {"name": NAMESPACE, "labels": labels}})).await?;
    inject_on_create(&site.host, NAMESPACE).await?;
    site.follow_manual(&["Install", "Reach the hub", "Join a Push member", "Propagate a Deployment"]).await?;
    ensure!(site.host.get(DEMO).await?["status"]["readyReplicas"] == 1, "the propagated Deployment has no ready pod");
    site.edit("main", site.exposure()).await?;
    site.reachable_hub("main").await?;
    site.ready("main").await?;
    traffic::round(site).await?;
    encrypted_at_rest(site).await
}

/// The API server counts what its encryption provider has written, by resource.
async fn encrypted_at_rest(site: &Site) -> Result<()> {
    let metrics = site.hub("main").await?.text("/metrics").await?;
    for resource in ["secrets", "works.work.karmada.io"] {
        let parts = [
            "apiserver_storage_transformation_operations_total",
            "to_storage",
            "secretbox",
            &format!("\"{resource}\""),
        ];
        ensure!(
            metrics.lines().any(|line| parts.iter().all(|part| line.contains(part))),
            "{resource} are not encrypted"
        );
    }
    Ok(())
}

/// Outlasts a whole set of certificates, so that whatever has not picked up a renewal fails.
async fn renewal(site: &Site, lifetime: u64, meanwhile: impl Future<Output = Result<()>>) -> Result<()> {
    let expiries = |pennant: &Value| -> Vec<Timestamp> {
        let certificates = pennant["status"]["certificates"].as_array().into_iter().flatten();
        certificates
            .filter(|it| it["renewAt"].is_string())
            .filter_map(|it| it["notAfter"].as_str()?.parse().ok())
            .collect()
    };
    site.edit("main", json!({"certificates": {"lifetime": format!("{lifetime}s")}})).await?;
    let last = expiries(&site.ready("main").await?).into_iter().max().context("the status lists no certificate")?;
    ensure!(
        Timestamp::now().duration_until(last).as_secs() <= lifetime.try_into()?,
        "a certificate lasts until {last}"
    );
    meanwhile.await?;
    eventually(2 * lifetime, || async {
        ensure!(Timestamp::now().duration_since(last).as_secs() > 5, "the first certificates are still valid");
        Ok(())
    })
    .await?;
    traffic::round(site).await?;
    ensure!(expiries(&site.ready("main").await?).iter().all(|expiry| *expiry > last), "a certificate was not renewed");
    site.edit("main", json!({"certificates": {"lifetime": null}})).await?;
    site.ready("main").await.map(drop)
}

async fn pod_metadata(site: &Site) -> Result<()> {
    let bystander = site.pods("main", "apiserver").await?;
    for team in [json!("platform"), Value::Null] {
        site.edit("main", json!({"agent": {"podLabels": {"team": team}, "podAnnotations": {"team": team}}})).await?;
        site.ready("main").await?;
        let workload = site.host.get(&format!("/apis/apps/v1/namespaces/{NAMESPACE}/deployments/main-agent")).await?;
        let pods = site.pods("main", "agent").await?;
        ensure!(pods.iter().any(|pod| has_condition(pod, "Ready")), "no agent is ready");
        for object in pods.iter().chain([&workload["spec"]["template"]]) {
            let metadata = &object["metadata"];
            let has_users = metadata["labels"]["team"] == team && metadata["annotations"]["team"] == team;
            ensure!(has_users && has_injected_keys(object), "with team={team} there is {metadata}");
        }
    }
    ensure!(
        site.pods("main", "apiserver").await?[0]["metadata"]["uid"] == bystander[0]["metadata"]["uid"],
        "the API server rolled"
    );
    Ok(())
}

async fn upgrades(site: &Site) -> Result<()> {
    // As if an older version had installed the CRD.
    let mut older = site.host.get(CRD).await?;
    let fields = older.pointer_mut("/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties");
    fields.and_then(Value::as_object_mut).and_then(|fields| fields.remove("monitoring")).context("no such field")?;
    site.host.replace(CRD, &older).await?;

    let operator = json!({"podLabels": {"team": "platform"}});
    site.upgrade(&json!({"operator": operator, "pennant": {"spec": {"monitoring": {"enabled": false}}}}), &["--wait"])
        .await?;
    let spec = site.ready("main").await?["spec"].take();
    ensure!(spec["monitoring"]["enabled"] == false, "the new field was dropped: {spec}");
    ensure!(spec["apiServer"]["service"]["type"] == "NodePort", "the edit was lost: {spec}");
    let pods = site.pods("main", "operator").await?;
    ensure!(pods.iter().all(|pod| pod["metadata"]["labels"]["team"] == "platform"), "the operator did not roll");

    site.edit("main", json!({"monitoring": {"enabled": true}})).await?;
    site.upgrade(&json!({}), &["--force-conflicts"]).await?;
    ensure!(site.ready("main").await?["spec"] == spec, "the values did not win");
    site.follow_manual(&["Upgrade"]).await
}

/// Both ends now make a new connection, with certificates that they were not started with.
async fn etcd_restart(site: &Site) -> Result<()> {
    let before = site.hub("main").await?.get(traffic::SECRET).await?;
    site.replace_pod("main-etcd-0").await?;
    site.ready("main").await?;
    let after = site.reachable_hub("main").await?.get(traffic::SECRET).await?;
    ensure!(after["data"] == before["data"], "a write was lost");
    eventually(PATIENCE, || traffic::round(site)).await
}

/// One with three etcd members and the user's authority, and one that takes that hub for an external one.
async fn more_installs(site: &Site) -> Result<()> {
    let mut spec = site.exposure();
    spec["etcd"] = json!({"replicas": 3});
    spec["certificates"]["authorities"] = json!({"hub": {"name": "own-authority"}});
    let authority = own_authority(site, "own-authority").await?;
    site.create("second", spec).await?;
    site.ready("second").await?;
    let hub = site.reachable_hub("second").await?;
    let trusted = site.get("secrets", "second-admin-kubeconfig").await?["data"]["ca.crt"].take();
    ensure!(trusted == authority["data"]["tls.crt"], "the hub does not use the user's authority");
    ensure!(hub.find(DEMO).await?.is_none(), "the two installs share their data");
    let kept = hub.create("/api/v1/namespaces/default/configmaps", &json!({"metadata": {"name": "kept"}})).await?;
    site.replace_pod("second-etcd-0").await?;
    let found = eventually(PATIENCE, || hub.get("/api/v1/namespaces/default/configmaps/kept")).await?;
    ensure!(found == kept, "a write was lost");

    site.edit("second", json!({"suspend": true})).await?;
    site.create("third", json!({"externalHub": {"kubeconfigSecretRef": {"name": "second-admin-kubeconfig"}}})).await?;
    site.ready("third").await?;
    let proxy = hub.get("/api/v1/namespaces/karmada-system/services/pennant-webhook").await?;
    ensure!(proxy["spec"]["externalName"] == "third-webhook.pennant-system.svc", "the external hub has {proxy}");
    eventually(PATIENCE, || hub.get("/apis/proxy.pennant.dev/v1alpha1")).await?;
    site.host.delete(&site::path("third")).await?;
    site.host.delete(&site::path("second")).await
}

async fn own_authority(site: &Site, name: &str) -> Result<Value> {
    let (mut params, key) = (CertificateParams::default(), KeyPair::generate()?);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let entries = json!({"tls.crt": params.self_signed(&key)?.pem(), "tls.key": key.serialize_pem()});
    let secret = json!({"metadata": {"name": name}, "stringData": entries});
    site.host.create(&format!("/api/v1/namespaces/{NAMESPACE}/secrets"), &secret).await
}

async fn reinstall(site: &Site) -> Result<()> {
    let before = site.hub("main").await?.get(traffic::SECRET).await?;
    site.follow_manual(&["Uninstall"]).await?;
    let selector = "--selector=app.kubernetes.io/instance=main,app.kubernetes.io/component";
    eventually(PATIENCE, || async {
        let left =
            run(Command::new("kubectl").args(["get", "all", "--namespace", NAMESPACE, "--output=name", selector]))
                .await?;
        ensure!(left.is_empty(), "the uninstall left {left}");
        Ok(())
    })
    .await?;

    site.follow_manual(&["Install"]).await?;
    site.edit("main", site.exposure()).await?;
    // It is encrypted, so reading it takes both the volume and the keys.
    let after = site.reachable_hub("main").await?.get(traffic::SECRET).await?;
    ensure!(after["data"] == before["data"], "the hub's data is gone");
    site.ready("main").await?;
    traffic::round(site).await
}

async fn init(site: &Site) -> Result<()> {
    let data = tempfile::tempdir()?;
    run(Command::new("pennantctl").args(["init", "--set=pennant.spec.webhook.replicas=2", "--data"]).arg(data.path()))
        .await?;
    ensure!(site.pods("main", "webhook").await?.len() == 2, "it has not waited for the second replica");
    let saved = std::fs::read_to_string(data.path().join("karmada-apiserver.config"))?;
    ensure!(saved.contains("https://main-apiserver.pennant-system.svc"), "the kubeconfig is not the hub's");
    Ok(())
}

async fn pull_member(site: &Site) -> Result<()> {
    let (hub, pushed) = (site.hub("main").await?, format!("{CLUSTERS}/member1"));
    hub.delete(&pushed).await?;
    eventually(PATIENCE, || async {
        ensure!(hub.find(&pushed).await?.is_none(), "member1 is still joined");
        Ok(())
    })
    .await?;
    // Released copies belong to no one, and would be conflicts for the new member.
    site.host.delete(traffic::SECRET).await?;

    site.follow_manual(&["Reach the hub", "Join a Pull member"]).await?;
    let cluster = hub.get(&format!("{CLUSTERS}/member2")).await?;
    ensure!(
        cluster["spec"]["region"] == "north" && cluster["metadata"]["labels"]["env"] == "edge",
        "it registered {cluster}"
    );
    ensure!(cluster["metadata"]["labels"]["pennant.dev/registration"].is_string(), "no token registered {cluster}");
    traffic::round(site).await
}
