//! A fleet directory: a hub and its members as processes on loopback. `docs/development.md` has the layout.

mod credentials;
mod demo;
mod kubernetes;
mod lifecycle;
mod ports;
mod process;
mod product;

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
pub use demo::demonstrate;
pub use lifecycle::{Options, Programs, Shape, down, restart, up};
pub use process::{Group, Process, Recipe, Stat};
use tokio::process::Command;

use crate::server::Server;

pub const HUB: &str = "hub";
pub const HOST: &str = "host";
/// The one member in Pull mode.
pub const PULL_MEMBER: &str = "member3";
pub const CLUSTERS: &str = "/apis/cluster.karmada.io/v1alpha1/clusters";

/// A running fleet, whichever control plane drives it. Clones share their connections.
#[derive(Clone)]
pub struct Fleet {
    dir: PathBuf,
    servers: Arc<BTreeMap<String, Server>>,
}

impl Fleet {
    pub async fn open(dir: &Path) -> Result<Self> {
        let has_hub = kubeconfig(dir, HUB).exists();
        ensure!(
            has_hub,
            "{} is not a fleet directory: it has no hub.kubeconfig; start one with `make up`",
            dir.display()
        );
        let dir = dir.canonicalize()?;
        let members = (1..).map(member_name).take_while(|name| kubeconfig(&dir, name).exists());
        let host = kubeconfig(&dir, HOST).exists().then(|| HOST.to_owned());
        let mut servers = BTreeMap::new();
        for name in members.chain(host).chain([HUB.to_owned()]).collect::<Vec<_>>() {
            // Another control plane's local fleet may serve its CA's own certificate, which rustls never accepts.
            let trust_loopback = |config: &mut kube::Config| {
                config.accept_invalid_certs |= config.cluster_url.host() == Some("127.0.0.1");
            };
            let server = Server::connect_with(&kubeconfig(&dir, &name), trust_loopback).await?;
            servers.insert(name, server);
        }
        Ok(Self { dir, servers: Arc::new(servers) })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The administrator's kubeconfig for `hub`, `host` or `memberN`.
    pub fn kubeconfig(&self, server: &str) -> PathBuf {
        kubeconfig(&self.dir, server)
    }

    pub fn server(&self, name: &str) -> Result<&Server> {
        self.servers.get(name).with_context(|| format!("the fleet in {} has no {name}", self.dir.display()))
    }

    pub fn hub(&self) -> &Server {
        &self.servers[HUB]
    }

    pub fn members(&self) -> Vec<&Server> {
        (1..).map_while(|number| self.servers.get(&member_name(number))).collect()
    }

    /// The process ids of a group, from the files that every kind of fleet has.
    pub fn pids(&self, group: Group) -> Result<Vec<i32>> {
        let read =
            |file: std::io::Result<std::fs::DirEntry>| Ok(std::fs::read_to_string(file?.path())?.trim().parse()?);
        std::fs::read_dir(group.pid_folder(&self.dir))?.map(read).collect()
    }

    /// Runs the fleet's `restart`, which returns as soon as the new processes exist.
    pub async fn restart(&self) -> Result<()> {
        run(&mut Command::new(self.dir.join("restart"))).await.map(drop)
    }

    /// One process of a fleet that [`up`] started, such as `scheduler`, `agent` or `agent-member3`.
    pub fn process(&self, name: &str) -> Result<Process> {
        Process::load(&self.dir, name)
    }

    /// Every process of a fleet that [`up`] started.
    pub fn processes(&self) -> Result<Vec<Process>> {
        Process::load_all(&self.dir)
    }

    /// A free loopback address that no other fleet will take. Use it at once, in a test that runs alone.
    pub fn spare_address(&self) -> Result<String> {
        lifecycle::State::load(&self.dir)?.ports.spare()
    }
}

fn member_name(number: u16) -> String {
    format!("member{number}")
}

fn kubeconfig(dir: &Path, server: &str) -> PathBuf {
    dir.join(format!("{server}.kubeconfig"))
}

/// Runs a program to its end and returns what it printed; a failure carries its error output.
pub async fn run(command: &mut Command) -> Result<String> {
    let program = command.as_std().get_program().display().to_string();
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output().await;
    let output = output.with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// `path` as one word of a shell command.
fn quoted(path: impl AsRef<OsStr>) -> Result<String> {
    Ok(shlex::try_quote(&path.as_ref().to_string_lossy())?.into_owned())
}

/// Replaces a file in one step, so that neither a reader nor an interrupted run sees half of it.
fn write_whole(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().context("a file has a folder")?;
    std::fs::create_dir_all(folder)?;
    let file = tempfile::NamedTempFile::new_in(folder)?;
    std::fs::write(&file, content)?;
    file.persist(path).map(drop).with_context(|| format!("cannot write {}", path.display()))
}
