//! Which certificate requests are approved. Pure. An error is the reason for a denial, which the requester reads.

use jiff::Timestamp;
use k8s_openapi::api::certificates::v1::CertificateSigningRequest;
use kube::ResourceExt;
use pennant_crds::cluster::{Cluster, SyncMode};
use pennant_crds::keys;
use pennant_enrollment::identity::{GROUP_PREFIX, Registration, Request, USAGES};
use pennant_enrollment::token::{self, Terms};
use pennant_runtime::description::Description;
use serde_json::{Value, json};

/// Whether a token's holder or a registered agent made it, and nobody has answered. Others are an administrator's job.
pub fn awaits_us(request: &CertificateSigningRequest) -> bool {
    let is_ours = |group: &String| group == token::GROUP || group.starts_with(GROUP_PREFIX);
    let mut conditions = request.status.iter().flat_map(|status| status.conditions.iter().flatten());
    conditions.next().is_none() && request.spec.groups.iter().flatten().any(is_ours)
}

pub enum Ask {
    Register(Application),
    /// The requester holds a certificate of this registration.
    Renew(Registration),
}

pub struct Application {
    pub token_id: String,
    pub registration: Registration,
    member_id: String,
    description: Description,
}

/// What must be written before a registration is approved.
#[derive(Debug, PartialEq)]
pub enum Admission {
    Create(Box<Cluster>),
    /// A merge patch that moves the Cluster to the new registration.
    Replace(Value),
    /// An earlier request with the same key has got the name.
    Resume,
}

/// Checks all that the request alone can show.
pub fn read(csr: &CertificateSigningRequest) -> Result<Ask, String> {
    let mut usages = csr.spec.usages.clone().unwrap_or_default();
    usages.sort();
    if usages != USAGES {
        return Err(format!("spec.usages must be exactly {USAGES:?}"));
    }
    let request = Request::parse(&csr.spec.request.0)?;
    let user = csr.spec.username.as_deref().unwrap_or_default();
    let token_id = user.strip_prefix(token::USER_PREFIX).filter(|id| token::is_id(id));
    let registration = match token_id {
        Some(_) => Registration::begun_with(&request.cluster, &request.key),
        None => {
            let own_group = format!("{GROUP_PREFIX}{}:", request.cluster);
            let id = csr.spec.groups.iter().flatten().find_map(|group| group.strip_prefix(&own_group));
            let held = id.map(|id| Registration { cluster: request.cluster.clone(), id: id.to_owned() });
            held.filter(|held| held.user() == user).ok_or("an agent may renew only its own certificate")?
        }
    };
    if !request.is_exactly_for(&registration) {
        return Err("the request must have exactly an agent's subject and groups, and no extensions".into());
    }
    let Some(token_id) = token_id else { return Ok(Ask::Renew(registration)) };

    let annotation = |key: &str| csr.annotations().get(key).map_or("", String::as_str);
    let member_id = annotation(keys::MEMBER_ID);
    if !(1..=64).contains(&member_id.len()) {
        return Err(format!("{} must hold the UID of the member's kube-system namespace", keys::MEMBER_ID));
    }
    let description: Description = serde_json::from_str(annotation(keys::DECLARED))
        .map_err(|_| format!("{} must hold the member's description", keys::DECLARED))?;
    description.check()?;
    Ok(Ask::Register(Application { token_id: token_id.into(), registration, member_id: member_id.into(), description }))
}

