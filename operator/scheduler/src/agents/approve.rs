//! Answers one certificate request. Creating the Cluster is what takes a name, so the API server settles any race.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::certificates::v1::CertificateSigningRequest;
use k8s_openapi::api::core::v1::Secret;
use kube::Api;
use kube::api::{ApiResource, ListParams, ObjectMeta, Patch, PatchParams};
use pennant_crds::cluster::Cluster;
use pennant_crds::keys;
use pennant_crds::work::Work;
use pennant_enrollment::identity::Registration;
use pennant_enrollment::token::{self, Terms};
use pennant_runtime::object::ObjectKey;
use pennant_runtime::server::{Error, Server};
use pennant_runtime::watch::{self, Scope};
use serde_json::json;

use super::judge::{self, Admission, Application, Ask};
use super::{Progress, rights};

/// How long a request waits for an earlier Cluster's namespace to go. Its maker gives up soon after, and asks anew.
const PATIENCE: SignedDuration = SignedDuration::from_secs(90);

/// The outer error is worth another try. The inner one is the reason for a denial.
type Decided = anyhow::Result<Result<Progress, String>>;

pub async fn answer(hub: &Server, name: &str) -> anyhow::Result<Progress> {
    let requests = Api::<CertificateSigningRequest>::all(hub.client());
    let Some(request) = hub.call(requests.get_opt(name)).await?.filter(judge::awaits_us) else {
        return Ok(Progress::Done);
    };
    let decision = match judge::read(&request) {
        Ok(Ask::Register(application)) => register(hub, &application, &request.metadata).await?,
        Ok(Ask::Renew(registration)) => renew(hub, &registration).await?,
        Err(reason) => Err(reason),
    };
    let (verdict, reason, message) = match decision {
        Ok(Progress::Waiting) => return Ok(Progress::Waiting),
        Ok(Progress::Done) => ("Approved", "AgentVerified", "it is for the agent that holds this name".to_owned()),
        Err(reason) => ("Denied", "AgentRefused", reason),
    };
    let condition = json!({"type": verdict, "status": "True", "reason": reason, "message": message});
    // The version keeps the answer from reaching another request that has taken this one's name.
    let metadata = json!({"resourceVersion": request.metadata.resource_version});
    let patch = Patch::Merge(json!({"metadata": metadata, "status": {"conditions": [condition]}}));
    hub.call(requests.patch_approval(name, &PatchParams::default(), &patch)).await?;
    tracing::info!(
        request = name,
        user = request.spec.username,
        verdict,
        why = message,
        "answered a certificate request"
    );
    Ok(Progress::Done)
}

async fn renew(hub: &Server, registration: &Registration) -> Decided {
    let cluster = hub.call(Api::<Cluster>::all(hub.client()).get_metadata_opt(&registration.cluster)).await?;
    let is_current = cluster.and_then(|cluster| Registration::of(&cluster.metadata)).as_ref() == Some(registration);
    Ok(is_current.then_some(Progress::Done).ok_or_else(|| "this registration has ended; register again".into()))
}

async fn register(hub: &Server, application: &Application, request: &ObjectMeta) -> Decided {
    let name = &application.registration.cluster;
    let tokens = Api::<Secret>::namespaced(hub.client(), token::NAMESPACE);
    let secret = hub.call(tokens.get_opt(&token::secret_name(&application.token_id))).await?;
    let terms = secret.as_ref().and_then(Terms::read).map(|(_, terms)| terms);
    // Agents write to their Clusters, so one that cannot be read must not keep every other member out.
    let resource = ApiResource::erase::<Cluster>(&());
    let listed = watch::list(hub, &resource, Scope::default()).await?;
    let clusters: Vec<Cluster> = listed.iter().filter_map(|raw| raw.parse_or_skip("Cluster")).collect();

    let key = ObjectKey::new("", name);
    let target = hub.object(&resource, &key);
    let written = match application.admit(terms.as_ref(), &clusters, Timestamp::now()) {
        Err(reason) => return Ok(Err(reason)),
        Ok(Admission::Resume) => Ok(()),
        Ok(Admission::Replace(patch)) => target.patch(&Patch::Merge(patch)).await.map(drop),
        Ok(Admission::Create(_)) if listed.iter().any(|raw| raw.key() == key) => {
            return Ok(Err(format!(
                "the name {name} is taken by a Cluster that cannot be read; see the scheduler's log"
            )));
        }
        Ok(Admission::Create(cluster)) => {
            // The Works of an earlier holder of the name are not the newcomer's to read.
            let namespace = rights::execution_namespace(hub, name).await?.unwrap_or_default();
            let is_going = namespace.deletion_timestamp.is_some()
                || namespace.owner_references.iter().flatten().any(|owner| owner.kind == "Cluster");
            if is_going && !is_overdue(request, Timestamp::now()) {
                return Ok(Ok(Progress::Waiting));
            }
            let namespace = keys::execution_namespace(name);
            if is_going || has_works(hub, &namespace).await? {
                return Ok(Err(format!(
                    "the hub's namespace {namespace} is left from another Cluster of this name; delete it, and try \
                     again once it has gone"
                )));
            }
            target.create(&cluster).await.map(drop)
        }
    };
    match written {
        // With 403 or 400, it is an administrator's own admission rule.
        Err(Error::Refused(status)) if matches!(status.code, 400 | 403 | 413 | 422) => Ok(Err(status.message)),
        Err(error) => Err(error.into()),
        Ok(()) => rights::provide(hub, name).await.map(Ok),
    }
}

/// A namespace that was made by hand has no owner, and so keeps its Works when the Cluster goes.
async fn has_works(hub: &Server, namespace: &str) -> Result<bool, Error> {
    let (works, one) = (Api::<Work>::namespaced(hub.client(), namespace), ListParams::default().limit(1));
    Ok(!hub.call(works.list_metadata(&one)).await?.items.is_empty())
}

fn is_overdue(request: &ObjectMeta, now: Timestamp) -> bool {
    request.creation_timestamp.as_ref().is_some_and(|made| now.duration_since(made.0) > PATIENCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_does_not_wait_for_ever() {
        let request: ObjectMeta = serde_json::from_value(json!({"creationTimestamp": "1970-01-01T00:00:00Z"})).unwrap();
        let overdue_at = |second| is_overdue(&request, Timestamp::from_second(second).unwrap());
        assert_eq!([-5, 60, 100].map(overdue_at), [false, false, true]);
    }
}
