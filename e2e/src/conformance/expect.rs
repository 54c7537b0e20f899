//! The `expect` and `hold` steps: one look at the fleet.

use anyhow::{Result, bail, ensure};
use serde_json::{Map, Value, json};

use super::{
    MEMBERS, Run,
    case::{ByReference, Fields, State, Want},
    document::{Field, check},
    items,
    run::pairs,
};
use crate::fleet::HUB;

const ABOUT_WORKS: [&str; 2] = ["works", "suspended"];
const ABOUT_COPIES: [&str; 5] = ["copies", "split", "count", "shares", "total"];

impl Run {
    pub(super) async fn expect_all(&self, places: &[&str], wants: &ByReference<Want>) -> Result<()> {
        for (place, (reference, want)) in pairs(places, wants) {
            match want {
                Want::State(state) => self.expect_state(place, reference, *state).await?,
                Want::Fields(body) if body.is_empty() => self.expect_state(place, reference, State::Present).await?,
                Want::Fields(body) => self.expect(place, reference, body.clone()).await?,
                Want::Copies(members) => {
                    self.expect(place, reference, [("copies".into(), json!(members))].into()).await?
                }
            }
        }
        Ok(())
    }

    async fn expect_state(&self, server: &str, reference: &str, wanted: State) -> Result<()> {
        let seen = if self.read(server, reference).await?.is_some() { State::Present } else { State::Absent };
        ensure!(seen == wanted, "{reference} in {server}: wanted {}, seen {}", json!(wanted), json!(seen));
        Ok(())
    }

    async fn expect(&self, server: &str, reference: &str, mut body: Fields) -> Result<()> {
        if let Some(split) = body.get_mut("split") {
            *split = json!({"$is": split});
        }
        let mut take = |keys: &[&str]| -> Vec<Field> {
            keys.iter().filter_map(|key| Some((vec![key.to_string()], body.shift_remove(*key)?))).collect()
        };
        let (works, copies) = (take(&ABOUT_WORKS), take(&ABOUT_COPIES));
        if !works.is_empty() {
            check(reference, &works, &self.works(reference).await?, &Value::Null)?;
        }
        if !copies.is_empty() {
            check(reference, &copies, &self.copies(reference).await?, &Value::Null)?;
        }
        if body.is_empty() {
            return Ok(());
        }
        let label = format!("{reference} in {server}");
        let Some(seen) = self.read(server, reference).await? else { bail!("{label}: seen no such object") };
        let key = (server.to_owned(), self.path(server, reference).await?);
        let before = self.memory.lock().remembered.get(&key).cloned().unwrap_or_default();
        check(&label, &self.fields(&body).await?, &seen, &before)
    }

    /// Which members hold a copy, and how its replicas are divided.
    async fn copies(&self, reference: &str) -> Result<Value> {
        let mut split = Map::new();
        for member in MEMBERS {
            if let Some(copy) = self.read(member, reference).await? {
                split.insert(member.into(), copy["spec"]["replicas"].clone());
            }
        }
        let mut shares: Vec<_> = split.values().map(|replicas| replicas.as_u64().unwrap_or(0)).collect();
        shares.sort_unstable();
        let (copies, total) = (Vec::from_iter(split.keys()), shares.iter().sum::<u64>());
        Ok(json!({"copies": copies, "split": split, "count": copies.len(), "shares": shares, "total": total}))
    }

    /// Which members have a Work for it, and which a suspended one.
    async fn works(&self, reference: &str) -> Result<Value> {
        let target = self.target(HUB, reference).await?;
        let wanted = json!([target.kind, target.namespace, target.name]);
        let is_target = |it: &Value| json!([it["kind"], it["metadata"]["namespace"], it["metadata"]["name"]]) == wanted;
        let (mut works, mut suspended) = (Vec::new(), Vec::new());
        for member in MEMBERS {
            let list = self.read(HUB, &format!("Work@karmada-es-{member}")).await?.unwrap_or_default();
            let mut specs = items(&list["items"]).iter().map(|work| &work["spec"]);
            if let Some(spec) = specs.rfind(|spec| items(&spec["workload"]["manifests"]).iter().any(is_target)) {
                works.push(member);
                suspended.extend((spec["suspendDispatching"] == true).then_some(member));
            }
        }
        Ok(json!({"works": works, "suspended": suspended}))
    }
}
