//! Flags that `apply`, `delete` and `promote` share, spelled as kubectl spells them.

use std::time::Duration;

use clap::{Arg, ArgAction, ValueEnum};
use serde_json::{Value, json};

use crate::cluster::duration;

const DEFAULT_PATIENCE: Duration = Duration::from_secs(300);

/// Lets every switch be written `--switch=true` or `--switch=false` too.
pub fn with_value(flag: Arg) -> Arg {
    if !matches!(flag.get_action(), ArgAction::SetTrue) {
        return flag;
    }
    let flag =
        if flag.get_default_values().is_empty() { flag.default_value("false").hide_default_value(true) } else { flag };
    let flag = flag.action(ArgAction::Set).num_args(0..=1).require_equals(true).default_missing_value("true");
    flag.value_name("BOOL").hide_possible_values(true)
}

/// A flag's value as it is typed.
pub fn spelled(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum DryRun {
    #[default]
    #[value(alias = "false")]
    None,
    #[value(alias = "true")]
    Client,
    Server,
}

impl DryRun {
    /// Ends a line of the result.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::None => "",
            Self::Client => " (dry run)",
            Self::Server => " (server dry run)",
        }
    }
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Rehearsal {
    /// Write nothing: only print, or have the hub check each request as well
    #[arg(long, value_name = "WHERE", default_value = "none")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "client")]
    pub dry_run: DryRun,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Validation {
    #[default]
    #[value(alias = "true")]
    Strict,
    Warn,
    #[value(alias = "false")]
    Ignore,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Cascade {
    #[value(alias = "true")]
    Background,
    Foreground,
    #[value(alias = "false")]
    Orphan,
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Deletion {
    /// When a deleted object's dependents go; with orphan they stay, and so do the members' copies
    #[arg(long, value_name = "WHEN", default_value = "background")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "background")]
    pub cascade: Cascade,
    /// Seconds that a deleted object gets to end; its own setting if negative
    #[arg(long, value_name = "SECONDS", default_value_t = -1, allow_negative_numbers = true)]
    pub grace_period: i64,
    /// How long to wait, such as 90s or 10m [default: 5m]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    timeout: Option<Duration>,
}

impl Default for Deletion {
    fn default() -> Self {
        Self { cascade: Cascade::Background, grace_period: -1, timeout: None }
    }
}

impl Deletion {
    pub fn patience(&self) -> Duration {
        self.timeout.filter(|timeout| !timeout.is_zero()).unwrap_or(DEFAULT_PATIENCE)
    }

    /// The body of a request to delete.
    pub fn options(&self) -> Value {
        let grace_period = Some(self.grace_period).filter(|seconds| *seconds >= 0);
        json!({"propagationPolicy": format!("{:?}", self.cascade), "gracePeriodSeconds": grace_period})
    }
}
