//! Follows `docs/install.md`, so that the page cannot drift from the product.

use std::{fs::File, path::Path, process::Stdio};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::Command;

use crate::repository;

/// The shell blocks under one heading.
fn commands(page: &str, heading: &str) -> Result<String> {
    let section = page.split("\n## ").find(|section| section.lines().next() == Some(heading));
    let blocks = section.with_context(|| format!("no section {heading:?}"))?.split("```sh\n").skip(1);
    Ok(blocks.filter_map(|block| block.split("```").next()).collect())
}

/// Runs the sections in one shell, whose home is `home`.
pub async fn follow(headings: &[&str], image: (&str, &str), home: &Path) -> Result<()> {
    let page = std::fs::read_to_string(repository("docs/install.md"))?;
    let script = headings.iter().map(|heading| commands(&page, heading)).collect::<Result<String>>()?;
    // A file, because what the script leaves in the background would hold a pipe open.
    let path = home.join("manual.log");
    let log = File::create(&path)?;
    let mut shell = Command::new("bash");
    shell.args(["-euo", "pipefail", "-c", &script]).current_dir(repository(""));
    shell.env("HOME", home).env("REPOSITORY", image.0).env("TAG", image.1);
    let mut shell = shell.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).process_group(0).spawn()?;
    let group = shell.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)).context("bash has no process id")?;
    let ended = tokio::time::timeout(std::time::Duration::from_secs(900), shell.wait()).await;
    kill_process_group(group, Signal::TERM).ok();
    let succeeded = matches!(ended, Ok(Ok(status)) if status.success());
    ensure!(succeeded, "following {headings:?} failed:\n{}", std::fs::read_to_string(path)?);
    Ok(())
}
