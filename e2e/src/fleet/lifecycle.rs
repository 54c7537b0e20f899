//! Starting, restarting and removing a fleet. Every step of `up` can be repeated, so the next run finishes a broken one.

use std::{
    fs::{self, File, Permissions},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{
    Fleet, Group, HOST, HUB, Process,
    credentials::Credentials,
    kubeconfig, kubernetes, member_name,
    ports::{self, MAX_MEMBERS, Port, Ports},
    product, quoted, write_whole,
};
use crate::repository;

/// Only a directory that holds this file is ever emptied.
const STATE_FILE: &str = "pennant-fleet.json";
/// With the kubeconfigs, all that a fleet puts in its directory. Anything else there is the user's.
const FOLDERS: [&str; 8] = ["etcd", "kubectl-cache", "logs", "metrics", "pids", "pki", "processes", "users"];

/// Which clusters a fleet has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Shape {
    /// No host, nodes, topology or workload controllers: for tests and benchmarks.
    #[arg(long)]
    pub bare: bool,
    /// Give a bare fleet a host and the operator all the same.
    #[arg(long, requires = "bare")]
    pub host: bool,
    /// How many members. member3 is in Pull mode, the others in Push mode.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(..=i64::from(MAX_MEMBERS)))]
    pub members: u16,
}

impl Shape {
    pub const BARE: Self = Self { bare: true, host: false, members: 3 };

    pub(super) fn has_host(self) -> bool {
        self.host || !self.bare
    }
}

/// Where the programs of a fleet are.
#[derive(Clone, clap::Args)]
pub struct Programs {
    /// The `pennant` binary.
    #[arg(long, default_value_os_t = repository("target/debug/pennant"))]
    pub pennant: PathBuf,
    /// The folder that `make tools` fills.
    #[arg(long, env = "PENNANT_TOOLS", default_value_os_t = repository(".tools"))]
    pub tools: PathBuf,
    /// The `pennant-e2e` binary, which simulates nodes and serves as `restart`.
    #[arg(skip = std::env::current_exe().unwrap_or_default())]
    pub e2e: PathBuf,
}

impl Programs {
    pub fn tool(&self, name: &str) -> PathBuf {
        self.tools.join("bin").join(name)
    }

    /// The `pennantctl` of the same build as `pennant`.
    pub fn ctl(&self) -> PathBuf {
        self.pennant.with_file_name("pennantctl")
    }

    /// A kubectl command for one server of `fleet`.
    pub fn kubectl(&self, fleet: &Fleet, server: &str) -> tokio::process::Command {
        self.client(self.tool("kubectl"), fleet, server)
    }

    /// A pennantctl command for the hub of `fleet`.
    pub fn pennantctl(&self, fleet: &Fleet) -> tokio::process::Command {
        self.client(self.ctl(), fleet, super::HUB)
    }

    fn client(&self, program: PathBuf, fleet: &Fleet, server: &str) -> tokio::process::Command {
        let mut command = tokio::process::Command::new(program);
        command.env("KUBECTL", self.tool("kubectl"));
        // Ports are used again by later fleets, which must not meet this one's discovery cache.
        command.env("KUBECONFIG", "").env("KUBECACHEDIR", fleet.dir().join("kubectl-cache"));
        command.arg("--kubeconfig").arg(fleet.kubeconfig(server));
        command
    }
}

#[derive(Clone, clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub shape: Shape,
    /// Start nothing of Pennant. A later `up` without this flag adds it.
    #[arg(long)]
    pub kubernetes_only: bool,
    #[command(flatten)]
    pub programs: Programs,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct State {
    pub shape: Shape,
    pub ports: Ports,
}

impl State {
    pub fn load(dir: &Path) -> Result<Self> {
        let state = fs::read(dir.join(STATE_FILE)).ok().and_then(|state| serde_json::from_slice(&state).ok());
        state.with_context(|| format!("{} holds no fleet that `make up` started, so it is left alone", dir.display()))
    }

    /// Every API server, with its port.
    pub fn servers(self) -> Vec<(String, u16)> {
        let hub = (HUB.to_owned(), self.ports.number(Port::Hub));
        let host = self.shape.has_host().then(|| (HOST.to_owned(), self.ports.number(Port::Host)));
        [hub].into_iter().chain(host).chain(self.members()).collect()
    }

    pub fn members(self) -> impl Iterator<Item = (String, u16)> {
        (1..=self.shape.members).map(move |number| (member_name(number), self.ports.member(number)))
    }
}

/// All that is decided before any process starts.
pub(super) struct Plan {
    pub dir: PathBuf,
    pub state: State,
    pub programs: Programs,
    pub credentials: Credentials,
}

impl Plan {
    /// A flag whose value is a file of the fleet.
    pub fn file_flag(&self, flag: &str, file: &str) -> String {
        format!("--{flag}={}", self.dir.join(file).display())
    }
}

pub(super) fn url(port: u16) -> String {
    format!("https://{}", ports::address(port))
}

