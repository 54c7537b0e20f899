//! A proxy on loopback that speaks CONNECT and SOCKS5. It asks for a login, and leads to one address only.

use anyhow::{Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional},
    net::{TcpListener, TcpStream},
    task::JoinSet,
};
use tokio_util::task::AbortOnDropHandle;

const USER: &str = "user";
const PASSWORD: &str = "p@ss";
/// The same, as a URL has it.
pub const LOGIN: &str = "user:p%40ss";

/// Dropping it cuts every connection.
pub struct Proxy {
    pub address: String,
    _serving: AbortOnDropHandle<()>,
}

impl Proxy {
    /// A CONNECT request must also carry `X-Tenant: a` and `X-Tenant: b`.
    pub async fn start(address: &str, target: &str) -> Result<Self> {
        let (listener, target) = (TcpListener::bind(address).await?, target.to_owned());
        let address = listener.local_addr()?.to_string();
        let serving = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                connections.spawn(relay(BufReader::new(client), target.clone()));
            }
        });
        Ok(Self { address, _serving: AbortOnDropHandle::new(serving) })
    }
}

type Client = BufReader<TcpStream>;

async fn relay(mut client: Client, target: String) -> Result<()> {
    if client.fill_buf().await?.starts_with(&[5]) {
        socks(&mut client).await?
    } else {
        connect(&mut client).await?
    }
    copy_bidirectional(&mut client, &mut TcpStream::connect(target).await?).await?;
    Ok(())
}

async fn connect(client: &mut Client) -> Result<()> {
    let mut head = String::new();
    while client.read_line(&mut head).await? > "\r\n".len() {}
    let login = format!("proxy-authorization: Basic {}", BASE64_STANDARD.encode(format!("{USER}:{PASSWORD}")));
    let admitted = ["CONNECT ", &login, "x-tenant: a\r", "x-tenant: b\r"].iter().all(|line| head.contains(line));
    let status = if admitted { "200 OK" } else { "407 Proxy Authentication Required" };
    client.write_all(format!("HTTP/1.1 {status}\r\n\r\n").as_bytes()).await?;
    ensure!(admitted);
    Ok(())
}

/// RFC 1928 and 1929, for a request that names an IPv4 address.
async fn socks(client: &mut Client) -> Result<()> {
    client.read_u8().await?;
    ensure!(counted(client).await?.contains(&2), "the client offers no password");
    client.write_all(&[5, 2]).await?;
    client.read_u8().await?;
    ensure!(counted(client).await? == USER.as_bytes() && counted(client).await? == PASSWORD.as_bytes());
    client.write_all(&[1, 0]).await?;
    client.read_exact(&mut [0; 10]).await?;
    Ok(client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?)
}

/// Bytes that follow their count.
async fn counted(client: &mut Client) -> Result<Vec<u8>> {
    let mut bytes = vec![0; client.read_u8().await?.into()];
    client.read_exact(&mut bytes).await?;
    Ok(bytes)
}
