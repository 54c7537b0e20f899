//! Writing one object. Creation, server-side apply and leaving an object alone need no merge, and are done here.
//! Every three-way merge is kubectl's own.

use anyhow::{Context, anyhow, ensure};
use futures::future::join_all;
use serde_json::Value;

use super::endpoint::{Address, Endpoint, explain};
use super::flags::{Deletion, DryRun, Validation, spelled};
use super::plan::Item;
use super::policy::Generated;
use super::record;
use crate::access::Access;
use crate::kubectl;

const CLIENT_SIDE_MANAGER: &str = "kubectl-client-side-apply";
const SERVER_SIDE_MANAGER: &str = "kubectl";
pub const OWN_MANAGER: &str = "pennantctl";
const KUBECTLS_AT_ONCE: usize = 6;
/// A kubectl takes longer to start than to merge this many.
const SMALLEST_BATCH: usize = 8;

#[derive(Clone, Debug, clap::Args)]
pub struct Merging {
    /// Let the hub merge, and track who owns each field
    #[arg(long)]
    pub server_side: bool,
    /// With --server-side, take over fields that others own
    #[arg(long)]
    pub force_conflicts: bool,
    /// The name under which fields are owned [default: kubectl's]
    #[arg(long, value_name = "NAME")]
    pub field_manager: Option<String>,
    /// What to do about an unknown field
    #[arg(long, value_name = "HOW", default_value = "strict")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "strict")]
    pub validate: Validation,
    /// Let the input win over a value that was changed on the hub
    #[arg(long, default_value = "true")]
    pub overwrite: bool,
    /// Delete an object that cannot be changed in place and make it again, in the members too
    #[arg(long)]
    pub force: bool,
}

/// One line of the result.
#[derive(Clone, Debug)]
pub struct Done {
    pub address: Address,
    pub verb: &'static str,
    pub dry_run: DryRun,
    pub object: Value,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Merge {
    ClientSide,
    /// kubectl first hands what was applied on the client's side to the new owner.
    ServerSide,
}

#[derive(Debug, PartialEq)]
enum Method {
    Create(Value),
    Keep,
    Apply(Value),
    Kubectl(Merge),
}

impl Merging {
    fn manager(&self, merge: Merge) -> &str {
        let default = if merge == Merge::ClientSide { CLIENT_SIDE_MANAGER } else { SERVER_SIDE_MANAGER };
        self.field_manager.as_deref().unwrap_or(default)
    }

    fn takes_over(&self) -> bool {
        if self.server_side { self.force_conflicts } else { self.overwrite }
    }

    fn method(&self, object: &Value, stored: Option<&Value>) -> Method {
        let has_record = stored.and_then(record::of).is_some();
        // An object that is too large for a record, as many CRDs are, can only be applied on the server's side.
        match (Some(object).filter(|_| !self.server_side).and_then(record::attach), stored) {
            (None, _) if has_record => Method::Kubectl(Merge::ServerSide),
            (None, _) => Method::Apply(object.clone()),
            (Some(recorded), None) => Method::Create(record::for_creation(recorded)),
            // Only the server knows what was applied last, and so what has to go.
            (Some(recorded), Some(stored))
                if !has_record && record::is_applied_by(stored, self.manager(Merge::ServerSide)) =>
            {
                Method::Apply(recorded)
            }
            (Some(recorded), Some(stored))
                if record::is_current(&recorded, stored, self.manager(Merge::ClientSide)) =>
            {
                Method::Keep
            }
            _ => Method::Kubectl(Merge::ClientSide),
        }
    }

    fn done(&self, item: &Item, object: Value, dry_run: DryRun) -> Done {
        let is_same =
            |stored| record::of(stored) == record::of(&object) && record::content(stored) == record::content(&object);
        let verb = match &item.stored {
            _ if self.server_side => "serverside-applied",
            None => "created",
            Some(stored) if is_same(stored) => "unchanged",
            Some(_) => "configured",
        };
        Done { address: item.address.clone(), verb, dry_run, object }
    }

