//! The expiring ServiceAccount tokens with which the hub reaches Push members.

use anyhow::Context;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::ByteString;
use k8s_openapi::api::authentication::v1::{TokenRequest, TokenRequestSpec};
use k8s_openapi::api::core::v1::ServiceAccount;
use kube::Api;
use kube::api::PostParams;
use pennant_crds::keys;
use serde_json::{Value, json};

use crate::object::ObjectKey;
use crate::server::Server;

const LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);
const RENEW_EVERY: SignedDuration = SignedDuration::from_hours(24);

/// What a token says of itself. Nothing is verified, so this only tells when to renew it.
#[derive(Debug, PartialEq)]
pub struct Claims {
    pub account: ObjectKey,
    pub issued: Timestamp,
    pub expires: Timestamp,
}

impl Claims {
    /// `None` unless it is a ServiceAccount's token that expires.
    pub fn read(token: &str) -> Option<Self> {
        let claims: Value =
            serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok()?;
        let time = |claim: &str| Timestamp::from_second(claims[claim].as_i64()?).ok();
        let (namespace, name) = claims["sub"].as_str()?.strip_prefix("system:serviceaccount:")?.split_once(':')?;
        Some(Self { account: ObjectKey::new(namespace, name), issued: time("iat")?, expires: time("exp")? })
    }

    /// A member may grant less than was asked for. Two thirds of that are left to mend a renewal that fails.
    fn renew_every(&self) -> SignedDuration {
        (self.expires.duration_since(self.issued) / 3).clamp(SignedDuration::from_mins(1), RENEW_EVERY)
    }
}

/// A new token.
pub struct Grant {
    token: String,
    renew_after: Timestamp,
    pub expires: Timestamp,
}

impl Grant {
    pub async fn request(member: &Server, account: &ObjectKey) -> anyhow::Result<Self> {
        let accounts = Api::<ServiceAccount>::namespaced(member.client(), &account.namespace);
        let spec = TokenRequestSpec { expiration_seconds: Some(LIFETIME.as_secs()), ..TokenRequestSpec::default() };
        let request = TokenRequest { spec, ..TokenRequest::default() };
        let reply = member.call(accounts.create_token_request(&account.name, &PostParams::default(), &request)).await?;
        let token = reply.status.map(|status| status.token).unwrap_or_default();
        let claims = Claims::read(&token).context("the member's reply is no ServiceAccount token")?;
        // By this clock and not the member's, which may be far behind.
        let renew_after = Timestamp::now().checked_add(claims.renew_every())?;
        Ok(Self { token, renew_after, expires: claims.expires })
    }

    /// The fields of the member's Secret on the hub that hold it.
    pub fn into_fields(self) -> Value {
        let annotations = json!({keys::RENEW_AFTER: format!("{:.0}", self.renew_after)});
        json!({"metadata": {"annotations": annotations}, "data": {"token": ByteString(self.token.into())}})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claims(payload: Value) -> Option<Claims> {
        Claims::read(&format!("header.{}.signature", BASE64_URL_SAFE_NO_PAD.encode(payload.to_string())))
    }

    #[test]
    fn a_token_is_renewed_daily_or_after_a_third_of_its_life() {
        for (hours, renewed_after) in [(720, 24), (48, 16), (3, 1)] {
            let claims =
                claims(json!({"sub": "system:serviceaccount:a:b", "iat": 9, "exp": 9 + hours * 3600})).unwrap();
            assert_eq!((claims.renew_every().as_hours(), claims.account), (renewed_after, ObjectKey::new("a", "b")));
        }
    }

    #[test]
    fn other_tokens_have_no_claims() {
        assert_eq!(Claims::read("opaque"), None);
        assert_eq!(claims(json!({"sub": "system:serviceaccount:a:b"})), None, "Karmada's never expires");
        assert_eq!(claims(json!({"sub": "someone", "iat": 1, "exp": 2})), None);
        assert_eq!(claims(json!({"sub": "system:serviceaccount:a:b", "iat": 1, "exp": i64::MAX})), None);
    }
}
