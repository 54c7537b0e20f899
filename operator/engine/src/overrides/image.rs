//! Edits one part of an image reference: `[registry/]repository[:tag][@digest]`.

use pennant_crds::policy::{ImageComponent, ImageOverrider, OverriderOperator};
use serde_json::Value;

use super::variables::Variables;
use super::{Problem, containers, patches};

pub(super) fn apply(overrider: &ImageOverrider, object: &mut Value, variables: Variables<'_>) -> Result<(), Problem> {
    let paths = match &overrider.predicate {
        Some(predicate) => vec![format!("/{}", predicate.path.trim_matches('/'))],
        None => {
            let images = containers::paths(object).into_iter().map(|container| container + "/image");
            images.filter(|path| object.pointer(path).is_some()).collect()
        }
    };
    for path in paths {
        let value = variables.text(&overrider.value)?;
        let image = patches::string_at(object, &path)?;
        match edit(image, overrider.component, overrider.operator, &value) {
            Some(edited) => *image = edited,
            // As in Karmada, a literal that makes no tag changes nothing. A cluster's own data gets no such pardon.
            None if value == overrider.value => {}
            None => return Err(Problem::BadTag { path }),
        }
    }
    Ok(())
}

/// None if the result would be neither a tag nor a digest.
fn edit(image: &str, component: ImageComponent, operator: OverriderOperator, value: &str) -> Option<String> {
    let (name, mut digest) = image.split_once('@').unwrap_or((image, ""));
    let (mut registry, name) = match name.split_once('/') {
        Some((first, rest)) if first.contains(['.', ':']) || first == "localhost" => (first, rest),
        _ => ("", name),
    };
    let (mut repository, mut tag) = name.rsplit_once(':').unwrap_or((name, ""));

    let old = match component {
        ImageComponent::Registry => registry,
        ImageComponent::Repository => repository,
        ImageComponent::Tag if tag.is_empty() => digest,
        ImageComponent::Tag => tag,
    };
    let new = match operator {
        OverriderOperator::Add => format!("{old}{value}"),
        OverriderOperator::Replace => value.to_owned(),
        OverriderOperator::Remove => String::new(),
    };
    match component {
        ImageComponent::Registry => registry = &new,
        ImageComponent::Repository => repository = &new,
        ImageComponent::Tag if operator == OverriderOperator::Remove && tag.is_empty() => digest = "",
        ImageComponent::Tag if operator == OverriderOperator::Remove => tag = "",
        // The old digest would go on deciding what runs, whatever the new tag says.
        ImageComponent::Tag if is_tag(&new) => (tag, digest) = (&new, ""),
        ImageComponent::Tag if is_digest(&new) => (tag, digest) = ("", &new),
        ImageComponent::Tag => return None,
    }
    let mark = |mark: &'static str, part: &str| if part.is_empty() { "" } else { mark };
    Some([registry, mark("/", registry), repository, mark(":", tag), tag, mark("@", digest), digest].concat())
}

fn is_tag(text: &str) -> bool {
    (1..=128).contains(&text.len())
        && !text.starts_with(['.', '-'])
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

fn is_digest(text: &str) -> bool {
    text.split_once(':').is_some_and(|(algorithm, hex)| {
        algorithm.starts_with(|c: char| c.is_ascii_alphabetic())
            && algorithm.chars().all(|c| c.is_ascii_alphanumeric() || "-_+.".contains(c))
            && hex.len() >= 32
            && hex.chars().all(|c| c.is_ascii_hexdigit())
    })
}

#[cfg(test)]
mod tests {
    use ImageComponent::{Registry, Repository, Tag};
    use OverriderOperator::{Add, Remove, Replace};

    use super::*;

    #[test]
    fn one_part_changes_and_the_rest_stays() {
        let digest = format!("sha256:{}", "ab".repeat(32));
        for (image, component, operator, value, want) in [
            ("team/app:v1", Registry, Replace, "eu.test:5000", Some("eu.test:5000/team/app:v1")),
            ("localhost/app", Registry, Add, ":5000", Some("localhost:5000/app")),
            ("a.test:5000/team/app", Registry, Remove, "", Some("team/app")),
            ("a.test/app:v1@DIGEST", Registry, Replace, "b.test", Some("b.test/app:v1@DIGEST")),
            ("a.test/app:v1@DIGEST", Repository, Add, "-arm", Some("a.test/app-arm:v1@DIGEST")),
            ("a.test:5000/app", Tag, Replace, "v2", Some("a.test:5000/app:v2")),
            ("app:v1", Tag, Add, "-rc", Some("app:v1-rc")),
            ("app:v1@DIGEST", Tag, Replace, "v2", Some("app:v2")),
            ("app:v1", Tag, Replace, "DIGEST", Some("app@DIGEST")),
            ("app:v1@DIGEST", Tag, Remove, "", Some("app@DIGEST")),
            ("app@DIGEST", Tag, Remove, "", Some("app")),
            ("app", Tag, Add, "-rc", None),
            ("app:v1", Tag, Replace, "a/b", None),
        ] {
            let full = |text: &str| text.replace("DIGEST", &digest);
            assert_eq!(edit(&full(image), component, operator, &full(value)), want.map(full), "{image} {value}");
        }
    }
}
