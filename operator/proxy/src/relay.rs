//! Passes one request on. Bodies stream in both directions, and so does an upgraded connection.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use http::header::{self, CONNECTION, UPGRADE};
use http::{HeaderMap, HeaderName, HeaderValue, Request, Response, StatusCode};
use hyper::upgrade::{self, OnUpgrade};
use hyper_util::rt::TokioIo;
use kube::Client;
use pennant_runtime::server::describe;

use crate::Failure;

/// An API server gives up on a request after 60 s, and sends the head of a stream at once.
const HEAD_DEADLINE: Duration = Duration::from_secs(70);

/// The headers that describe one connection, beside those that `Connection` names.
const OF_ONE_HOP: [HeaderName; 10] = [
    CONNECTION,
    UPGRADE,
    header::EXPECT,
    header::HOST,
    header::PROXY_AUTHENTICATE,
    header::PROXY_AUTHORIZATION,
    header::TE,
    header::TRANSFER_ENCODING,
    HeaderName::from_static("keep-alive"),
    HeaderName::from_static("proxy-connection"),
];

/// Sends `request` through `member`. The `added` headers go in last, so that nothing in the request can remove them.
pub async fn relay(member: &Client, mut request: Request<Body>, added: HeaderMap) -> Result<Response<Body>, Failure> {
    let caller = upgrade::on(&mut request);
    let (mut head, body) = request.into_parts();
    end_hop(&mut head.headers);
    head.headers.extend(added);
    head.extensions.clear();

    let sent = async { member.send(Request::from_parts(head, streamed(body).await?)).await };
    let late = |_| format!("its API server gave no answer in {} s", HEAD_DEADLINE.as_secs());
    let mut response = tokio::time::timeout(HEAD_DEADLINE, sent)
        .await
        .map_err(|elapsed| Failure::new(StatusCode::GATEWAY_TIMEOUT, late(elapsed)))?
        .map_err(|error| Failure::unreachable(format!("the member cannot be reached: {}", describe(&error))))?;

    end_hop(response.headers_mut());
    if response.status() == StatusCode::SWITCHING_PROTOCOLS {
        tokio::spawn(splice(caller, upgrade::on(&mut response)));
    }
    Ok(response.map(Body::new))
}

/// Drops what describes the connection that a message came on, but keeps its wish to upgrade.
fn end_hop(headers: &mut HeaderMap) {
    let lists = headers.get_all(CONNECTION).iter().filter_map(|list| list.to_str().ok());
    let named: Vec<HeaderName> =
        lists.flat_map(|list| list.split(',')).filter_map(|name| name.trim().parse().ok()).collect();
    let protocol = headers.get(UPGRADE).filter(|_| named.contains(&UPGRADE)).cloned();
    for name in named.into_iter().chain(OF_ONE_HOP) {
        headers.remove(name);
    }
    if let Some(protocol) = protocol {
        headers.extend([(CONNECTION, HeaderValue::from_static("Upgrade")), (UPGRADE, protocol)]);
    }
}

/// kube makes a streaming body only for a response, so this has a client receive `body` as one.
async fn streamed(body: Body) -> kube::Result<kube::client::Body> {
    if body.is_end_stream() {
        return Ok(kube::client::Body::empty());
    }
    let mut body = Some(body);
    let answer = move |_| std::future::ready(Ok::<_, Infallible>(Response::new(body.take().unwrap_or_default())));
    let response = Client::new(tower::service_fn(answer), "").send(Request::new(kube::client::Body::empty())).await?;
    Ok(response.into_body())
}

async fn splice(caller: OnUpgrade, member: OnUpgrade) {
    if let Ok((caller, member)) = tokio::try_join!(caller, member) {
        // A session's usual end is that one side hangs up, and the other learns of it by the same means.
        let _ = tokio::io::copy_bidirectional(&mut TokioIo::new(caller), &mut TokioIo::new(member)).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(lines: &[(&'static str, &'static str)]) -> HeaderMap {
        lines.iter().map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value))).collect()
    }

    #[test]
    fn only_the_wish_to_upgrade_outlives_a_hop() {
        let (accept, upgrade) = (("accept", "*/*"), ("upgrade", "SPDY/3.1"));
        for (case, given, want) in [
            ("plain", &[accept, ("host", "hub"), ("transfer-encoding", "chunked")][..], &[accept][..]),
            ("named", &[accept, ("connection", "close, X-One"), ("x-one", "1")], &[accept]),
            ("an upgrade", &[("connection", "x-one,upgrade"), upgrade], &[("connection", "Upgrade"), upgrade]),
            ("half an upgrade", &[upgrade], &[]),
        ] {
            let mut given = headers(given);
            end_hop(&mut given);
            assert_eq!(given, headers(want), "{case}");
        }
    }
}
