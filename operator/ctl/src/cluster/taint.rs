//! `taint`, `cordon` and `uncordon`. The hub checks a taint's syntax, and dates a `NoExecute` one.

use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use k8s_openapi::api::core::v1::Taint;
use pennant_crds::keys;
use serde_json::json;

use super::{dry_run_note, edit};
use crate::access::Access;
use crate::output::say;

const EFFECTS: [&str; 2] = ["NoSchedule", "NoExecute"];

#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The cluster's name; then KEY[=VALUE]:EFFECT to add a taint, and KEY[:EFFECT]- to remove one
    #[arg(required = true, value_name = "NAME TAINT")]
    words: Vec<String>,
    /// Change the value of a taint that is already there
    #[arg(long)]
    overwrite: bool,
    /// Have the hub check the change, and make none
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Debug, clap::Args)]
pub struct Cordon {
    /// The name of the Cluster
    name: String,
    /// Have the hub check the change, and make none
    #[arg(long)]
    dry_run: bool,
}

#[derive(Debug, PartialEq)]
enum Change {
    Add(Taint),
    /// Without an effect, every taint with the key.
    Remove {
        key: String,
        effect: Option<String>,
    },
}

pub async fn run(Options { words, overwrite, dry_run }: Options, access: &Access) -> anyhow::Result<ExitCode> {
    let (name, changes) = parse(&words)?;
    let verb = if changes.iter().any(|change| matches!(change, Change::Add(_))) { "tainted" } else { "untainted" };
    write(access, name, &changes, overwrite, dry_run, verb).await
}

pub async fn cordon(Cordon { name, dry_run }: Cordon, access: &Access) -> anyhow::Result<ExitCode> {
    let change = Change::parse(&format!("{}:NoSchedule", keys::TAINT_CORDONED))?;
    write(access, &name, &[change], true, dry_run, "cordoned").await
}

pub async fn uncordon(Cordon { name, dry_run }: Cordon, access: &Access) -> anyhow::Result<ExitCode> {
    let change = Change::parse(&format!("{}:NoSchedule-", keys::TAINT_CORDONED))?;
    write(access, &name, &[change], true, dry_run, "uncordoned").await
}

async fn write(
    access: &Access,
    name: &str,
    changes: &[Change],
    overwrite: bool,
    dry_run: bool,
    verb: &str,
) -> anyhow::Result<ExitCode> {
    let written = edit(&access.hub().await?, name, dry_run, |cluster| {
        let taints = apply(cluster.spec.taints.clone(), changes, overwrite)?;
        let differs = taints != cluster.spec.taints;
        Ok(differs.then(|| json!({"spec": {"taints": Some(taints).filter(|taints| !taints.is_empty())}})))
    })
    .await?;
    let already = if written.is_some() { "" } else { "already " };
    say(format_args!("cluster/{name} {already}{verb}{}", dry_run_note(dry_run)));
    Ok(ExitCode::SUCCESS)
}

/// Also takes the name as karmadactl does: `clusters NAME`, or `cluster/NAME`.
fn parse(words: &[String]) -> anyhow::Result<(&str, Vec<Change>)> {
    let is_kind = |word: &str| matches!(word, "cluster" | "clusters");
    let is_change = |word: &str| word.contains([':', '=']) || word.ends_with('-');
    let (name, changes) = match words {
        [kind, name, changes @ ..] if is_kind(kind) && !is_change(name) => (name.as_str(), changes),
        [name, changes @ ..] => match name.split_once('/') {
            Some((kind, name)) if is_kind(kind) => (name, changes),
            _ => (name.as_str(), changes),
        },
        [] => bail!("name a cluster"),
    };
    ensure!(!changes.is_empty(), "after the cluster's name, give a taint such as gpu=true:NoSchedule");
    Ok((name, changes.iter().map(|word| Change::parse(word)).collect::<Result<_, _>>()?))
}

impl Change {
    fn parse(word: &str) -> anyhow::Result<Self> {
        let (text, removes) = word.strip_suffix('-').map_or((word, false), |text| (text, true));
        let (pair, effect) = text.split_once(':').map_or((text, None), |(pair, effect)| (pair, Some(effect)));
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        let form = || format!("{word:?}: write KEY[=VALUE]:EFFECT, where the effect is {}", EFFECTS.join(" or "));
        ensure!(!key.is_empty() && effect.is_none_or(|effect| EFFECTS.contains(&effect)), form());
        let (key, effect) = (key.to_owned(), effect.map(str::to_owned));
        if removes {
            return Ok(Self::Remove { key, effect });
        }
        let value = Some(value.to_owned()).filter(|value| !value.is_empty());
        Ok(Self::Add(Taint { key, value, effect: effect.with_context(form)?, time_added: None }))
    }
}

/// A taint that is already as asked keeps its time, and removing one that is not there is no error.
fn apply(mut taints: Vec<Taint>, changes: &[Change], overwrite: bool) -> anyhow::Result<Vec<Taint>> {
    for change in changes {
        match change {
            Change::Remove { key, effect } => {
                taints.retain(|it| it.key != *key || effect.as_ref().is_some_and(|effect| it.effect != *effect));
            }
            Change::Add(new) => match taints.iter_mut().find(|it| it.key == new.key && it.effect == new.effect) {
                None => taints.push(new.clone()),
                Some(old) if old.value.as_deref().unwrap_or_default() == new.value.as_deref().unwrap_or_default() => {}
                Some(old) if overwrite => *old = new.clone(),
                Some(old) => bail!("the taint {}:{} has another value; add --overwrite", old.key, old.effect),
            },
        }
    }
    Ok(taints)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn taints(command: &str, overwrite: bool) -> anyhow::Result<String> {
        let words = Vec::from_iter(command.split(' ').map(str::to_owned));
        let (name, changes) = parse(&words)?;
        let before = ["a=1:NoSchedule", "a:NoExecute"].map(|word| Change::parse(word).unwrap());
        let after = apply(apply(Vec::new(), &before, false)?, &changes, overwrite)?;
        let show = |it: &Taint| format!(" {}={}:{}", it.key, it.value.as_deref().unwrap_or_default(), &it.effect[2..3]);
        Ok(name.to_owned() + &after.iter().map(show).collect::<String>())
    }

    #[test]
    fn taints_are_added_replaced_and_removed() {
        for (command, overwrite, want) in [
            ("m x.test/b=2:NoExecute", false, "m a=1:S a=:E x.test/b=2:E"),
            ("clusters m a=1:NoSchedule", false, "m a=1:S a=:E"),
            ("cluster/m a=2:NoSchedule", true, "m a=2:S a=:E"),
            ("m a=1:NoSchedule- absent-", false, "m a=:E"),
            ("cluster a-", false, "cluster"),
        ] {
            assert_eq!(taints(command, overwrite).unwrap(), want, "{command}");
        }
    }

    #[test]
    fn a_bad_taint_names_the_fix() {
        for (command, want) in [
            ("m a=2:NoSchedule", "--overwrite"),
            ("m a=2", "KEY[=VALUE]:EFFECT"),
            ("m a:PreferNoSchedule", "NoSchedule or NoExecute"),
            ("m :NoExecute-", "KEY[=VALUE]:EFFECT"),
            ("clusters m", "give a taint"),
        ] {
            let error = taints(command, false).unwrap_err().to_string();
            assert!(error.contains(want), "{command}: {error}");
        }
    }
}
