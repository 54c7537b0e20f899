//! The image of a component.

use pennant_crds::operator::Image;

/// `default` with the parts that `chosen` names replaced.
pub fn reference(default: &str, chosen: &Image) -> String {
    let (named, default_digest) = split(default, default.find('@'));
    let last_segment = named.rfind('/').unwrap_or(0);
    let (default_repository, default_tag) = split(named, named.rfind(':').filter(|&colon| colon > last_segment));

    let repository = chosen.repository.as_deref().unwrap_or(default_repository);
    let mut reference = match &chosen.registry {
        Some(registry) => format!("{registry}/{}", without_registry(repository)),
        None => repository.to_owned(),
    };
    if let Some(tag) = chosen.tag.as_deref().or(default_tag) {
        reference = format!("{reference}:{tag}");
    }
    // A digest outranks a tag, so the default one would silently undo the choice of another image.
    let same_image = chosen.tag.is_none() && chosen.repository.is_none();
    if let Some(digest) = chosen.digest.as_deref().or(default_digest.filter(|_| same_image)) {
        reference = format!("{reference}@{digest}");
    }
    reference
}

fn split(text: &str, separator: Option<usize>) -> (&str, Option<&str>) {
    separator.map_or((text, None), |index| (&text[..index], Some(&text[index + 1..])))
}

fn without_registry(repository: &str) -> &str {
    match repository.split_once('/') {
        Some((host, path)) if host == "localhost" || host.contains(['.', ':']) => path,
        _ => repository,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn chosen_parts_replace_the_default_ones() {
        for (default, chosen, want) in [
            ("a.test:5000/b/c:1", json!({}), "a.test:5000/b/c:1"),
            ("a.test:5000/c", json!({"tag": "2"}), "a.test:5000/c:2"),
            ("a.test/b/c:1@sha256:0", json!({"registry": "m.test/x"}), "m.test/x/b/c:1@sha256:0"),
            ("b/c:1", json!({"registry": "m.test"}), "m.test/b/c:1"),
            ("c:1@sha256:0", json!({"tag": "2"}), "c:2"),
            (
                "c:1",
                json!({"repository": "localhost/d", "registry": "m.test", "digest": "sha256:1"}),
                "m.test/d:1@sha256:1",
            ),
        ] {
            assert_eq!(reference(default, &serde_json::from_value(chosen).unwrap()), want);
        }
    }
}
