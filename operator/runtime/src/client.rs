//! Clients that count their writes, and make none while the process lacks its lease.

mod transport;

use std::path::Path;

use anyhow::{Context, bail, ensure};
use futures::FutureExt;
use futures::future::BoxFuture;
use http::{HeaderMap, Method, Request, Response};
use hyper::body::Incoming;
use kube::client::Body;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use tower::{BoxError, Service};

use crate::{lease, metrics};

/// Connects with a kubeconfig file or, without one, as kubectl or a pod would. `server` labels the metrics.
pub async fn connect(kubeconfig: Option<&Path>, server: &str) -> anyhow::Result<Client> {
    Ok(from_config(config(kubeconfig, None).await?, server)?)
}

/// Reads a context of a kubeconfig file or, without one, of those that kubectl or a pod would use.
pub async fn config(kubeconfig: Option<&Path>, context: Option<&str>) -> anyhow::Result<Config> {
    let options = KubeConfigOptions { context: context.map(str::to_owned), ..KubeConfigOptions::default() };
    match (kubeconfig, context) {
        (Some(path), _) => {
            let describe = || format!("cannot use the kubeconfig {}", path.display());
            let file = std::fs::read(path).with_context(describe)?;
            // Parsed twice: only `read_from` resolves relative paths, and only `parse` keeps the text out of errors.
            parse(&file).with_context(describe)?;
            let kubeconfig = Kubeconfig::read_from(path).with_context(describe)?;
            Config::from_custom_kubeconfig(kubeconfig, &options).await.with_context(describe)
        }
        (None, Some(context)) => {
            Config::from_kubeconfig(&options).await.with_context(|| format!("cannot use the context {context:?}"))
        }
        (None, None) => Config::infer().await.context("no kubeconfig was given, and none was found"),
    }
}

/// Builds a client. `server` labels the metrics.
pub fn from_config(config: Config, server: &str) -> kube::Result<Client> {
    with_proxy_headers(config, HeaderMap::new(), server)
}

/// The same, with headers for the CONNECT request to the configuration's proxy.
pub(crate) fn with_proxy_headers(mut config: Config, headers: HeaderMap, server: &str) -> kube::Result<Client> {
    // Otherwise kube loads the system's authorities, which it will not use, and fails in an image that has none.
    if config.accept_invalid_certs {
        config.root_cert.get_or_insert_default();
    }
    let inner = transport::new(&config, headers)?;
    Ok(Client::new(GuardWrites { inner, server: server.to_owned() }, config.default_namespace))
}

/// Reads a kubeconfig that came from a Secret, whose author must not run programs or read files here.
pub async fn config_from_secret(kubeconfig: &[u8]) -> anyhow::Result<Config> {
    let kubeconfig = parse(kubeconfig)?;
    for (name, user) in kubeconfig.auth_infos.iter().filter_map(|it| Some((&it.name, it.auth_info.as_ref()?))) {
        for (field, present, instead) in [
            ("exec", user.exec.is_some(), "token"),
            ("auth-provider", user.auth_provider.is_some(), "token"),
            ("tokenFile", user.token_file.is_some(), "token"),
            ("client-certificate", user.client_certificate.is_some(), "client-certificate-data"),
            ("client-key", user.client_key.is_some(), "client-key-data"),
        ] {
            ensure!(!present, "user {name:?} has {field}, which a kubeconfig in a Secret may not use; use {instead}");
        }
    }
    for named in &kubeconfig.clusters {
        ensure!(
            named.cluster.as_ref().is_none_or(|cluster| cluster.certificate_authority.is_none()),
            "cluster {:?} has certificate-authority, which a kubeconfig in a Secret may not use; \
             use certificate-authority-data",
            named.name
        );
    }
    Ok(Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?)
}

fn parse(kubeconfig: &[u8]) -> anyhow::Result<Kubeconfig> {
    match serde_saphyr::from_slice(kubeconfig) {
        Ok(kubeconfig) => Ok(kubeconfig),
        // The parser's own message quotes the text, credentials included.
        Err(error) => match error.location() {
            Some(at) => bail!("not a valid kubeconfig at line {}, column {}", at.line(), at.column()),
            None => bail!("not a valid kubeconfig"),
        },
    }
}

struct GuardWrites<S> {
    inner: S,
    server: String,
}

impl<S> Service<Request<Body>> for GuardWrites<S>
where
    S: Service<Request<Body>, Response = Response<Incoming>, Error = BoxError>,
    S::Future: Send + 'static,
{
    type Response = S::Response;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<S::Response, BoxError>>;

    fn poll_ready(&mut self, context: &mut std::task::Context<'_>) -> std::task::Poll<Result<(), BoxError>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let method = request.method().clone();
        if method == Method::GET || request.uri().path().starts_with("/apis/coordination.k8s.io/") {
            return self.inner.call(request).boxed();
        }
        let server = self.server.clone();
        let count = move |response: &Result<S::Response, BoxError>| {
            let status = response.as_ref().map(Response::status);
            let code = status.as_ref().map_or("none", |status| status.as_str());
            metrics::API_WRITES.with_label_values(&[server.as_str(), method.as_str(), code]).inc();
        };
        // Nothing is sent until the response is polled.
        let response = self.inner.call(request).inspect(count);
        let guarded = async {
            lease::authority().await;
            tokio::select! {
                biased;
                // kube retries a 429 or 503 inside `response`, and must not do so after a takeover.
                () = lease::lapse() => Err("this process could not renew its lease".into()),
                response = response => response,
            }
        };
        guarded.boxed()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kubeconfig(cluster: &str, user: &str) -> String {
        format!(
            "current-context: c\ncontexts: [{{name: c, context: {{cluster: c, user: u}}}}]\n\
             clusters: [{{name: c, cluster: {{server: 'https://127.0.0.1:1', {cluster}}}}}]\n\
             users: [{{name: u, user: {{{user}}}}}]\n"
        )
    }

    #[tokio::test]
    async fn a_kubeconfig_in_a_secret_reaches_no_program_and_no_file() {
        for (cluster, user, field) in [
            ("", "exec: {command: helper}", "exec"),
            ("", "auth-provider: {name: oidc}", "auth-provider"),
            ("", "tokenFile: token", "tokenFile"),
            ("", "client-certificate: tls.crt", "client-certificate"),
            ("", "client-key: tls.key", "client-key"),
            ("certificate-authority: ca.crt", "token: t", "certificate-authority"),
        ] {
            let error = config_from_secret(kubeconfig(cluster, user).as_bytes()).await.unwrap_err();
            assert!(error.to_string().contains(&format!("has {field},")), "{error}");
        }
    }

    #[tokio::test]
    async fn a_kubeconfig_saved_on_windows_is_read() {
        let text = format!("\u{feff}{}", kubeconfig("", "token: t").replace('\n', "\r\n"));
        assert_eq!(config_from_secret(text.as_bytes()).await.unwrap().cluster_url, "https://127.0.0.1:1/");
    }

    #[tokio::test]
    async fn a_broken_kubeconfig_is_not_quoted() {
        let error = config_from_secret(kubeconfig("", "token: [hunter2").as_bytes()).await.unwrap_err();
        let text = format!("{error:#}");
        assert!(text.contains("line 4") && !text.contains("hunter2"), "{text}");
    }
}
