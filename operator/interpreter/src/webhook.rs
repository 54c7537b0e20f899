//! An interpreter webhook, on Karmada's wire protocol.

use std::sync::OnceLock;
use std::time::Duration;

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{StatusCode, Uri};
use http_body_util::{BodyExt, Limited};
use json_patch::{CopyOperation, MoveOperation, PatchOperation};
use k8s_openapi::ByteString;
use kube::{Client, Config};
use pennant_crds::config::{InterpreterWebhook, Operation, WebhookAddress, WebhookService};
use pennant_runtime::server::describe;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::hook::{Answer, Cause, DEEPEST, Failure, LARGEST, Request};

const DEFAULT_SECONDS: i32 = 10;
/// By all steps of a patch together. Each `copy` can double an object's size and depth.
const MOST_COPIED: usize = 2 << 20;

pub struct Webhook {
    spec: InterpreterWebhook,
    /// With the path of requests.
    client: OnceLock<Result<(Client, String), String>>,
}

impl Webhook {
    pub fn new(spec: InterpreterWebhook) -> Self {
        Self { spec, client: OnceLock::new() }
    }

    pub fn serves(&self, api_version: &str, kind: &str, operation: Operation) -> bool {
        let (group, version) = split(api_version);
        let has = |list: &[String], wanted: &str| list.iter().any(|item| item == wanted || item == "*");
        self.spec.rules.iter().any(|rule| {
            has(&rule.kinds, kind)
                && has(&rule.api_groups, group)
                && has(&rule.api_versions, version)
                && has(&rule.operations, operation.name())
        })
    }

    pub async fn call(&self, request: Request) -> Result<Answer, Failure> {
        let (uid, seconds) = (Uuid::new_v4().to_string(), self.spec.timeout_seconds.unwrap_or(DEFAULT_SECONDS));
        let exchange = self.post(encode(&request, &uid).to_string(), seconds);
        let reply = tokio::time::timeout(Duration::from_secs(seconds.unsigned_abs().into()), exchange)
            .await
            .map_err(|_| Failure::new(Cause::Overrun, format_args!("no answer in {seconds} s")))?
            .map_err(|problem| Failure::new(Cause::Unreachable, problem))?;
        decode(request, &uid, &reply).map_err(|problem| Failure::new(Cause::Wrong, problem))
    }

    async fn post(&self, body: String, seconds: i32) -> Result<Vec<u8>, String> {
        let (client, path) = self.client.get_or_init(|| connect(&self.spec.client_config)).as_ref()?;
        let request = http::Request::post(format!("{path}?timeout={seconds}s"))
            .header(CONTENT_TYPE, "application/json")
            .header(ACCEPT, "application/json")
            .body(body.into_bytes().into())
            .map_err(|error| error.to_string())?;
        let response = client.send(request).await.map_err(|error| format!("cannot reach it: {}", describe(&error)))?;
        if response.status() != StatusCode::OK {
            return Err(format!("it answered {}", response.status()));
        }
        let body = Limited::new(response.into_body(), LARGEST).collect().await;
        Ok(body.map_err(|error| format!("cannot read its answer: {error}"))?.to_bytes().into())
    }
}

fn split(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

fn url(address: &WebhookAddress) -> Option<Uri> {
    let of_service = |WebhookService { namespace, name, path, port }: &WebhookService| {
        format!("https://{name}.{namespace}.svc:{}{}", port.unwrap_or(443), path.as_deref().unwrap_or_default())
    };
    address.url.clone().or_else(|| address.service.as_ref().map(of_service))?.parse().ok()
}

/// The client carries no credential of Pennant's.
fn connect(address: &WebhookAddress) -> Result<(Client, String), String> {
    let url = url(address).ok_or("clientConfig has no valid URL")?;
    let origin = url.authority().and_then(|authority| format!("https://{authority}").parse().ok());
    let mut config = Config::new(origin.ok_or("clientConfig has no host")?);
    config.default_retry = false;
    if let Some(ByteString(bundle)) = address.ca_bundle.as_ref().filter(|bundle| !bundle.0.is_empty()) {
        let bundle = bundle.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bundle);
        let roots: Vec<_> =
            CertificateDer::pem_slice_iter(bundle).map_while(Result::ok).map(|it| it.to_vec()).collect();
        let roots = Some(roots).filter(|roots| !roots.is_empty());
        config.root_cert = Some(roots.ok_or("clientConfig.caBundle holds no PEM certificate")?);
    }
    let client = Client::try_from(config).map_err(|error| format!("clientConfig: {}", describe(&error)))?;
    Ok((client, url.path().to_owned()))
}

