//! The `ctl` step: the CLI under test, run against the hub in a folder of its own.

use std::{
    fs::{self, File},
    time::Duration,
};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::process::Command;

use super::{
    Run,
    case::{Content, Step},
    document::check,
};
use crate::{fleet::HUB, tools};

const DEADLINE: Duration = Duration::from_secs(90);

impl Run {
    pub(super) async fn ctl(&self, arguments: &str, step: &Step) -> Result<()> {
        let (home, streams) = (tempfile::tempdir()?, tempfile::tempdir()?);
        for (name, content) in &step.files {
            let file = home.path().join(name);
            fs::create_dir_all(file.parent().unwrap_or(home.path()))?;
            fs::write(file, self.render(content).await?)?;
        }
        let (input, output) = (streams.path().join("input"), streams.path().join("output"));
        fs::write(&input, self.render(step.stdin.as_ref().unwrap_or(&Content::Text(String::new()))).await?)?;
        let printed = File::create(&output)?;

        let mut command = Command::new(&self.suite.ctl);
        command.args(shlex::split(arguments).context("a quote is not closed")?);
        command.arg(format!("--kubeconfig={}", self.fleet().kubeconfig(HUB).display()));
        // The installed kubectl, or on a machine without one that of PATH.
        command.envs(
            std::path::absolute(tools().join("bin/kubectl")).ok().filter(|it| it.exists()).map(|it| ("KUBECTL", it)),
        );
        command.current_dir(&home).env("HOME", home.path()).kill_on_drop(true);
        command.stdin(File::open(input)?).stdout(printed.try_clone()?).stderr(printed);
        let status = tokio::time::timeout(DEADLINE, command.status()).await?;
        let status =
            status.with_context(|| format!("cannot run {}; name the CLI with --ctl", self.suite.ctl.display()))?;

        let output = String::from_utf8_lossy(&fs::read(output)?).into_owned();
        let exit = status.code().with_context(|| format!("the CLI crashed ({status}) after printing {output:?}"))?;
        let mut wanted = vec![(vec!["exit".to_owned()], step.exit.clone().unwrap_or(json!(0)))];
        wanted.extend(step.output.iter().map(|pattern| (vec!["output".to_owned()], json!({"$re": pattern}))));
        check(&format!("printed {output:?};"), &wanted, &json!({"exit": exit, "output": output}), &Value::Null)
    }

    async fn render(&self, content: &Content) -> Result<String> {
        let objects = match content {
            Content::Text(text) => return Ok(text.clone()),
            Content::Objects(objects) => objects,
        };
        let mut documents = Vec::new();
        for (reference, body) in objects {
            documents.push(serde_saphyr::to_string(&self.build(HUB, reference, body).await?)?);
        }
        Ok(documents.join("---\n"))
    }
}