/// Starts a fleet, or completes the one that runs in `dir`: ended processes start again and rebuilt ones are replaced.
pub async fn up(dir: &Path, options: &Options) -> Result<Fleet> {
    let Programs { pennant, tools, e2e } = &options.programs;
    let programs =
        Programs { pennant: std::path::absolute(pennant)?, tools: std::path::absolute(tools)?, e2e: e2e.clone() };
    ensure!(programs.tool("etcd").exists(), "{} has no Kubernetes programs; run `make tools`", tools.display());
    ensure!(options.kubernetes_only || pennant.exists(), "{} is missing; build it with cargo", pennant.display());

    fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))?;
    let dir = dir.canonicalize()?;
    let _lock = lock(&dir)?;
    let earlier = fs::read_dir(&dir)?.next().map(|_| State::load(&dir)).transpose();
    let earlier = earlier.context("a fleet needs a directory that is new or empty; name another with DIR=")?;
    let (state, _claim) = match earlier {
        Some(state) if Process::load(&dir, "etcd").is_ok_and(|etcd| etcd.is_running()) => {
            let (dir, running) = (dir.display(), state.shape);
            ensure!(running == options.shape, "another kind of fleet runs in {dir} ({running:?}); `make down` ends it");
            (state, None)
        }
        stopped => {
            if let Some(state) = stopped {
                println!("replacing the stopped fleet in {}", dir.display());
                clear(&dir, state).await?;
            }
            let (ports, claim) = Ports::claim()?;
            let state = State { shape: options.shape, ports };
            write_whole(&dir.join(STATE_FILE), serde_json::to_vec_pretty(&state)?)?;
            (state, Some(claim))
        }
    };

    let script = format!("#!/bin/sh\nexec {} restart {}\n", quoted(&programs.e2e)?, quoted(&dir)?);
    write_whole(&dir.join("restart"), script)?;
    fs::set_permissions(dir.join("restart"), Permissions::from_mode(0o755))?;
    let plan = Plan { credentials: Credentials::ensure(&dir.join("pki"))?, dir, state, programs };
    let fleet = kubernetes::start(&plan).await?;
    if !options.kubernetes_only {
        product::start(&plan, &fleet).await?;
    }
    Ok(fleet)
}

/// Kills the scheduler, agents and operator and starts them again. The webhook is replaced only if it was rebuilt.
pub async fn restart(dir: &Path) -> Result<()> {
    State::load(dir)?;
    let dir = dir.canonicalize()?;
    let product = Process::load_all(&dir)?.into_iter().filter(|process| process.recipe.group == Group::Product);
    let (webhooks, controllers): (Vec<_>, Vec<_>) = product.partition(|process| process.recipe.name == "webhook");
    for webhook in webhooks {
        webhook.recipe.ensure(&dir).await?.ready().await?;
    }
    Process::kill_all(&controllers).await?;
    controllers.iter().try_for_each(|process| process.recipe.start(&dir).map(drop))
}

/// Ends the fleet's processes and removes its files. Returns whether there was a fleet.
pub async fn down(dir: &Path) -> Result<bool> {
    if !dir.exists() || fs::read_dir(dir)?.next().is_none() {
        return Ok(false);
    }
    let _lock = lock(dir)?;
    clear(dir, State::load(dir)?).await?;
    fs::remove_file(dir.join(STATE_FILE))?;
    if fs::read_dir(dir)?.next().is_none() {
        fs::remove_dir(dir.canonicalize()?)?;
    }
    Ok(true)
}

async fn clear(dir: &Path, state: State) -> Result<()> {
    Process::kill_all(&Process::load_all(dir)?).await?;
    let kubeconfigs = state.servers().into_iter().map(|(server, _)| kubeconfig(dir, &server));
    kubeconfigs.chain([dir.join("restart")]).filter(|file| file.exists()).try_for_each(fs::remove_file)?;
    Ok(FOLDERS
        .iter()
        .map(|folder| dir.join(folder))
        .filter(|folder| folder.exists())
        .try_for_each(fs::remove_dir_all)?)
}

fn lock(dir: &Path) -> Result<File> {
    let handle = File::open(dir)?;
    handle.try_lock().with_context(|| format!("another `make up` or `make down` is at work in {}", dir.display()))?;
    Ok(handle)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn down_leaves_a_folder_that_is_not_a_fleet() {
        let dir = tempfile::tempdir().unwrap();
        write_whole(&dir.path().join("logs/mine.log"), "precious").unwrap();
        assert!(down(dir.path()).await.unwrap_err().to_string().contains("left alone"));
        assert!(dir.path().join("logs/mine.log").exists());
    }

    #[tokio::test]
    async fn down_keeps_the_users_files_in_a_fleet() {
        let dir = tempfile::tempdir().unwrap();
        let state = State { shape: Shape::BARE, ports: Ports::claim().unwrap().0 };
        write_whole(&dir.path().join(STATE_FILE), serde_json::to_vec(&state).unwrap()).unwrap();
        for file in ["logs/etcd.log", "member2.kubeconfig", "production.kubeconfig"] {
            write_whole(&dir.path().join(file), "").unwrap();
        }
        assert!(down(dir.path()).await.unwrap());
        let left: Vec<_> = fs::read_dir(&dir).unwrap().map(|file| file.unwrap().file_name()).collect();
        assert_eq!(left, ["production.kubeconfig"]);
    }
}