fn encode(Request { operation, object, observed, replicas, items }: &Request, uid: &str) -> Value {
    let (group, version) = split(object["apiVersion"].as_str().unwrap_or_default());
    let mut request = json!({
        "uid": uid,
        "kind": {"group": group, "version": version, "kind": object["kind"]},
        "name": object["metadata"]["name"],
        "namespace": object["metadata"]["namespace"],
        "operation": operation,
        "object": object,
        "observedObject": observed,
        "replicas": replicas,
        "aggregatedStatus": items,
    });
    request.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    json!({"apiVersion": "config.karmada.io/v1alpha1", "kind": "ResourceInterpreterContext", "request": request})
}

#[derive(Deserialize)]
struct Context {
    response: Response,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response {
    uid: String,
    successful: bool,
    status: Value,
    patch: Option<ByteString>,
    patch_type: Option<String>,
    replicas: Value,
    replica_requirements: Value,
    components: Value,
    dependencies: Option<Value>,
    raw_status: Value,
    healthy: Value,
}

fn decode(request: Request, uid: &str, reply: &[u8]) -> Result<Answer, String> {
    let Context { response } = serde_json::from_slice(reply)
        .map_err(|error| format!("its answer is no ResourceInterpreterContext: {error}"))?;
    if response.uid != uid {
        return Err("response.uid is not that of the request".to_owned());
    }
    if !response.successful {
        let message = response.status["message"].as_str().unwrap_or("it gave no reason");
        return Err(format!("it failed with code {}: {message}", response.status["code"].as_i64().unwrap_or(0)));
    }
    let required = |value: Value, field| Some(value).filter(|it| !it.is_null()).ok_or(format!("{field} is missing"));
    let first = match request.operation {
        Operation::InterpretReplica => required(response.replicas, "response.replicas")?,
        Operation::InterpretComponent => response.components,
        Operation::InterpretDependency => response.dependencies.unwrap_or(json!([])),
        Operation::InterpretStatus => required(response.raw_status, "response.rawStatus")?,
        Operation::InterpretHealth => required(response.healthy, "response.healthy")?,
        Operation::Retain | Operation::ReviseReplica | Operation::AggregateStatus => {
            patch(request.object, response.patch, response.patch_type.as_deref())?
        }
    };
    if is_deeper(&first, DEEPEST) {
        return Err(format!("the result is nested more than {DEEPEST} deep"));
    }
    Ok([first, response.replica_requirements])
}

fn patch(mut object: Value, patch: Option<ByteString>, patch_type: Option<&str>) -> Result<Value, String> {
    let text = match (patch.filter(|patch| !patch.0.is_empty()), patch_type) {
        (None, None) => return Ok(object),
        (Some(ByteString(text)), Some("JSONPatch")) => text,
        _ => return Err("response.patch and response.patchType: JSONPatch come together or not at all".to_owned()),
    };
    let steps: json_patch::Patch =
        serde_json::from_slice(&text).map_err(|error| format!("response.patch is not a JSON patch: {error}"))?;
    let mut copied = 0;
    for step in &steps.0 {
        let source = match step {
            PatchOperation::Copy(CopyOperation { from, .. }) | PatchOperation::Move(MoveOperation { from, .. }) => {
                object.pointer(from.as_str())
            }
            _ => None,
        };
        copied += source.map_or(0, |source| source.to_string().len());
        if copied > MOST_COPIED {
            return Err(format!("response.patch copies or moves more than {} MiB", MOST_COPIED >> 20));
        }
        if step.path().count() > DEEPEST || source.is_some_and(|source| is_deeper(source, DEEPEST)) {
            return Err(format!("response.patch is nested more than {DEEPEST} deep"));
        }
        json_patch::patch(&mut object, std::slice::from_ref(step))
            .map_err(|error| format!("response.patch does not apply at {}: {}", error.path, error.kind))?;
    }
    Ok(object)
}

fn is_deeper(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(list) => levels == 0 || list.iter().any(|item| is_deeper(item, levels - 1)),
        Value::Object(map) => levels == 0 || map.values().any(|item| is_deeper(item, levels - 1)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(operation: Operation) -> Request {
        let object = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}});
        Request { operation, object, observed: None, replicas: 2, items: None }
    }

    #[test]
    fn a_request_has_karmadas_form() {
        let request = request(Operation::ReviseReplica);
        let want = json!({
            "uid": "u", "kind": {"group": "apps", "version": "v1", "kind": "Deployment"}, "name": "web",
            "operation": "ReviseReplica", "object": request.object, "replicas": 2,
        });
        assert_eq!(encode(&request, "u")["request"], want);
    }

    #[test]
    fn a_service_is_reached_by_its_name() {
        let address = json!({"service": {"namespace": "hooks", "name": "widgets", "path": "/ask"}});
        assert_eq!(url(&serde_json::from_value(address).unwrap()).unwrap(), "https://widgets.hooks.svc:443/ask");
    }

    #[test]
    fn an_unsound_response_is_an_error_and_never_an_empty_answer() {
        let patch = |steps: Value| json!({"patchType": "JSONPatch", "patch": ByteString(steps.to_string().into())});
        let deep = (0..DEEPEST).fold(json!({}), |inner, _| json!({"a": inner}));
        let doubling = (0..40).map(|key| json!({"op": "copy", "from": "", "path": format!("/{key}")}));
        let deepening = (0..10).map(|round| json!({"op": "copy", "from": "", "path": "/a".repeat(1 << round)}));
        for (operation, fields, want) in [
            (Operation::Retain, json!({}), Ok("web")),
            (Operation::Retain, patch(json!([{"op": "add", "path": "/spec", "value": "new"}])), Ok("new")),
            (Operation::InterpretDependency, json!({"dependencies": null}), Ok("[]")),
            (Operation::InterpretHealth, json!({"healthy": false}), Ok("false")),
            (Operation::Retain, json!({"uid": "other"}), Err("response.uid")),
            (Operation::Retain, json!({"successful": false, "status": {"code": 500, "message": "no"}}), Err("500: no")),
            (Operation::Retain, json!({"patchType": "JSONPatch"}), Err("together")),
            (Operation::Retain, patch(json!([{"op": "remove", "path": "/spec"}])), Err("does not apply")),
            (Operation::Retain, patch(json!([{"op": "copy", "from": "/kind", "path": "/a"}])), Ok(r#""a":"Dep"#)),
            (Operation::Retain, patch(doubling.collect()), Err("more than 2 MiB")),
            (Operation::Retain, patch(deepening.collect()), Err("patch is nested")),
            (Operation::Retain, patch(json!({})), Err("not a JSON patch")),
            (Operation::InterpretReplica, json!({}), Err("response.replicas is missing")),
            (Operation::InterpretHealth, json!({}), Err("response.healthy is missing")),
            (Operation::InterpretStatus, json!({"rawStatus": deep}), Err("nested")),
        ] {
            let mut response = json!({"uid": "u", "successful": true});
            json_patch::merge(&mut response, &fields);
            let got = decode(request(operation), "u", json!({"response": response}).to_string().as_bytes());
            match (&got, want) {
                (Ok([first, _]), Ok(want)) if first.to_string().contains(want) => {}
                (Err(problem), Err(want)) if problem.contains(want) => {}
                _ => panic!("{operation} {fields}: {got:?}"),
            }
        }
    }
}
