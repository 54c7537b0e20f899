//! Kubernetes' bootstrap tokens, which the hub's API server authenticates by itself. Pure.

use std::collections::BTreeMap;

use anyhow::Context;
use jiff::Timestamp;
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::api::ObjectMeta;
use pennant_crds::keys;

use crate::identity::Registration;
use crate::limits::Limits;

pub const NAMESPACE: &str = "kube-system";
pub const SECRET_TYPE: &str = "bootstrap.kubernetes.io/token";
/// Followed by a token's id, the hub user of its holder.
pub const USER_PREFIX: &str = "system:bootstrap:";
pub const GROUP: &str = "system:bootstrappers:karmada:default-cluster-token";
const SECRET_PREFIX: &str = "bootstrap-token-";
const ALPHABET: &[u8] = b"abcdefghijklmnopqrstuvwxyz0123456789";

/// It has no `Debug` or `Display`, so that it reaches no log.
pub struct Token {
    pub id: String,
    secret: String,
}

impl Token {
    pub fn generate() -> Self {
        let word = |length| (0..length).map(|_| char::from(ALPHABET[rand::random_range(..ALPHABET.len())])).collect();
        Self { id: word(6), secret: word(16) }
    }

    /// Takes a file as an editor saves it. The error does not quote it.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let parts = text.trim_start_matches('\u{feff}').trim().split_once('.');
        let (id, secret) = parts.filter(|(id, secret)| is_id(id) && is_word(secret, 16)).context(
            "a token is 6 lower-case letters or digits, a dot and 16 more; make one with `pennantctl token create`",
        )?;
        Ok(Self { id: id.to_owned(), secret: secret.to_owned() })
    }

    pub fn expose(&self) -> String {
        format!("{}.{}", self.id, self.secret)
    }

    pub fn secret(&self, terms: &Terms) -> Secret {
        let entries = [
            ("token-id", Some(self.id.clone())),
            ("token-secret", Some(self.secret.clone())),
            ("usage-bootstrap-authentication", Some("true".to_owned())),
            ("auth-extra-groups", Some(GROUP.to_owned())),
            ("expiration", terms.expires.map(|time| format!("{time:.0}"))),
            ("description", terms.description.clone()),
        ];
        let data = entries.into_iter().filter_map(|(key, text)| Some((key.into(), ByteString(text?.into_bytes()))));
        let (name, annotations) = (Some(secret_name(&self.id)), Some(terms.annotations.clone()));
        Secret {
            metadata: ObjectMeta { name, annotations, ..ObjectMeta::default() },
            type_: Some(SECRET_TYPE.to_owned()),
            data: Some(data.collect()),
            ..Secret::default()
        }
    }
}

fn is_word(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| ALPHABET.contains(&byte))
}

pub fn is_id(text: &str) -> bool {
    is_word(text, 6)
}

pub fn secret_name(id: &str) -> String {
    format!("{SECRET_PREFIX}{id}")
}

/// What a token is good for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terms {
    pub expires: Option<Timestamp>,
    pub description: Option<String>,
    pub annotations: BTreeMap<String, String>,
}

impl Terms {
    /// A token's id and terms. `None` for a Secret that is no token for joining a hub.
    pub fn read(secret: &Secret) -> Option<(String, Self)> {
        let entry = |key: &str| String::from_utf8(secret.data.as_ref()?.get(key)?.0.clone()).ok();
        let is_ours = secret.type_.as_deref() == Some(SECRET_TYPE)
            && entry("auth-extra-groups")?.split(',').any(|group| group == GROUP);
        let terms = Self {
            // As for the API server, a time that cannot be read has passed.
            expires: entry("expiration").map(|time| time.parse().unwrap_or(Timestamp::UNIX_EPOCH)),
            description: entry("description"),
            annotations: secret.metadata.annotations.clone().unwrap_or_default(),
        };
        is_ours.then_some((secret.metadata.name.as_ref()?.strip_prefix(SECRET_PREFIX)?.to_owned(), terms))
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expires.is_some_and(|time| time <= now)
    }

    pub fn limits(&self) -> Limits<'_> {
        Limits(&self.annotations)
    }

    /// Lets the holder take this Cluster over. Doing so changes its registration, so it works once.
    pub fn allow_replacing(&mut self, cluster: &ObjectMeta) {
        self.annotations.insert(keys::REPLACES.into(), tenure(cluster));
        self.annotations.insert(keys::ALLOWED_NAMES.into(), cluster.name.clone().unwrap_or_default());
    }

    pub fn may_replace(&self, cluster: &ObjectMeta) -> bool {
        self.annotations.get(keys::REPLACES) == Some(&tenure(cluster))
    }
}

fn tenure(cluster: &ObjectMeta) -> String {
    let registration = Registration::of(cluster).map(|registration| registration.id).unwrap_or_default();
    format!("{}/{registration}", cluster.uid.as_deref().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_reads_back_from_a_file_and_its_terms_from_its_secret() {
        let token = Token::generate();
        assert_eq!(Token::parse(&format!("\u{feff}{}\r\n", token.expose())).unwrap().expose(), token.expose());
        let terms = Terms { expires: "2030-01-01T00:00:00Z".parse().ok(), ..Terms::default() };
        assert_eq!(Terms::read(&token.secret(&terms)), Some((token.id.clone(), terms)));
    }

    #[test]
    fn a_broken_token_is_not_quoted() {
        let error = Token::parse("abcdef.hunter2").err().unwrap().to_string();
        assert!(error.contains("16 more") && !error.contains("hunter2"), "{error}");
    }
}
