//! A Pull agent's own certificate. Every replica follows the Secret that holds it, and the leader renews it.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::{Context, ensure};
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::Secret;
use kube::client::Body;
use kube::runtime::watcher::Event;
use kube::{Api, Client};
use pennant_enrollment::authority::{CaHash, HubUrl};
use pennant_enrollment::token::Token;
use pennant_enrollment::{Credentials, DEFAULT_LIFETIME, Enrollment, Store, identity, parse_lifetime};
use pennant_runtime::description::Description;
use pennant_runtime::metrics::int_gauge;
use pennant_runtime::object::ObjectKey;
use pennant_runtime::queue::backoff;
use pennant_runtime::server::Server;
use pennant_runtime::watch::{Scope, follow_api};
use prometheus::IntGaugeVec;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

/// Each attempt can leave a request on the hub for an hour.
const LONGEST_RETRY: Duration = Duration::from_secs(60);
/// A timer stands still while its machine is suspended, and a certificate's clock does not.
const LONGEST_WAIT: Duration = Duration::from_secs(600);

/// Named as the operator's, so that one alert covers both.
static TIMES: LazyLock<[IntGaugeVec; 2]> = LazyLock::new(|| {
    [("expiration", "When a certificate expires."), ("renewal", "When a certificate is due for renewal.")].map(
        |(event, help)| int_gauge(&format!("pennant_certificate_{event}_timestamp_seconds"), help, &["certificate"]),
    )
});

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Pull mode, with a bootstrap token")]
#[group(id = "bootstrap", requires_all = ["cluster_name", "hub_url", "hub_ca_hash"], conflicts_with = "hub_kubeconfig")]
pub struct Flags {
    /// Where the hub is
    #[arg(long, value_name = "URL")]
    hub_url: Option<HubUrl>,
    /// The hash of the hub's certificate authority, as `pennantctl token hash` prints it
    #[arg(long, value_name = "HASH")]
    hub_ca_hash: Option<CaHash>,
    /// The token. It is read only while the agent has no certificate that the hub accepts
    #[arg(long, value_name = "FILE")]
    hub_token_file: Option<PathBuf>,
    /// The Secret, in the agent's namespace in the member, that it keeps its certificate in [default: pennant-agent-certificate]
    #[arg(long, value_name = "NAME")]
    certificate_secret: Option<String>,
    /// How long a certificate is to last; it is renewed after a third of that [default: 2160h]
    #[arg(long, value_name = "DURATION", value_parser = parse_lifetime)]
    certificate_lifetime: Option<SignedDuration>,
}

pub struct Keeper {
    enrollment: Enrollment,
    credentials: watch::Sender<Credentials>,
    client: watch::Sender<Client>,
}

impl Keeper {
    /// Returns once the hub accepts the agent. `None` if the flags ask for no certificate.
    pub async fn start(flags: Flags, member: &Server, description: &Description) -> anyhow::Result<Option<Arc<Self>>> {
        let Some((hub, ca_hash)) = flags.hub_url.zip(flags.hub_ca_hash) else { return Ok(None) };
        let cluster = identity::parse_name(member.name()).map_err(anyhow::Error::msg).context("--cluster-name")?;
        let secret = flags.certificate_secret.as_deref().unwrap_or("pennant-agent-certificate");
        let store = Store { member: member.clone(), key: ObjectKey::new(member.client().default_namespace(), secret) };
        let lifetime = flags.certificate_lifetime.unwrap_or(DEFAULT_LIFETIME);
        let enrollment = Enrollment { cluster, hub, ca_hash, store, lifetime };
        let token = |refused: Option<&Credentials>| unused_token(flags.hub_token_file.as_ref(), refused);
        let credentials = insist("get a certificate that the hub accepts", || async {
            enrollment.ensure(&pennant_runtime::member::id(member).await?, description, token).await
        })
        .await;
        let client = watch::Sender::new(credentials.connect(&enrollment.hub).await?.client());
        let keeper = Arc::new(Self { enrollment, credentials: watch::Sender::new(credentials), client });
        tokio::spawn(keeper.clone().follow());
        Ok(Some(keeper))
    }

