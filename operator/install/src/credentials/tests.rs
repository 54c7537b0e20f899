use super::*;

const START: Timestamp = Timestamp::constant(1_800_000_000, 500);

fn sources() -> Sources {
    Sources { keys: Some(Keys::parse(&Keys::generate(START).unwrap()).unwrap()), kubeconfig: None }
}

fn issue(spec: Value, sources: &Sources, existing: &BTreeMap<String, Entries>, seconds: i64) -> Credentials {
    credentials(&Install::example(spec), sources, existing, START + SignedDuration::from_secs(seconds)).unwrap()
}

/// The certificates that differ, as `secret/entry`.
fn replaced(before: &Credentials, after: &Credentials) -> Vec<String> {
    let all = after.secrets.iter().flat_map(|(secret, entries)| entries.iter().map(move |entry| (secret, entry)));
    all.filter(|(secret, (name, text))| name.ends_with(".crt") && before.secrets[*secret][*name] != **text)
        .map(|(secret, (name, _))| format!("{secret}/{name}"))
        .collect()
}

#[test]
fn certificates_are_kept_for_two_thirds_of_their_lifetime() {
    let (spec, sources) = (json!({"certificates": {"lifetime": "1h30m"}}), sources());
    let first = issue(spec.clone(), &sources, &BTreeMap::new(), 0);
    let kept = issue(spec.clone(), &sources, &first.secrets, 3599);
    assert_eq!((&kept.secrets, &kept.certificates), (&first.secrets, &first.certificates));

    let renewed = issue(spec, &sources, &first.secrets, 3600);
    let leaves = first.certificates.iter().filter(|certificate| certificate.renew_at.is_some());
    assert_eq!(replaced(&first, &renewed).len(), leaves.count());
    let rolls = |component| {
        let secret = Install::example(json!({})).credentials_secret(component);
        restart_digest(component, &first.secrets[&secret]) != restart_digest(component, &renewed.secrets[&secret])
    };
    assert_eq!(Component::ALL.map(rolls), [false, false, true, true, true, true]);
}

#[test]
fn a_change_of_names_replaces_only_what_carries_them() {
    let sources = sources();
    let first = issue(json!({}), &sources, &BTreeMap::new(), 0);
    let spec = json!({"apiServer": {"url": "https://[2001:DB8:0::1]:8443"}});
    let second = issue(spec.clone(), &sources, &first.secrets, 1);
    assert_eq!(replaced(&first, &second), ["main-apiserver-credentials/server.crt"]);
    assert_eq!(issue(spec, &sources, &second.secrets, 2).secrets, second.secrets);
}

#[test]
fn a_damaged_or_foreign_certificate_is_replaced() {
    let sources = sources();
    let first = issue(json!({}), &sources, &BTreeMap::new(), 0);
    let foreign = issue(json!({}), &self::sources(), &BTreeMap::new(), 0);
    let (agent, scheduler) = ("main-agent-credentials", &first.secrets["main-scheduler-credentials"]);
    let with_key =
        |key: &str| first.secrets[agent].clone().into_iter().chain([("client.key".into(), key.into())]).collect();
    for (case, entries) in [
        ("another authority", foreign.secrets[agent].clone()),
        ("another user", scheduler.clone()),
        ("another key", with_key(&scheduler["client.key"])),
        ("garbage", with_key("garbage")),
    ] {
        let mut existing = first.secrets.clone();
        existing.insert(agent.into(), entries.clone());
        let repaired = issue(json!({}), &sources, &existing, 1);
        assert_ne!(repaired.secrets[agent]["client.crt"], entries["client.crt"], "{case}");
        assert_eq!(replaced(&first, &repaired), ["main-agent-credentials/client.crt"], "{case}");
    }
}

#[test]
fn only_the_controller_manager_holds_the_key_of_an_authority() {
    let sources = sources();
    let keys = sources.keys.as_ref().unwrap();
    let secrets = issue(json!({}), &sources, &BTreeMap::new(), 0).secrets;
    let holders = |authority: &Authority| -> Vec<_> {
        secrets
            .iter()
            .filter(|(_, entries)| entries.values().any(|text| *text == authority.key))
            .map(|(name, _)| name)
            .collect()
    };
    assert_eq!(holders(&keys.hub), ["main-controller-manager-credentials"]);
    assert!(holders(&keys.etcd).is_empty() && holders(&keys.front_proxy).is_empty());
}

#[test]
fn an_unusable_authority_is_explained_without_quoting_it() {
    let keys = Keys::generate(START).unwrap();
    let leaf = &issue(json!({}), &sources(), &BTreeMap::new(), 0).secrets["main-agent-credentials"];
    for (certificate, key, want) in [
        ("garbage", keys["hub-ca.key"].as_str(), "has no certificate in tls.crt"),
        (&leaf["client.crt"], &leaf["client.key"], "has a certificate in tls.crt that may not sign"),
        (&keys["hub-ca.crt"], "garbage", "has no PKCS #8 key in tls.key"),
        (&keys["hub-ca.crt"], &keys["etcd-ca.key"], "has a tls.key that does not belong"),
    ] {
        let entries = Entries::from([("tls.crt".into(), certificate.into()), ("tls.key".into(), key.into())]);
        let error = Authority::parse(&entries, "tls").err().unwrap();
        assert!(error.starts_with(want) && !error.contains("garbage"), "{error}");
    }
}

#[test]
fn a_users_authority_is_one_current_certificate_with_a_key_of_its_own() {
    let keys = Keys::generate(START).unwrap();
    let chain = format!("{}{}", keys["hub-ca.crt"], keys["etcd-ca.crt"]);
    let entries = Entries::from([("tls.crt".into(), chain), ("tls.key".into(), keys["hub-ca.key"].clone())]);
    let other = Authority::parse(&keys, "etcd-ca").unwrap().public_key;
    let authority = Authority::of_user(&entries, &[("etcd", other)], START).unwrap();
    assert_eq!(authority.certificate, keys["hub-ca.crt"]);

    let expired = Authority::of_user(&entries, &[], authority.not_after).err().unwrap();
    assert!(expired.starts_with("has a tls.crt that expired"), "{expired}");
    let shared = Authority::of_user(&entries, &[("hub", authority.public_key)], START).err().unwrap();
    assert!(shared.starts_with("has the same key as the hub authority"), "{shared}");
}
