//! Relays on loopback, which make real API servers look far away, or like more clusters than they are.

use std::{io, net::SocketAddr, time::Duration};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use http::{Request, Response, header};
use http_body_util::{BodyExt, StreamBody};
use hyper::{
    body::{Bytes, Frame, Incoming},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::TokioIo;
use tokio::{
    io::AsyncWriteExt,
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    task::JoinSet,
    time::{Instant, sleep, sleep_until},
};
use tokio_util::{
    codec::{FramedRead, LinesCodec},
    io::{ReaderStream, StreamReader},
};

/// It ends when dropped.
pub struct Relay {
    pub address: SocketAddr,
    _task: JoinSet<()>,
}

async fn listen<F>(serve: impl Fn(TcpStream) -> F + Send + 'static) -> Result<Relay>
where
    F: Future<Output = Result<()>> + Send + 'static,
{
    let (listener, mut task) = (TcpListener::bind("127.0.0.1:0").await?, JoinSet::new());
    let address = listener.local_addr()?;
    task.spawn(async move {
        let mut connections = JoinSet::new();
        while let Ok((connection, _)) = listener.accept().await {
            connection.set_nodelay(true).ok();
            connections.spawn(serve(connection));
        }
    });
    Ok(Relay { address, _task: task })
}

/// Delays every byte by `one_way`, and a new connection by a round trip.
pub async fn delaying(server: SocketAddr, one_way: Duration) -> Result<Relay> {
    listen(move |client: TcpStream| async move {
        sleep(one_way * 2).await;
        let server = TcpStream::connect(server).await?;
        server.set_nodelay(true)?;
        let ((from_client, to_client), (from_server, to_server)) = (client.into_split(), server.into_split());
        tokio::try_join!(carry(from_client, to_server, one_way), carry(from_server, to_client, one_way))?;
        Ok(())
    })
    .await
}

async fn carry(from: OwnedReadHalf, mut to: OwnedWriteHalf, delay: Duration) -> io::Result<()> {
    let late = ReaderStream::with_capacity(from, 64 * 1024).map(|chunk| {
        let due = Instant::now() + delay;
        async move {
            sleep_until(due).await;
            chunk
        }
    });
    let mut late = std::pin::pin!(late.buffered(4096));
    while let Some(chunk) = late.try_next().await? {
        to.write_all(&chunk).await?;
    }
    Ok(())
}

/// Serves the namespace `alias` of a real API server under the name `namespace`, and as the whole of its Deployments.
/// That namespace's UID stands in for the cluster's id.
pub async fn disguising(server: kube::Client, namespace: &str, alias: &str) -> Result<Relay> {
    let (namespace, alias) = (namespace.to_owned(), alias.to_owned());
    listen(move |client: TcpStream| {
        let (server, namespace, alias) = (server.clone(), namespace.clone(), alias.clone());
        let service = service_fn(move |request| disguise(server.clone(), request, namespace.clone(), alias.clone()));
        async move { Ok(http1::Builder::new().serve_connection(TokioIo::new(client), service).await?) }
    })
    .await
}

type Lines = StreamBody<stream::BoxStream<'static, Result<Frame<Bytes>>>>;

async fn disguise(
    server: kube::Client,
    request: Request<Incoming>,
    namespace: String,
    alias: String,
) -> Result<Response<Lines>> {
    let (mut head, body) = request.into_parts();
    let [shown, real] = [&namespace, &alias].map(|name| format!(r#""namespace":"{name}""#));
    let path = (head.uri.to_string())
        .replace(&format!("/namespaces/{namespace}/"), &format!("/namespaces/{alias}/"))
        .replace("/apis/apps/v1/deployments", &format!("/apis/apps/v1/namespaces/{alias}/deployments"));
    let is_id = path.trim_end_matches(['?', '&']) == "/api/v1/namespaces/kube-system";
    head.uri = if is_id { format!("/api/v1/namespaces/{alias}") } else { path }.parse()?;
    [header::AUTHORIZATION, header::CONTENT_LENGTH, header::HOST]
        .iter()
        .for_each(|name| drop(head.headers.remove(name)));
    let body = String::from_utf8(body.collect().await?.to_bytes().into())?.replace(&shown, &real);
    let (mut head, body) = server.send(Request::from_parts(head, body.into_bytes().into())).await?.into_parts();
    head.headers.remove(header::CONTENT_LENGTH);
    // A watch sends one event to a line.
    let lines =
        FramedRead::new(StreamReader::new(body.into_data_stream().map_err(io::Error::other)), LinesCodec::new());
    let lines = lines.map(move |line| Ok(Frame::data((line?.replace(&real, &shown) + "\n").into())));
    Ok(Response::from_parts(head, StreamBody::new(lines.boxed())))
}
