//! A TLS listener that follows its certificate files.

use std::{io, net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use anyhow::Context;
use axum::{
    extract::connect_info::Connected,
    serve::{IncomingStream, Listener},
};
use rustls::{
    DigitallySignedStruct, DistinguishedName, ServerConfig, SignatureScheme,
    client::{danger::HandshakeSignatureValid, verify_server_name},
    crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms, ring},
    pki_types::{CertificateDer, PrivateKeyDer, UnixTime, pem::PemObject},
    server::{
        ParsedCertificate,
        danger::{ClientCertVerified, ClientCertVerifier},
    },
};
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::timeout,
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};
use tracing::{debug, info, warn};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, clap::Args)]
pub struct CertificateFiles {
    /// The serving certificate and its chain, in PEM. A replaced file is used from the next connection on
    #[arg(long = "tls-cert", value_name = "FILE")]
    pub certificate: PathBuf,

    /// The certificate's private key, in PEM
    #[arg(long = "tls-key", value_name = "FILE")]
    pub key: PathBuf,
}

#[derive(PartialEq)]
struct Pem {
    certificate: Vec<u8>,
    key: Vec<u8>,
}

impl CertificateFiles {
    fn read(&self) -> anyhow::Result<Pem> {
        let read = |flag, path: &PathBuf| std::fs::read(path).with_context(|| format!("{flag} {}", path.display()));
        Ok(Pem { certificate: read("--tls-cert", &self.certificate)?, key: read("--tls-key", &self.key)? })
    }

    pub fn is_for(&self, host: &str) -> anyhow::Result<bool> {
        let certificate = CertificateDer::from_pem_slice(&self.read()?.certificate)?;
        Ok(verify_server_name(&ParsedCertificate::try_from(&certificate)?, &host.try_into()?).is_ok())
    }
}

impl Pem {
    fn acceptor(&self) -> anyhow::Result<TlsAcceptor> {
        let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&self.certificate).collect();
        let chain = chain.ok().filter(|chain| !chain.is_empty()).context("--tls-cert holds no certificate in PEM")?;
        // The parser's own error may quote the file.
        let key = PrivateKeyDer::from_pem_slice(&self.key).ok().context("--tls-key holds no private key in PEM")?;
        let config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(Arc::new(AnyClient(provider().signature_verification_algorithms)))
            .with_single_cert(chain, key)
            .context("--tls-key is not a usable key for --tls-cert")?;
        Ok(Arc::new(config).into())
    }
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but it is what the clients here are built on")]
pub fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

/// The other end of a connection. It holds the key of its first certificate, but nobody has vouched for that yet.
#[derive(Clone)]
pub struct Peer {
    pub certificates: Arc<[CertificateDer<'static>]>,
}

impl Connected<IncomingStream<'_, TlsListener>> for Peer {
    fn connect_info(stream: IncomingStream<'_, TlsListener>) -> Self {
        Self { certificates: stream.io().get_ref().1.peer_certificates().unwrap_or_default().into() }
    }
}

/// Asks for a certificate and leaves judging it to the routes, so that admission works with any or none.
#[derive(Debug)]
struct AnyClient(WebPkiSupportedAlgorithms);

