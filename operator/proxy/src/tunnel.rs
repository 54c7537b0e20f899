//! The connection that a Pull agent opens to one replica of the webhook, through the hub.
//!
//! There is none until a replica needs one. It then writes a [`Ticket`] on the Cluster, and the agent dials until the
//! hub's connection lands on that replica. From there on the webhook is the client: it speaks HTTP/2, and opens a
//! `CONNECT` stream for each request. A stream carries HTTP/1.1, since exec and port-forward need its upgrades.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::response::IntoResponse;
use bytes::Bytes;
use http::header::{CONNECTION, UPGRADE};
use http::{HeaderMap, HeaderName, Request, Response, StatusCode};
use http_body_util::Empty;
use hyper::body::Incoming;
use hyper::rt::{Read, Write};
use hyper::service::service_fn;
use hyper::{client, server, upgrade};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::Client;

use crate::{API_PATH, relay};

/// The headers with which a tunnel is asked for, and granted.
pub const HANDSHAKE: [(HeaderName, &str); 2] = [(CONNECTION, "Upgrade"), (UPGRADE, "pennant-tunnel/1")];
/// The answer to a dial that has reached another replica than its ticket's.
pub const WRONG_REPLICA: StatusCode = StatusCode::MISDIRECTED_REQUEST;

/// Both how often each end pings, and how long it waits for the answer.
const PING: Duration = Duration::from_secs(10);
const MAX_STREAMS: u32 = 2000;
const STREAM_WINDOW: u32 = 512 << 10;
/// Room for every stream, so that a caller who stops reading holds up no other.
const CONNECTION_WINDOW: u32 = MAX_STREAMS * STREAM_WINDOW;

/// A replica's request for a tunnel. Only those who may read the Cluster learn it, and it is good once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ticket {
    pub replica: u64,
    pub secret: u128,
    /// Makes a repeated request a change, which the agent's watch reports.
    pub round: u32,
}

impl Ticket {
    pub fn parse(text: &str) -> Option<Self> {
        let [replica, secret, round] = text.split('-').collect::<Vec<_>>().try_into().ok()?;
        Some(Self {
            replica: u64::from_str_radix(replica, 16).ok()?,
            secret: u128::from_str_radix(secret, 16).ok()?,
            round: round.parse().ok()?,
        })
    }

    /// Where the agent dials. An API server exempts a subresource named `proxy` from its time-out, and gives it no
    /// seat of its flow control, which a tunnel would hold for good.
    pub fn path(self, cluster: &str) -> String {
        format!("{API_PATH}/tunnels/{cluster}/proxy/{self}")
    }
}

impl std::fmt::Display for Ticket {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:x}-{:x}-{}", self.replica, self.secret, self.round)
    }
}

/// The webhook's end. The connection closes once this, its clients and their last request are gone.
#[derive(Clone)]
pub struct Tunnel(client::conn::http2::SendRequest<Empty<Bytes>>);

impl Tunnel {
    pub async fn over(connection: impl Read + Write + Unpin + Send + 'static) -> hyper::Result<Self> {
        let (streams, driver) = client::conn::http2::Builder::new(TokioExecutor::new())
            .timer(TokioTimer::new())
            .keep_alive_interval(PING)
            .keep_alive_timeout(PING)
            .keep_alive_while_idle(true)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .handshake(connection)
            .await?;
        tokio::spawn(driver);
        Ok(Self(streams))
    }

    pub fn is_closed(&self) -> bool {
        self.0.is_closed()
    }

    /// A client of the member, with the agent's rights.
    pub fn client(&self) -> Client {
        let tunnel = self.clone();
        Client::new(tower::service_fn(move |request| tunnel.clone().send(request)), "")
    }