    /// The inner `Err` leaves the object to [`Kubectl::merge`].
    pub async fn write(&self, hub: &Endpoint, item: &Item) -> anyhow::Result<Result<Done, Merge>> {
        let Item { address, object, stored, .. } = item;
        let reply = match self.method(object, stored.as_ref()) {
            Method::Create(body) => match hub.create(address, &body, self.manager(Merge::ClientSide)).await {
                Err(error) if error.is_conflict() => return Ok(Err(Merge::ClientSide)),
                reply => reply,
            },
            Method::Keep => Ok(stored.clone().unwrap_or_default()),
            Method::Apply(body) => hub.apply(address, &body, self.manager(Merge::ServerSide), self.takes_over()).await,
            Method::Kubectl(_) if hub.dry_run == DryRun::Client => Ok(record::attach(object).unwrap_or(object.clone())),
            Method::Kubectl(merge) => return Ok(Err(merge)),
        };
        let reply = reply.map_err(|error| match error.is_conflict() && self.server_side {
            true => anyhow!("{error}\n--force-conflicts takes these fields over; or leave them out of the input"),
            false => explain(error),
        })?;
        Ok(Ok(self.done(item, reply, hub.dry_run)))
    }
}

pub async fn policy(hub: &Endpoint, Generated { address, policy, stored }: &Generated) -> anyhow::Result<Done> {
    let (verb, reply) = match stored {
        None => ("created", hub.create(address, policy, OWN_MANAGER).await),
        Some(stored) if stored == policy => ("unchanged", Ok(policy.clone())),
        Some(_) => ("configured", hub.replace(address, policy, OWN_MANAGER).await),
    };
    let object = reply.map_err(explain).with_context(|| format!("cannot write its policy, {address}"))?;
    Ok(Done { address: address.clone(), verb, dry_run: hub.dry_run, object })
}

/// Deletes a policy that was just created for an object that then was not: it would claim the next one of that name.
pub async fn take_back(hub: &Endpoint, policy: &Done) -> bool {
    let options = serde_json::json!({"preconditions": {"uid": policy.object["metadata"]["uid"]}});
    policy.verb == "created" && (hub.dry_run != DryRun::None || hub.delete(&policy.address, options).await.is_ok())
}

pub struct Kubectl<'a> {
    pub access: &'a Access,
    pub hub: &'a Endpoint,
    pub merging: &'a Merging,
    pub deletion: &'a Deletion,
}

impl Kubectl<'_> {
    /// One outcome for each item, in their order.
    pub async fn merge(&self, items: &[&Item], merge: Merge) -> Vec<anyhow::Result<Done>> {
        let batches = items.chunks(items.len().div_ceil(KUBECTLS_AT_ONCE).max(SMALLEST_BATCH));
        join_all(batches.map(|batch| self.narrow_down(batch, merge))).await.into_iter().flatten().collect()
    }

    /// kubectl prints no object if any fails, so a batch that fails is halved until each failure stands alone.
    async fn narrow_down(&self, items: &[&Item], merge: Merge) -> Vec<anyhow::Result<Done>> {
        let (mut pending, mut outcomes) = (vec![items], Vec::new());
        while let Some(batch) = pending.pop() {
            match (self.run(batch, merge).await, batch) {
                (Ok(replies), _) => {
                    let done = |(item, reply): (&&Item, Value)| Ok(self.merging.done(item, reply, self.hub.dry_run));
                    outcomes.extend(batch.iter().zip(replies).map(done));
                }
                (Err(error), [item]) => outcomes.push(Err(self.blame(item, error).await)),
                (Err(_), _) => pending.extend([&batch[batch.len() / 2..], &batch[..batch.len() / 2]]),
            }
        }
        outcomes
    }

    async fn run(&self, batch: &[&Item], merge: Merge) -> anyhow::Result<Vec<Value>> {
        let (Merging { validate, overwrite, force, .. }, deletion) = (self.merging, self.deletion);
        let mut command = kubectl::command(self.access)?;
        command.args(["apply", "--filename=-", "--output=json", "--show-managed-fields"]).args([
            format!("--dry-run={}", spelled(&self.hub.dry_run)),
            format!("--field-manager={}", self.merging.manager(merge)),
            format!("--validate={}", spelled(validate)),
        ]);
        match merge {
            Merge::ServerSide => {
                command.arg("--server-side").arg(format!("--force-conflicts={}", self.merging.takes_over()))
            }
            Merge::ClientSide => command.args([
                format!("--overwrite={overwrite}"),
                format!("--force={force}"),
                format!("--cascade={}", spelled(&deletion.cascade)),
                format!("--grace-period={}", deletion.grace_period),
                format!("--timeout={}ms", deletion.patience().as_millis()),
            ]),
        };
        let input: String = batch.iter().map(|item| format!("{}\n", item.object)).collect();
        let printed = kubectl::run(command, input.as_bytes()).await?;
        printed.warnings.iter().for_each(|warning| self.hub.warn(warning));
        let mut reply: Value = serde_json::from_slice(&printed.output).context("kubectl printed no JSON")?;
        let replies = match reply.get_mut("items") {
            Some(Value::Array(items)) => std::mem::take(items),
            _ => vec![reply],
        };
        ensure!(replies.len() == batch.len(), "kubectl printed {} objects for {}", replies.len(), batch.len());
        Ok(replies)
    }

    /// kubectl's words quote the patch, so for a Secret the hub is asked again, and its answer is redacted.
    async fn blame(&self, item: &Item, error: anyhow::Error) -> anyhow::Error {
        if error.is::<std::io::Error>() {
            return error;
        }
        if item.address.id.kind.is_core("Secret") {
            return match self.hub.with_dry_run(DryRun::Server).merge(&item.address, &item.object).await {
                Err(refusal) => explain(refusal),
                Ok(_) => {
                    anyhow!("kubectl cannot merge it with the hub's; its message is withheld, as it can quote a Secret")
                }
            };
        }
        let words = error.to_string();
        anyhow!("{}", words.rsplit("\"STDIN\": ").next().unwrap_or_default())
    }
}