impl ClientCertVerifier for AnyClient {
    fn client_auth_mandatory(&self) -> bool {
        false
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, rustls::Error> {
        Ok(ClientCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}

pub struct TlsListener {
    tcp: TcpListener,
    files: CertificateFiles,
    in_use: Pem,
    acceptor: TlsAcceptor,
    /// Handshakes run side by side, so a silent peer holds up nobody.
    handshakes: JoinSet<Option<(TlsStream<TcpStream>, SocketAddr)>>,
}

impl TlsListener {
    pub async fn bind(address: SocketAddr, files: CertificateFiles) -> anyhow::Result<Self> {
        let in_use = files.read()?;
        let acceptor = in_use.acceptor()?;
        let tcp = TcpListener::bind(address).await.with_context(|| format!("--listen {address}"))?;
        Ok(Self { tcp, files, in_use, acceptor, handshakes: JoinSet::new() })
    }

    /// Reading two small files costs less than the handshake that follows, and API servers keep their connections.
    fn reload(&mut self) -> anyhow::Result<()> {
        let on_disk = self.files.read()?;
        if on_disk != self.in_use {
            self.acceptor = on_disk.acceptor()?;
            self.in_use = on_disk;
            info!("serving a new certificate");
        }
        Ok(())
    }

    fn start_handshake(&mut self, stream: TcpStream, peer: SocketAddr) {
        // The two files are not replaced in one step, so for a moment they may not match.
        if let Err(error) = self.reload() {
            warn!("keeping the previous certificate: {error:#}");
        }
        let acceptor = self.acceptor.clone();
        let handshake = async move {
            stream.set_nodelay(true)?;
            timeout(HANDSHAKE_TIMEOUT, acceptor.accept(stream)).await?
        };
        self.handshakes.spawn(async move {
            let stream = handshake.await.inspect_err(|error| debug!(%peer, %error, "TLS handshake failed"));
            Some((stream.ok()?, peer))
        });
    }
}

impl Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, Self::Addr) {
        loop {
            tokio::select! {
                (stream, peer) = Listener::accept(&mut self.tcp) => self.start_handshake(stream, peer),
                Some(finished) = self.handshakes.join_next() => {
                    if let Ok(Some(connection)) = finished {
                        return connection;
                    }
                }
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.tcp.local_addr()
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use rcgen::{CertifiedKey, KeyPair};
    use rustls::{ClientConfig, RootCertStore};
    use tempfile::TempDir;
    use tokio_rustls::TlsConnector;

    use super::*;

    fn issue() -> CertifiedKey<KeyPair> {
        rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap()
    }

    fn write(directory: &TempDir, certificate: &str, key: &str) -> CertificateFiles {
        let files =
            CertificateFiles { certificate: directory.path().join("tls.crt"), key: directory.path().join("tls.key") };
        fs::write(&files.certificate, certificate).unwrap();
        fs::write(&files.key, key).unwrap();
        files
    }

    async fn bind(files: CertificateFiles) -> anyhow::Result<TlsListener> {
        TlsListener::bind(([127, 0, 0, 1], 0).into(), files).await
    }

    async fn serves(address: SocketAddr, expected: &CertifiedKey<KeyPair>) -> bool {
        let mut roots = RootCertStore::empty();
        roots.add(expected.cert.der().clone()).unwrap();
        let config = ClientConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
        let stream = TcpStream::connect(address).await.unwrap();
        TlsConnector::from(Arc::new(config)).connect("localhost".try_into().unwrap(), stream).await.is_ok()
    }

    #[tokio::test]
    async fn a_replaced_certificate_is_served_once_its_key_has_followed() {
        let (directory, old, new) = (TempDir::new().unwrap(), issue(), issue());
        let files = write(&directory, &old.cert.pem(), &old.signing_key.serialize_pem());
        let mut listener = bind(files.clone()).await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(async move {
            let mut connections = Vec::new();
            loop {
                connections.push(listener.accept().await);
            }
        });
        let _silent_peer = TcpStream::connect(address).await.unwrap();
        assert!(serves(address, &old).await);

        fs::write(&files.certificate, new.cert.pem()).unwrap();
        assert!(serves(address, &old).await, "the key is still the old one");
        fs::remove_file(&files.key).unwrap();
        assert!(serves(address, &old).await, "the key is missing");

        fs::write(&files.key, new.signing_key.serialize_pem()).unwrap();
        assert!(serves(address, &new).await);
        assert!(!serves(address, &old).await);
    }

    #[tokio::test]
    async fn unusable_files_stop_the_start_and_name_their_flag() {
        let (directory, pair) = (TempDir::new().unwrap(), issue());
        let (certificate, key) = (pair.cert.pem(), pair.signing_key.serialize_pem());
        for (certificate, key, want) in [
            ("", key.as_str(), "--tls-cert holds no certificate in PEM"),
            (&certificate, "hunter2", "--tls-key holds no private key in PEM"),
            (&certificate, &issue().signing_key.serialize_pem(), "--tls-key is not a usable key for --tls-cert"),
        ] {
            let error = bind(write(&directory, certificate, key)).await.err().unwrap();
            assert_eq!(error.to_string(), want);
        }
    }
}
