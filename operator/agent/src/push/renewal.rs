//! Replacing a member's token long before it expires.

use std::future::pending;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, ensure};
use jiff::Timestamp;
use kube::api::Patch;
use pennant_runtime::member::token::{Claims, Grant};
use pennant_runtime::metrics::gauge;
use pennant_runtime::queue::backoff;
use pennant_runtime::server::Server;
use prometheus::GaugeVec;
use tokio::time::sleep;

use super::Push;
use super::connection::{Connection, Stored};

const LONGEST_PAUSE: Duration = Duration::from_secs(60);

static EXPIRATION: LazyLock<GaugeVec> = LazyLock::new(|| {
    let help = "When the token for a Push member expires.";
    gauge("pennant_member_token_expiration_timestamp_seconds", help, &["member_cluster"])
});
static RENEWAL: LazyLock<GaugeVec> = LazyLock::new(|| {
    let help = "When the token for a Push member is due to be replaced.";
    gauge("pennant_member_token_renewal_timestamp_seconds", help, &["member_cluster"])
});

/// The Secret and its token's claims, if that token expires.
fn expiring(connection: &Connection) -> Option<(&Stored, Claims)> {
    let secret = connection.secret.as_deref()?;
    Some((secret, Claims::read(secret.credentials.bearer()?)?))
}

/// A member's two gauges, which go when this replica stops serving it.
pub struct Gauges<'a>(&'a str);

impl<'a> Gauges<'a> {
    pub fn publish(name: &'a str, connection: &Connection) -> Option<Self> {
        let (secret, Claims { issued, expires, .. }) = expiring(connection)?;
        let [issued, expires] = [issued, expires].map(|time| time.as_second() as f64);
        // A token that someone else supplies is overdue in the last tenth of its life.
        let due = secret.renew_after.map_or(expires - (expires - issued) / 10.0, |time| time.as_second() as f64);
        EXPIRATION.with_label_values(&[name]).set(expires);
        RENEWAL.with_label_values(&[name]).set(due);
        Some(Self(name))
    }
}

impl Drop for Gauges<'_> {
    fn drop(&mut self) {
        for gauge in [&*EXPIRATION, &*RENEWAL] {
            gauge.remove_label_values(&[self.0]).ok();
        }
    }
}

impl Push {
    /// Never ends: the new token changes the connection.
    pub(super) async fn renew(&self, member: &Server, connection: &Connection) {
        if let Some((&Stored { renew_after: Some(due), .. }, claims)) = expiring(connection) {
            sleep(due.duration_since(Timestamp::now()).try_into().unwrap_or_default()).await;
            let mut failures = 0;
            while let Err(error) = self.replace_token(member, connection, &claims).await {
                tracing::warn!(
                    member = member.name(),
                    error = format!("{error:#}"),
                    "cannot renew the token; retrying"
                );
                sleep(backoff(failures + 5, LONGEST_PAUSE)).await;
                failures += 1;
            }
            tracing::info!(member = member.name(), "renewed the token");
        }
        pending().await
    }

    async fn replace_token(&self, member: &Server, connection: &Connection, claims: &Claims) -> anyhow::Result<()> {
        let key = connection.cluster.secret().context("spec.secretRef is not set")?;
        let secret = self.agent.hub.object(&self.secret_resource, &key);
        let current = secret.get().await?.context("its Secret is gone")?;
        ensure!(Stored::digest(&current).as_ref() == connection.secret.as_deref(), "its Secret has just been replaced");
        let mut fields = Grant::request(member, &claims.account).await?.into_fields();
        fields["metadata"]["resourceVersion"] = current.resource_version().into();
        secret.patch(&Patch::Merge(fields)).await?;
        Ok(())
    }
}
