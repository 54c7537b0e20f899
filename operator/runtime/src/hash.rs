//! Content hashes. They are stored on the hub, so the algorithm and the text form are a format.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The first 128 bits of the BLAKE3 hash of a value's JSON, with map keys in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Hash(u128);

impl Hash {
    pub fn of(value: &impl Serialize) -> Self {
        let hash = blake3::hash(&serde_json::to_vec(value).expect("API types serialize"));
        Self(u128::from_be_bytes(*hash.as_bytes().first_chunk().expect("BLAKE3 gives 32 bytes")))
    }

    /// Reads the text form.
    pub fn parse(text: &str) -> Option<Self> {
        u128::from_str_radix(text, 16).ok().map(Self)
    }

    pub fn bits(self) -> u128 {
        self.0
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl Serialize for Hash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Hash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).ok_or_else(|| serde::de::Error::custom("not a hash"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Fails if any dependency turns on serde_json's `preserve_order`, which would change every stored hash.
    #[test]
    fn key_order_does_not_count() {
        let hash = |text| Hash::of(&serde_json::from_str::<serde_json::Value>(text).unwrap());
        assert_eq!(hash(r#"{"a":1,"b":2}"#), hash(r#"{"b":2,"a":1}"#));
        assert_ne!(hash(r#"{"a":1,"b":2}"#), hash(r#"{"a":2,"b":1}"#));
    }

    #[test]
    fn the_text_form_reads_back() {
        let hash = Hash::of(&"text");
        assert_eq!(Hash::parse(&hash.to_string()), Some(hash));
    }
}
