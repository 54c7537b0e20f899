//! Who the hub says is calling.

use std::collections::BTreeMap;

use axum::http::{HeaderMap, HeaderName, HeaderValue};
use k8s_openapi::api::authorization::v1::{ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec};
use kube::api::{Api, PostParams};
use pennant_runtime::server::{Error, Server};
use percent_encoding::percent_decode_str;

/// The beginnings of the headers that say who someone is.
const CLAIMS: [&str; 3] = ["authorization", "impersonate-", "x-remote-"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caller {
    pub user: String,
    pub groups: Vec<String>,
    pub extra: BTreeMap<String, Vec<String>>,
}

impl Caller {
    /// Reads the headers that an aggregator sets, whatever its own flags are, and removes every claim of identity.
    pub fn take(headers: &mut HeaderMap) -> Option<Self> {
        let text = |value: &HeaderValue| String::from_utf8(value.as_bytes().to_vec()).ok();
        let all = |name: &str| headers.get_all(name).iter().map(text).collect::<Option<Vec<_>>>();
        let [user] = all("x-remote-user")?.try_into().ok()?;
        let mut caller = Self { user, groups: all("x-remote-group")?, extra: BTreeMap::new() };
        for name in headers.keys().map(HeaderName::as_str) {
            if let Some(key) = name.strip_prefix("x-remote-extra-") {
                caller.extra.insert(percent_decode_str(key).decode_utf8().ok()?.into_owned(), all(name)?);
            }
        }
        let is_claim = |name: &&HeaderName| CLAIMS.iter().any(|start| name.as_str().starts_with(start));
        for name in headers.keys().filter(is_claim).cloned().collect::<Vec<_>>() {
            headers.remove(name);
        }
        (!caller.user.is_empty()).then_some(caller)
    }

    /// Whether `server` allows this caller every verb on every resource.
    pub async fn administers(&self, server: &Server) -> Result<bool, Error> {
        let any = || Some("*".to_owned());
        let everything = ResourceAttributes { verb: any(), group: any(), resource: any(), ..Default::default() };
        let spec = SubjectAccessReviewSpec {
            user: Some(self.user.clone()),
            groups: Some(self.groups.clone()),
            extra: Some(self.extra.clone()),
            resource_attributes: Some(everything),
            ..Default::default()
        };
        let review = SubjectAccessReview { spec, ..Default::default() };
        let answer = server.call(Api::all(server.client()).create(&PostParams::default(), &review)).await?;
        Ok(answer.status.is_some_and(|status| status.allowed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(lines: &str) -> HeaderMap {
        let pairs = lines.lines().filter_map(|line| line.trim().split_once(": "));
        pairs.map(|(name, value)| (name.parse().unwrap(), HeaderValue::from_bytes(value.as_bytes()).unwrap())).collect()
    }

    #[test]
    fn every_claim_of_identity_is_taken_out() {
        let mut given = headers(
            "X-Remote-User: zoë\nX-Remote-Group: a\nX-Remote-Group: b\nX-Remote-Extra-a.test%2fscope: read
             X-Remote-Uid: 1\nAuthorization: Bearer t\nImpersonate-User: root\nIMPERSONATE-GROUP: system:masters
             Impersonate-Uid: 0\nImpersonate-Extra-Scope: all\nAccept: */*",
        );
        let extra = [("a.test/scope".to_owned(), vec!["read".to_owned()])].into();
        let want = Caller { user: "zoë".into(), groups: vec!["a".into(), "b".into()], extra };
        assert_eq!(Caller::take(&mut given), Some(want));
        assert_eq!(given, headers("Accept: */*"));
    }

    #[test]
    fn there_is_exactly_one_user() {
        for lines in ["X-Remote-Group: a", "X-Remote-User: a\nX-Remote-User: b"] {
            assert_eq!(Caller::take(&mut headers(lines)), None, "{lines}");
        }
    }
}
