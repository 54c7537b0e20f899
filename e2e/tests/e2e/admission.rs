//! What the hub refuses and what it says then, whichever of schema, admission policy and webhook has the rule.

mod agents;
mod clusters;
mod policies;

use anyhow::{Result, bail, ensure};
use http::{Method, Request, header::CONTENT_TYPE};
use kube::{Client, Config, config::Kubeconfig, core::Status};
use pennant_e2e::{
    conformance::Run,
    fleet::{CLUSTERS, HUB},
};
use serde_json::Value;

use crate::harness::Test;

/// What a row of a table expects of a sound write.
const ACCEPTED: &str = "";

pub fn tests() -> Vec<Test> {
    [policies::tests(), clusters::tests(), agents::tests()].into_iter().flatten().collect()
}

/// Sends writes to the hub as dry runs: they meet all of admission and disturb no other test.
struct DryRun(Client);

type Reply = Result<Value, Box<Status>>;

impl DryRun {
    /// The user keeps an administrator's rights, so that only admission stands in its way.
    async fn as_user(run: &Run, user: &str) -> Result<Self> {
        let file = Kubeconfig::read_from(run.fleet().kubeconfig(HUB))?;
        let mut config = Config::from_custom_kubeconfig(file, &Default::default()).await?;
        config.proxy_url = None;
        config.auth_info.impersonate = Some(user.to_owned());
        let mut groups = vec!["system:masters".to_owned()];
        if let Some(name) = user.strip_prefix("system:karmada:agent:")
            && let Some(cluster) = run.fleet().hub().find(&format!("{CLUSTERS}/{name}")).await?
            && let Some(id) = cluster["metadata"]["labels"]["pennant.dev/registration"].as_str()
        {
            groups.push(format!("system:pennant:registration:{name}:{id}"));
        }
        config.auth_info.impersonate_groups = Some(groups);
        Ok(Self(config.try_into()?))
    }

    fn new(run: &Run) -> Self {
        Self(run.fleet().hub().client())
    }

    async fn create(&self, collection: &str, object: &Value) -> Result<Reply> {
        self.send(Method::POST, collection, "application/json", object).await
    }

    async fn patch(&self, path: &str, change: &Value) -> Result<Reply> {
        self.send(Method::PATCH, path, "application/merge-patch+json", change).await
    }

    async fn delete(&self, path: &str) -> Result<Reply> {
        // A DELETE that has a body takes its options from there.
        self.send(Method::DELETE, path, "application/json", &serde_json::json!({"dryRun": ["All"]})).await
    }

    async fn send(&self, method: Method, path: &str, content_type: &str, body: &Value) -> Result<Reply> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{path}?dryRun=All&fieldValidation=Strict"))
            .header(CONTENT_TYPE, content_type)
            .body(serde_json::to_vec(body)?)?;
        match self.0.request(request).await {
            Err(kube::Error::Api(status)) if matches!(status.code, 403 | 422) => Ok(Err(status)),
            reply => Ok(Ok(reply?)),
        }
    }
}

/// `want` is [`ACCEPTED`], or the phrases that the refusal must hold, in order, with " .. " between them.
fn judge(case: &str, reply: Reply, want: &str) -> Result<()> {
    match reply {
        Ok(_) => ensure!(want == ACCEPTED, "{case}: wanted {want:?}, but it was accepted"),
        Err(refusal) if want == ACCEPTED => bail!("{case}: refused with {}", refusal.message),
        Err(refusal) => {
            let mut phrases = want.split(" .. ");
            let rest = phrases.try_fold(refusal.message.as_str(), |rest, phrase| Some(rest.split_once(phrase)?.1));
            ensure!(rest.is_some(), "{case}: wanted {want:?}, got {:?}", refusal.message);
        }
    }
    Ok(())
}

/// The YAML of a map, without its braces.
fn fields(yaml: &str) -> Result<Value> {
    Ok(serde_saphyr::from_str(&format!("{{{yaml}}}"))?)
}
