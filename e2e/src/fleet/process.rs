//! The processes of a fleet. They outlive the command that starts them, so the directory is their only record.

use std::{
    fs::{self, File},
    os::unix::{fs::MetadataExt, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};

use super::write_whole;
use crate::{
    server::Server,
    wait::{Final, eventually},
};

const STARTUP_SECONDS: u64 = 300;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Group {
    Product,
    Kubernetes,
}

impl Group {
    pub(super) fn pid_folder(self, dir: &Path) -> PathBuf {
        dir.join(match self {
            Self::Product => "pids/product",
            Self::Kubernetes => "pids/kubernetes",
        })
    }
}

/// How to start a process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub name: String,
    pub group: Group,
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// Set for Pennant's own processes, which also get `name` as their identity.
    pub metrics_address: Option<String>,
}

impl Recipe {
    /// Starts the process and records it, so that `down` ends it. The [`Child`] only serves to read its exit status.
    pub fn start(&self, dir: &Path) -> Result<(Process, Child)> {
        fs::create_dir_all(dir.join("logs"))?;
        let log = File::options().create(true).append(true).open(log_file(dir, &self.name))?;
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        if let Some(address) = &self.metrics_address {
            command.args(["--metrics-address", address, "--identity", &self.name]);
            write_whole(&dir.join("metrics").join(&self.name), address)?;
        }
        // In a group of its own, the process does not get the terminal's Ctrl-C.
        command.current_dir(dir).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).process_group(0);
        let child = command.spawn().with_context(|| format!("cannot run {}", self.program.display()))?;
        let pid = child.id().try_into()?;
        let process = Process { recipe: self.clone(), pid, birth: Stat::of(pid)?.birth, dir: dir.to_owned() };
        write_whole(&record_file(dir, &self.name), serde_json::to_vec_pretty(&process)?)?;
        write_whole(&self.group.pid_folder(dir).join(&self.name), pid.to_string())?;
        Ok((process, child))
    }

    /// Starts the process, unless it already runs with these arguments and this very build of the program.
    pub async fn ensure(&self, dir: &Path) -> Result<Process> {
        if let Ok(process) = Process::load(dir, &self.name) {
            if process.recipe == *self && process.is_current() {
                return Ok(process);
            }
            process.kill().await?;
        }
        Ok(self.start(dir)?.0)
    }
}

/// A process that a fleet started, and that may have ended since.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Process {
    #[serde(flatten)]
    pub recipe: Recipe,
    pub pid: i32,
    birth: String,
    #[serde(skip)]
    dir: PathBuf,
}

impl Process {
    pub(super) fn load(dir: &Path, name: &str) -> Result<Self> {
        let record = fs::read(record_file(dir, name)).with_context(|| format!("the fleet has no process {name}"))?;
        Ok(Self { dir: dir.to_owned(), ..serde_json::from_slice(&record)? })
    }

