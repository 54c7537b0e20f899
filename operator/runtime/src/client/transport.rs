//! The connections under a client. kube's own cannot set socket options, or send a proxy headers or a SOCKS password.

use std::time::Duration;

use http::{HeaderMap, Request, Response, Uri};
use hyper::body::Incoming;
use hyper::rt::{Read, Write};
use hyper_timeout::TimeoutConnector;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connection, HttpConnector};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::Config;
use kube::client::retry::RetryPolicy;
use kube::client::{Body, ConfigExt};
use tower::retry::RetryLayer;
use tower::util::BoxService;
use tower::{BoxError, Service, ServiceBuilder, ServiceExt};

/// A watch sends nothing, so only the kernel's probes can tell that the network has lost its connection.
const PROBE_EVERY: Duration = Duration::from_secs(5);
/// The kernel's retries grow ever rarer. Starting afresh finds a server sooner after it returns.
const TCP_PATIENCE: Duration = Duration::from_secs(10);

pub type Transport = BoxService<Request<Body>, Response<Incoming>, BoxError>;

pub fn new(config: &Config, proxy_headers: HeaderMap) -> kube::Result<Transport> {
    let Some(url) = &config.proxy_url else { return over(tcp(), config) };
    // The error leaves out the URL, which can hold a password.
    let unsupported = || kube::Error::Service("the proxy's URL must be http, https or socks5".into());
    let proxy = Matcher::builder().all(url.to_string()).build_lossy().intercept(&config.cluster_url);
    let proxy = proxy.ok_or_else(unsupported)?;
    match proxy.uri().scheme_str() {
        Some("socks5" | "socks5h") => {
            let mut socks = SocksV5::new(proxy.uri().clone(), tcp());
            if let Some((user, password)) = proxy.raw_auth() {
                socks = socks.with_auth(user.to_owned(), password.to_owned());
            }
            over(socks, config)
        }
        Some("http" | "https") => {
            let mut tunnel = Tunnel::new(proxy.uri().clone(), config.rustls_https_connector_with_connector(tcp())?);
            if let Some(login) = proxy.basic_auth() {
                tunnel = tunnel.with_auth(login.clone());
            }
            over(tunnel.with_headers(proxy_headers), config)
        }
        _ => Err(unsupported()),
    }
}

fn tcp() -> HttpConnector {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(TCP_PATIENCE));
    tcp.set_keepalive(Some(PROBE_EVERY));
    tcp.set_keepalive_interval(Some(PROBE_EVERY));
    #[cfg(target_os = "linux")]
    tcp.set_tcp_user_timeout(Some(TCP_PATIENCE));
    tcp
}

fn over<C>(connector: C, config: &Config) -> kube::Result<Transport>
where
    C: Service<Uri> + Clone + Send + Sync + 'static,
    C::Response: Connection + Read + Write + Send + Unpin + 'static,
    C::Future: Send + 'static,
    C::Error: std::error::Error + Send + Sync + 'static,
{
    let mut connector = TimeoutConnector::new(config.rustls_https_connector_with_connector(connector)?);
    connector.set_connect_timeout(config.connect_timeout);
    connector.set_read_timeout(config.read_timeout);
    connector.set_write_timeout(config.write_timeout);
    connector.set_reset_reader_on_write(config.reset_reader_on_write);
    let pool: Client<_, Body> = Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(connector);
    // kube's own pauses on 429, 503 and 504 grow to minutes. A server's Retry-After still counts.
    let retry = RetryPolicy::new(Duration::from_millis(5), Duration::from_secs(3), 15, true);
    let retry = RetryLayer::new(retry.expect("the pauses are in order"));
    let stack = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.default_retry.then_some(retry))
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(pool);
    Ok(stack.boxed())
}
