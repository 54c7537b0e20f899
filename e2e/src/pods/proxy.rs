//! Logs, exec and port-forward through the member proxy. The member is also the host, so the scheduler's pod is there.

use std::{path::Path, process::Stdio, time::Duration};

use anyhow::{Context, Result, ensure};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, Command},
    time::timeout,
};

use super::site::{NAMESPACE, PATIENCE, Site};
use crate::{fleet::run, server::Server, wait::eventually};

const POD: &str = "deployment/main-scheduler";
const DEADLINE: Duration = Duration::from_secs(PATIENCE);

pub async fn reaches(site: &Site, member: &str) -> Result<()> {
    let path = format!("/apis/proxy.pennant.dev/v1alpha1/clusters/{member}/proxy/api/v1/nodes");
    eventually(PATIENCE, || async { site.hub("main").await?.get(&path).await }).await.map(drop)
}

pub async fn check(site: &Site, member: &str) -> Result<()> {
    reaches(site, member).await?;
    let kubeconfig = site.hub_kubeconfig("main").await?;
    // kubectl tries a WebSocket first, and older ones speak only SPDY.
    for websockets in [true, false] {
        let through = Through { kubeconfig: kubeconfig.path(), member, websockets };
        let outcome = async {
            through.logs().await.context("logs")?;
            through.exec().await.context("exec")?;
            through.port_forward().await.context("port-forward")
        };
        timeout(DEADLINE, outcome).await?.with_context(|| format!("with websockets={websockets}"))?;
    }
    Ok(())
}

struct Through<'a> {
    kubeconfig: &'a Path,
    member: &'a str,
    websockets: bool,
}

impl Through<'_> {
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("pennantctl");
        for switch in ["KUBECTL_REMOTE_COMMAND_WEBSOCKETS", "KUBECTL_PORT_FORWARD_WEBSOCKETS"] {
            command.env(switch, self.websockets.to_string());
        }
        command.arg("--kubeconfig").arg(self.kubeconfig).args(["-n", NAMESPACE, arguments[0], "-C", self.member]);
        command.args(&arguments[1..]).stdout(Stdio::piped()).kill_on_drop(true);
        command
    }

    /// A log that is followed never ends, so a line arrives only if nothing on the way waits for the end.
    async fn logs(&self) -> Result<()> {
        let line = first_line(&mut self.command(&["logs", "--follow", POD]).spawn()?).await?;
        ensure!(line.contains("\"started\""), "the log begins with {line:?}");
        Ok(())
    }

    async fn exec(&self) -> Result<()> {
        let version = run(&mut self.command(&["exec", POD, "--", "pennant", "--version"])).await?;
        ensure!(version.starts_with("pennant "), "it printed {version:?}");

        // The program reads its input to the end, and then says on which line it is broken.
        let mut command =
            self.command(&["exec", "-i", POD, "--", "pennant", "install-crd", "--kubeconfig=/proc/self/fd/0"]);
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let input = format!("{}clusters: 7\n", "# filler\n".repeat(100_000));
        child.stdin.take().context("no pipe")?.write_all(input.as_bytes()).await?;
        let ended = child.wait_with_output().await?;
        let said = String::from_utf8_lossy(&ended.stderr);
        ensure!(ended.status.code() == Some(1) && said.contains("line 100001"), "{}: {said}", ended.status);
        Ok(())
    }

    async fn port_forward(&self) -> Result<()> {
        let mut child = self.command(&["port-forward", "--address=127.0.0.1", POD, ":8080"]).spawn()?;
        let line = first_line(&mut child).await?;
        let address = line.split(' ').nth(2).with_context(|| format!("it printed {line:?}"))?;
        let metrics = Server::plain(address)?.text("/metrics").await?;
        ensure!(metrics.contains("component=\"scheduler\""), "something else answered: {metrics}");
        Ok(())
    }
}

/// Leaves the pipe open, since kubectl ends when it closes.
async fn first_line(child: &mut Child) -> Result<String> {
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().context("no pipe")?).read_line(&mut line).await?;
    Ok(line)
}