    /// Each request is made with the certificate of the moment. One that is under way, such as a watch, goes on.
    pub fn hub(&self) -> Server {
        let current = self.client.subscribe();
        let forward = tower::service_fn(move |request: http::Request<Body>| {
            let client = current.borrow().clone();
            async move { client.send(request).await }
        });
        Server::new("hub", Client::new(forward, "default"))
    }

    /// Takes up whatever certificate is stored. Never ends.
    async fn follow(self: Arc<Self>) {
        let Store { member, key } = &self.enrollment.store;
        let by_name = format!("metadata.name={}", key.name);
        let secrets = Api::<Secret>::namespaced(member.client(), &key.namespace);
        let observe = follow_api(
            member.name(),
            secrets,
            Scope { fields: Some(&by_name), ..Scope::default() },
            |event| match event {
                Event::Apply(secret) | Event::InitApply(secret) => {
                    let stored = Credentials::read(&secret).filter(|it| self.enrollment.check_is_ours(it).is_ok());
                    stored.into_iter().for_each(|stored| self.take(stored));
                }
                Event::Delete(_) => {
                    tracing::warn!(secret = %key, "the certificate is no longer stored, and ends with this process")
                }
                Event::Init | Event::InitDone => {}
            },
        );
        let connect = async {
            let mut changes = self.credentials.subscribe();
            loop {
                let credentials = changes.borrow_and_update().clone();
                match credentials.connect(&self.enrollment.hub).await {
                    Ok(hub) => {
                        self.client.send_replace(hub.client());
                        for (gauge, time) in TIMES.iter().zip([credentials.expires(), Some(credentials.renew_at)]) {
                            gauge.with_label_values(&["hub-client"]).set(time.map_or(0, Timestamp::as_second));
                        }
                    }
                    Err(_) => tracing::warn!(secret = %key, "the stored certificate is unusable; keeping the last one"),
                }
                changes.changed().await.ok();
            }
        };
        tokio::join!(observe, connect);
    }

    /// Never ends.
    pub async fn renew(&self) {
        let mut changes = self.credentials.subscribe();
        loop {
            let renew_at = changes.borrow_and_update().renew_at;
            match Duration::try_from(Timestamp::now().duration_until(renew_at)) {
                Ok(left) => drop(timeout(left.min(LONGEST_WAIT), changes.changed()).await),
                Err(_) => {
                    let renewed = insist("renew the certificate", || self.enrollment.renew()).await;
                    tracing::info!(next = %renewed.renew_at, "the certificate is renewed");
                    self.take(renewed);
                }
            }
        }
    }

    fn take(&self, credentials: Credentials) {
        if *self.credentials.borrow() != credentials {
            self.credentials.send_replace(credentials);
        }
    }
}

/// Deleting a Cluster shuts its agent out. It must not come back by itself with the token that it first used.
fn unused_token(file: Option<&PathBuf>, refused: Option<&Credentials>) -> anyhow::Result<Token> {
    let read = || {
        let file = file.context("no --hub-token-file was given")?;
        let text =
            std::fs::read_to_string(file).with_context(|| format!("cannot read the token {}", file.display()))?;
        let token = Token::parse(&text)?;
        ensure!(refused.is_none_or(|refused| refused.token_id != token.id), "the token has been used");
        Ok(token)
    };
    match refused {
        None => read(),
        Some(_) => read().context("the certificate has expired, or its Cluster was deleted; register with a new token"),
    }
}

async fn insist<T, F: Future<Output = anyhow::Result<T>>>(what: &str, attempt: impl Fn() -> F) -> T {
    let mut failures = 0;
    loop {
        match attempt().await {
            Ok(done) => return done,
            Err(error) => tracing::warn!(error = format!("{error:#}"), "cannot {what} yet; retrying"),
        }
        sleep(backoff(failures + 3, LONGEST_RETRY)).await;
        failures += 1;
    }
}
