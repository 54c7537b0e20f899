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

/// When a token is due. `renew_after` is too late if someone has since put in a token with a shorter life.
fn due(renew_after: Option<Timestamp>, Claims { issued, expires, .. }: &Claims) -> Timestamp {
    let last_part = |parts: i32| expires.checked_sub(expires.duration_since(*issued) / parts).unwrap_or(*expires);
    // A token that someone else supplies is overdue in the last tenth of its life.
    renew_after.map_or_else(|| last_part(10), |time| time.min(last_part(3)))
}

/// By its own times, every token from a member whose clock is far behind is due at once. Those go at a slow pace.
fn pause(renew_after: Timestamp, claims: &Claims, now: Timestamp) -> Duration {
    let until = |time: Timestamp| Duration::try_from(time.duration_since(now)).unwrap_or_default();
    until(due(Some(renew_after), claims)).max(LONGEST_PAUSE).min(until(renew_after))
}

/// A member's two gauges, which go when this replica stops serving it.
pub struct Gauges<'a>(&'a str);

impl<'a> Gauges<'a> {
    pub fn publish(name: &'a str, connection: &Connection) -> Option<Self> {
        let (secret, claims) = expiring(connection)?;
        EXPIRATION.with_label_values(&[name]).set(claims.expires.as_second() as f64);
        RENEWAL.with_label_values(&[name]).set(due(secret.renew_after, &claims).as_second() as f64);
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
        if let Some((&Stored { renew_after: Some(renew_after), .. }, claims)) = expiring(connection) {
            sleep(pause(renew_after, &claims, Timestamp::now())).await;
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

#[cfg(test)]
mod tests {
    use pennant_runtime::object::ObjectKey;

    use super::*;

    #[test]
    fn a_token_is_renewed_before_it_expires_and_never_in_a_tight_loop() {
        let at = |minutes: i64| Timestamp::from_second(minutes * 60).unwrap();
        // In minutes from now.
        for (case, issued, expires, renew_after, want) in [
            ("as join left it", 0, 43_200, 1440, 1440),
            ("asked for now", 0, 43_200, -9, 0),
            ("a shorter token put in by hand", 0, 60, 1440, 40),
            ("a member whose clock is behind", -120, -60, 20, 1),
        ] {
            let claims = Claims { account: ObjectKey::new("a", "b"), issued: at(issued), expires: at(expires) };
            assert_eq!(pause(at(renew_after), &claims, at(0)), Duration::from_secs(want * 60), "{case}");
        }
    }
}