    async fn send(mut self, request: Request<kube::client::Body>) -> Result<Response<Incoming>, tower::BoxError> {
        let opened = self.0.send_request(Request::connect("member").body(Empty::new())?).await?;
        let (mut sender, driver) = client::conn::http1::handshake(upgrade::on(opened).await?).await?;
        tokio::spawn(driver.with_upgrades());
        Ok(sender.send_request(request).await?)
    }
}

/// The agent's end: passes every request to `member`, until the connection closes.
pub async fn serve(connection: impl Read + Write + Unpin + Send + 'static, member: Client) -> hyper::Result<()> {
    let accept = service_fn(move |stream: Request<Incoming>| {
        tokio::spawn(serve_stream(upgrade::on(stream), member.clone()));
        std::future::ready(Ok::<_, Infallible>(Response::new(Empty::<Bytes>::new())))
    });
    let serving = server::conn::http2::Builder::new(TokioExecutor::new())
        .timer(TokioTimer::new())
        .keep_alive_interval(PING)
        .keep_alive_timeout(PING)
        .max_concurrent_streams(MAX_STREAMS)
        .max_pending_accept_reset_streams(MAX_STREAMS as usize)
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .serve_connection(connection, accept);
    serving.await
}

async fn serve_stream(stream: upgrade::OnUpgrade, member: Client) -> hyper::Result<()> {
    let pass_on = service_fn(move |request: Request<Incoming>| {
        let member = member.clone();
        async move { Ok::<_, Infallible>(relay(&member, request.map(Body::new), HeaderMap::new()).await.into_response()) }
    });
    let stream = stream.await?;
    server::conn::http1::Builder::new().serve_connection(stream, pass_on).with_upgrades().await
}

#[cfg(test)]
mod tests {
    use http_body_util::BodyExt;
    use hyper_util::rt::TokioIo;

    use super::*;

    /// A tunnel to something that sends each request's body back.
    async fn echo() -> (Tunnel, tokio::task::JoinHandle<hyper::Result<()>>) {
        let answer =
            async |request: Request<kube::client::Body>| Ok::<_, Infallible>(Response::new(request.into_body()));
        let (near, far) = tokio::io::duplex(1 << 16);
        let agent = tokio::spawn(serve(TokioIo::new(far), Client::new(tower::service_fn(answer), "")));
        (Tunnel::over(TokioIo::new(near)).await.unwrap(), agent)
    }

    async fn post(client: &Client, bytes: usize) -> Body {
        let request = Request::post("/").body(Body::from(vec![7; bytes])).unwrap();
        relay(client, request, HeaderMap::new()).await.unwrap().into_body()
    }

    async fn length(body: Body) -> usize {
        body.collect().await.unwrap().to_bytes().len()
    }

    #[tokio::test]
    async fn callers_who_stop_reading_hold_up_no_other() {
        let (client, large) = (echo().await.0.client(), 4 * STREAM_WINDOW as usize);
        let mut stalled = Vec::new();
        for _ in 0..12 {
            stalled.push(post(&client, large).await);
        }
        assert_eq!(length(post(&client, large).await).await, large);
    }

    #[tokio::test]
    async fn a_tunnel_that_is_let_go_closes_after_its_last_request() {
        let ((tunnel, agent), large) = (echo().await, 4 * STREAM_WINDOW as usize);
        let under_way = post(&tunnel.client(), large).await;
        drop(tunnel);
        assert_eq!(length(under_way).await, large);
        let _however_it_ended = tokio::time::timeout(Duration::from_secs(60), agent).await.expect("it closes");
    }

    #[test]
    fn only_a_ticket_is_read_as_one() {
        let ticket = Ticket { replica: u64::MAX, secret: 1, round: 3 };
        assert_eq!(Ticket::parse(&ticket.to_string()), Some(ticket));
        for text in ["", "1-2", "1-2-3-4", "1-2-3/../x", "1-fffffffffffffffffffffffffffffffff-3"] {
            assert_eq!(Ticket::parse(text), None, "{text}");
        }
    }
}
