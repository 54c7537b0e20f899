//! Pull members: tokens, certificates and what each may do, with the real credentials against the real hub.

mod commands;
mod denials;
mod names;

use std::ffi::OsStr;

use anyhow::{Context, Result, bail, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use pennant_e2e::{
    conformance::{Run, items},
    fleet::{self, CLUSTERS, HUB},
    server::{Server, status_code},
    wait::eventually,
};
use rcgen::{CertificateParams, DistinguishedName, DnType, KeyPair, PublicKeyData};
use serde_json::{Value, json};
use tokio::process::Command;

use crate::harness::{Test, programs};

const REQUESTS: &str = "/apis/certificates.k8s.io/v1/certificatesigningrequests";

pub fn tests() -> Vec<Test> {
    [denials::tests(), names::tests(), commands::tests()].into_iter().flatten().collect()
}

fn ctl(run: &Run, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
    let mut command = programs().pennantctl(run.fleet());
    command.args(arguments);
    command
}

/// A token that the hub has begun to accept.
async fn new_token(run: &Run, flags: &str) -> Result<String> {
    let token = fleet::run(&mut ctl(run, format!("token create {flags}").split_whitespace())).await?.trim().to_owned();
    let holder = as_token(run, &token).await?;
    eventually(30, || holder.text("/apis")).await?;
    Ok(token)
}

async fn as_user(run: &Run, user: Value) -> Result<Server> {
    let user = serde_json::from_value(user)?;
    Server::connect_with(&run.fleet().kubeconfig(HUB), |config| config.auth_info = user).await
}

async fn as_token(run: &Run, token: &str) -> Result<Server> {
    as_user(run, json!({"token": token})).await
}

/// A certificate request as an agent makes it, which a test may then spoil.
struct Request {
    key: KeyPair,
    params: CertificateParams,
    object: Value,
}

impl Request {
    fn first(name: &str, member_id: &str, description: Value) -> Result<Self> {
        let key = KeyPair::generate()?;
        let mut request = Self::of(name, &registration_of(&key), key);
        request.object["metadata"]["annotations"] =
            json!({"pennant.dev/member-id": member_id, "pennant.dev/declared": description.to_string()});
        Ok(request)
    }

    fn of(name: &str, registration: &str, key: KeyPair) -> Self {
        let mut params = CertificateParams::default();
        params.distinguished_name = DistinguishedName::new();
        params.distinguished_name.push(DnType::OrganizationName, "system:karmada:agents");
        params.distinguished_name.push(second_group(), format!("system:pennant:registration:{name}:{registration}"));
        params.distinguished_name.push(DnType::CommonName, format!("system:karmada:agent:{name}"));
        let spec = json!({"signerName": "kubernetes.io/kube-apiserver-client", "usages": ["digital signature", "client auth"]});
        Self { key, params, object: json!({"metadata": {"generateName": "test-"}, "spec": spec}) }
    }

    /// The hub as the holder of the certificate, or the words of whichever part of it refused.
    async fn send(&self, run: &Run, asker: &Server) -> Result<Result<Server, String>> {
        let mut object = self.object.clone();
        object["spec"]["request"] = BASE64_STANDARD.encode(self.params.serialize_request(&self.key)?.pem()?).into();
        let created = match asker.create(REQUESTS, &object).await {
            Err(error) if matches!(status_code(&error), Some(401 | 403)) => return Ok(Err(format!("{error:#}"))),
            created => created?,
        };
        let path = format!("{REQUESTS}/{}", text(&created["metadata"]["name"])?);
        let answer = eventually(90, || async {
            let status = run.fleet().hub().get(&path).await?["status"].take();
            match items(&status["conditions"]).iter().find(|condition| condition["type"] == "Denied") {
                Some(denial) => Ok(Err(text(&denial["message"])?.to_owned())),
                None => Ok(Ok(text(&status["certificate"]).context("it has no answer")?.to_owned())),
            }
        });
        let key = BASE64_STANDARD.encode(self.key.serialize_pem());
        Ok(match answer.await? {
            Ok(certificate) => {
                Ok(as_user(run, json!({"client-certificate-data": certificate, "client-key-data": key})).await?)
            }
            Err(reason) => Err(reason),
        })
    }

    async fn expect_denial(&self, run: &Run, asker: &Server, want: &str) -> Result<()> {
        match self.send(run, asker).await? {
            Ok(_) => bail!("wanted {want:?}, but it was approved"),
            Err(reason) => ensure!(reason.contains(want), "wanted {want:?}, got {reason:?}"),
        }
        Ok(())
    }

    async fn expect_approval(&self, run: &Run, asker: &Server) -> Result<Server> {
        self.send(run, asker).await?.map_err(anyhow::Error::msg)
    }
}

fn registration_of(first_key: &KeyPair) -> String {
    let hash = ring::digest::digest(&ring::digest::SHA256, &first_key.subject_public_key_info());
    hash.as_ref()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn second_group() -> DnType {
    DnType::CustomDnType(vec![2, 5, 4, 10])
}

fn text(value: &Value) -> Result<&str> {
    value.as_str().with_context(|| format!("{value} is not a string"))
}

fn works(cluster: &str) -> String {
    format!("/apis/work.karmada.io/v1alpha1/namespaces/karmada-es-{cluster}/works")
}

fn forbidden<T>(what: &str, reply: Result<T>) -> Result<()> {
    match reply {
        Ok(_) => bail!("{what} was allowed"),
        Err(error) => ensure!(status_code(&error) == Some(403), "{what} was not forbidden: {error:#}"),
    }
    Ok(())
}

/// Waits for a change of rights to reach the API server's authorizer.
async fn until_allowed(holder: &Server, path: &str, allowed: bool) -> Result<()> {
    eventually(90, || async {
        let code = holder.get(path).await.map_or_else(|error| status_code(&error), |_| Some(200));
        ensure!(code == Some(if allowed { 200 } else { 403 }), "{path} answers {code:?}");
        Ok(())
    })
    .await
}

async fn until_gone(server: &Server, path: &str) -> Result<()> {
    eventually(90, || async {
        ensure!(server.find(path).await?.is_none(), "{path} is still there");
        Ok(())
    })
    .await
}

/// Puts the fleet back, whatever became of the test.
async fn forget(run: &Run, name: &str) -> Result<()> {
    let (hub, path) = (run.fleet().hub(), format!("{CLUSTERS}/{name}"));
    if hub.delete(&path).await.is_ok() {
        hub.patch(&path, &json!({"metadata": {"finalizers": null}})).await.ok();
    }
    until_gone(hub, &path).await
}
