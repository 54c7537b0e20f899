//! What a user does all day: have a policy admitted, and an edit delivered.

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tokio::sync::Mutex;

use super::site::Site;
use crate::wait::{eventually, throughout};

const POLICY: &str = "/apis/policy.karmada.io/v1alpha1/namespaces/demo/propagationpolicies/traffic";
pub const SECRET: &str = "/api/v1/namespaces/demo/secrets/traffic";

/// One round, on a new connection. A write that fails is not tried again.
pub async fn round(site: &Site) -> Result<()> {
    // Rounds edit one Secret, so one that overlapped another could wait for a value that has been replaced.
    static TURN: Mutex<()> = Mutex::const_new(());
    let _turn = TURN.lock().await;
    let (hub, mark) = (site.hub("main").await?, json!({"round": rand::random::<u32>().to_string()}));
    let policy = json!({
        "apiVersion": "policy.karmada.io/v1alpha1", "kind": "PropagationPolicy", "metadata": {"name": "traffic", "annotations": mark},
        "spec": {"resourceSelectors": [{"apiVersion": "v1", "kind": "Secret", "name": "traffic"}], "placement": {}},
    });
    hub.apply(POLICY, &policy).await.context("admission failed")?;
    let sent = hub
        .apply(
            SECRET,
            &json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "traffic"}, "stringData": mark}),
        )
        .await?;
    eventually(60, || async {
        ensure!(site.host.get(SECRET).await?["data"] == sent["data"], "the edit has not reached the member");
        Ok(())
    })
    .await
}

/// Runs `work` under constant traffic, and fails if a single round does.
pub async fn during(site: &Site, work: impl Future<Output = Result<()>>) -> Result<()> {
    tokio::select! {
        outcome = work => outcome,
        outcome = throughout(24 * 3600, || round(site)) => outcome.context("traffic was interrupted"),
    }
}