impl Application {
    /// `terms` are the token's, if it still exists, and `clusters` are all that the hub has.
    pub fn admit(&self, terms: Option<&Terms>, clusters: &[Cluster], now: Timestamp) -> Result<Admission, String> {
        let Self { token_id, registration: Registration { cluster: name, id }, member_id, description } = self;
        let terms = terms.filter(|terms| !terms.has_expired(now));
        let terms = terms.ok_or_else(|| format!("the token {token_id} has expired or was deleted; make another"))?;
        terms.limits().check(name, description)?;

        let is_this_member = |cluster: &Cluster| cluster.spec.id.as_ref() == Some(member_id);
        if let Some(twin) = clusters.iter().find(|it| is_this_member(it) && it.name_any() != *name) {
            return Err(format!("this cluster is already a member, as {}; remove that one first", twin.name_any()));
        }
        let Some(holder) = clusters.iter().find(|cluster| cluster.name_any() == *name) else {
            // Such a token relies on the limits of the Cluster that it is for.
            if terms.annotations.contains_key(keys::REPLACES) {
                return Err(format!("the token {token_id} is for a Cluster that has gone; make another"));
            }
            let mut cluster = description.new_cluster(name, member_id);
            cluster.spec.sync_mode = SyncMode::Pull;
            cluster.labels_mut().insert(keys::REGISTRATION.into(), id.clone());
            cluster.annotations_mut().extend(terms.limits().lasting());
            return Ok(Admission::Create(cluster.into()));
        };
        if holder.metadata.deletion_timestamp.is_some() {
            return Err(format!("the name {name} is taken by a Cluster that is being removed; wait until it has gone"));
        }
        if holder.spec.sync_mode != SyncMode::Pull || !(is_this_member(holder) || holder.spec.id.is_none()) {
            return Err(format!("the name {name} is taken by another member; choose another"));
        }
        if Registration::of(&holder.metadata).as_ref() == Some(&self.registration) {
            return Ok(Admission::Resume);
        }
        if !terms.may_replace(&holder.metadata) {
            return Err(format!(
                "the name {name} is taken; choose another or, if this is that member and it has lost its certificate, \
                 use a token from `pennantctl token create --replace {name}`"
            ));
        }
        let metadata = json!({
            "resourceVersion": holder.metadata.resource_version,
            "labels": {keys::REGISTRATION: id},
            "annotations": Value::from_iter(terms.limits().lasting()),
        });
        Ok(Admission::Replace(json!({"metadata": metadata, "spec": {"id": member_id}})))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cluster(name: &str, mode: &str, id: &str, registration: &str) -> Cluster {
        let metadata = json!({"name": name, "uid": "u", "labels": {keys::REGISTRATION: registration}});
        serde_json::from_value(json!({"metadata": metadata, "spec": {"syncMode": mode, "id": id}})).unwrap()
    }

    #[test]
    fn a_name_goes_to_one_key_and_a_member_has_one_name() {
        let application = Application {
            token_id: "abcdef".into(),
            registration: Registration { cluster: "edge".into(), id: "new".into() },
            member_id: "me".into(),
            description: Description::default(),
        };
        let (plain, mut replacing) = (Terms::default(), Terms::default());
        replacing.allow_replacing(&cluster("edge", "Pull", "me", "old").metadata);
        let expired = Terms { expires: Some(Timestamp::UNIX_EPOCH), ..Terms::default() };
        for (terms, existing, want) in [
            (Some(&plain), ["other", "Pull", "it", "old"], "Ok(Create"),
            (None, ["other", "Pull", "it", "old"], "was deleted"),
            (Some(&expired), ["other", "Pull", "it", "old"], "has expired"),
            (Some(&plain), ["other", "Push", "me", ""], "already a member, as other"),
            (Some(&plain), ["edge", "Pull", "me", "new"], "Ok(Resume"),
            (Some(&plain), ["edge", "Pull", "it", "new"], "taken by another member"),
            (Some(&plain), ["edge", "Pull", "me", "old"], "is taken;"),
            (Some(&plain), ["edge", "Pull", "", "old"], "is taken;"),
            (Some(&replacing), ["edge", "Pull", "me", "old"], "Ok(Replace"),
            (Some(&replacing), ["edge", "Pull", "", "old"], "Ok(Replace"),
            (Some(&replacing), ["other", "Pull", "it", "old"], "has gone"),
            (Some(&replacing), ["edge", "Pull", "me", "later"], "is taken;"),
            (Some(&replacing), ["edge", "Pull", "it", "old"], "taken by another member"),
            (Some(&replacing), ["edge", "Push", "me", "old"], "taken by another member"),
        ] {
            let [name, mode, id, registration] = existing;
            let outcome = application.admit(terms, &[cluster(name, mode, id, registration)], Timestamp::MAX);
            assert!(format!("{outcome:?}").contains(want), "{existing:?}: {outcome:?}");
        }
    }
}