    pub(super) fn load_all(dir: &Path) -> Result<Vec<Self>> {
        let files = fs::read_dir(dir.join("processes")).into_iter().flatten().flatten();
        let names = files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned()));
        names.map(|name| Self::load(dir, &name)).collect()
    }

    /// False too when the id has since gone to another process.
    pub fn is_running(&self) -> bool {
        Stat::of(self.pid).is_ok_and(|stat| stat.birth == self.birth && !stat.ended)
    }

    fn is_current(&self) -> bool {
        let file = |path: &Path| fs::metadata(path).map(|file| (file.dev(), file.ino())).ok();
        self.is_running() && file(format!("/proc/{}/exe", self.pid).as_ref()) == file(&self.recipe.program)
    }

    /// Does nothing if the process has ended.
    pub fn signal(&self, signal: Signal) -> Result<()> {
        match Pid::from_raw(self.pid).filter(|_| self.is_running()).map(|pid| kill_process(pid, signal)) {
            None | Some(Err(rustix::io::Errno::SRCH)) => Ok(()),
            Some(sent) => sent.with_context(|| format!("cannot signal {}", self.recipe.name)),
        }
    }

    pub async fn ended(&self) -> Result<()> {
        eventually(60, || async {
            ensure!(!self.is_running(), "{} (process {}) still runs", self.recipe.name, self.pid);
            Ok(())
        })
        .await
    }

    pub async fn kill(&self) -> Result<()> {
        Self::kill_all(std::slice::from_ref(self)).await
    }

    pub(super) async fn kill_all(processes: &[Self]) -> Result<()> {
        processes.iter().try_for_each(|process| process.signal(Signal::KILL))?;
        futures::future::try_join_all(processes.iter().map(Self::ended)).await.map(drop)
    }

    /// Kills the process and drops it from the fleet, so that `restart` does not bring it back. Its log stays.
    pub async fn remove(&self) -> Result<()> {
        self.kill().await?;
        let Recipe { name, group, metrics_address, .. } = &self.recipe;
        if metrics_address.is_some() {
            fs::remove_file(self.dir.join("metrics").join(name))?;
        }
        fs::remove_file(group.pid_folder(&self.dir).join(name))?;
        Ok(fs::remove_file(record_file(&self.dir, name))?)
    }

    /// All that it and its predecessors of the same name have printed.
    pub fn log(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(log_file(&self.dir, &self.recipe.name))?).into_owned())
    }

    /// The server of its `/metrics`, `/healthz` and `/readyz`.
    pub fn endpoints(&self) -> Result<Server> {
        Server::plain(self.recipe.metrics_address.as_ref().context("only Pennant's processes have a metrics address")?)
    }

    /// Waits for its `/readyz`.
    pub async fn ready(&self) -> Result<()> {
        let endpoints = self.endpoints()?;
        self.until(|| endpoints.text("/readyz")).await.map(drop)
    }

    /// Waits for something that this process brings about. If it ends or takes too long, the error shows its log.
    pub(super) async fn until<T, F: Future<Output = Result<T>>>(&self, attempt: impl Fn() -> F) -> Result<T> {
        let outcome = eventually(STARTUP_SECONDS, || async {
            ensure!(self.is_running(), Final("it has ended".into()));
            // A server refuses even its administrator for a moment as it starts.
            attempt().await.map_err(|error| anyhow::anyhow!("{error:#}"))
        });
        outcome.await.map_err(|error| {
            let (name, log) = (&self.recipe.name, self.log().unwrap_or_default());
            let lines: Vec<_> = log.lines().collect();
            let tail = lines[lines.len().saturating_sub(10)..].join("\n");
            anyhow::anyhow!("waiting for {name}: {error:#}\n{} ends with:\n{tail}", log_file(&self.dir, name).display())
        })
    }
}

fn record_file(dir: &Path, name: &str) -> PathBuf {
    dir.join(format!("processes/{name}.json"))
}

fn log_file(dir: &Path, name: &str) -> PathBuf {
    dir.join(format!("logs/{name}.log"))
}

/// What the kernel says of a process id.
pub struct Stat {
    /// The boot and the clock tick at which it started. No later process with the same id shares it.
    birth: String,
    ended: bool,
    pub cpu_seconds: f64,
}

impl Stat {
    pub fn of(pid: i32) -> Result<Self> {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).with_context(|| format!("no process {pid}"))?;
        // Fields are numbered as in proc_pid_stat(5). The second is a name in brackets, which may hold anything.
        let fields: Vec<_> = stat.rsplit(')').next().unwrap_or_default().split_whitespace().collect();
        let field = |number: usize| fields.get(number - 3).copied().context("a short /proc/PID/stat");
        let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id")?;
        let ticks = field(14)?.parse::<f64>()? + field(15)?.parse::<f64>()?;
        Ok(Self {
            birth: format!("{}/{}", boot.trim(), field(22)?),
            // Ports are free only once the last thread has gone.
            ended: field(3)? == "Z" && field(20)?.parse::<u32>()? <= 1,
            cpu_seconds: ticks / rustix::param::clock_ticks_per_second() as f64,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sleeper() -> Recipe {
        let (program, arguments) = ("/bin/sleep".into(), vec!["60".into()]);
        Recipe { name: "sleeper".into(), group: Group::Kubernetes, program, arguments, metrics_address: None }
    }

    #[tokio::test]
    async fn a_recycled_id_is_never_signalled() {
        let dir = tempfile::tempdir().unwrap();
        let process = sleeper().ensure(dir.path()).await.unwrap();
        Process { birth: "an earlier boot/1".into(), ..process.clone() }.kill().await.unwrap();
        assert!(process.is_running());
        process.kill().await.unwrap();
        assert!(!process.is_running());
    }

    #[tokio::test]
    async fn ensure_replaces_only_a_process_that_differs() {
        let dir = tempfile::tempdir().unwrap();
        let first = sleeper().ensure(dir.path()).await.unwrap();
        eventually(10, || async { first.is_current().then_some(()).context("not yet loaded") }).await.unwrap();
        assert_eq!(sleeper().ensure(dir.path()).await.unwrap().pid, first.pid);
        let second = Recipe { arguments: vec!["61".into()], ..sleeper() }.ensure(dir.path()).await.unwrap();
        assert!(second.is_running() && !first.is_running());
        second.remove().await.unwrap();
        assert!(Process::load_all(dir.path()).unwrap().is_empty());
    }
}
