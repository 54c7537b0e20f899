//! Names of bindings and Works: Karmada's where that is valid and free, otherwise one that cannot collide.

use pennant_engine::karmada_hash;
use pennant_runtime::hash::Hash;
use pennant_runtime::object::ObjectId;

const LONGEST_NAME: usize = 253;
const LONGEST_STEM: usize = 200;

pub fn binding(template: &ObjectId, is_free: impl Fn(&str) -> bool) -> String {
    choose(format!("{}-{}", stem(template), template.kind.kind.to_lowercase()), template, is_free)
}

pub fn work(template: &ObjectId, is_free: impl Fn(&str) -> bool) -> String {
    let (stem, kind) = (stem(template), template.kind.kind.to_lowercase());
    let hashed = match template.key.namespace() {
        Some(namespace) => format!("{namespace}-{stem}-{kind}"),
        None => format!("{stem}-{kind}"),
    };
    choose(format!("{stem}-{}", karmada_hash(&hashed)), template, is_free)
}

fn stem(template: &ObjectId) -> String {
    template.key.name.to_lowercase().replace(':', ".")
}

fn choose(karmadas: String, template: &ObjectId, is_free: impl Fn(&str) -> bool) -> String {
    if is_valid(&karmadas) && is_free(&karmadas) {
        return karmadas;
    }
    let ObjectId { kind, key } = template;
    let words: Vec<_> = karmadas.split(|c| !is_alphanumeric(c)).filter(|word| !word.is_empty()).collect();
    let readable = words.join("-");
    let hash = Hash::of(&[&kind.group, &kind.kind, &key.namespace, &key.name]).to_string();
    format!("{}-{}", &readable[..readable.len().min(LONGEST_STEM)], &hash[..16])
}

fn is_valid(name: &str) -> bool {
    let is_label = |label: &str| {
        label.starts_with(is_alphanumeric)
            && label.ends_with(is_alphanumeric)
            && label.chars().all(|c| c == '-' || is_alphanumeric(c))
    };
    name.len() <= LONGEST_NAME && name.split('.').all(is_label)
}

fn is_alphanumeric(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn karmadas_names_are_kept() {
        let nginx = ObjectId::new("apps/v1", "Deployment", "default", "nginx");
        let role = |name| ObjectId::new("rbac.authorization.k8s.io/v1", "ClusterRole", "", name);
        assert_eq!(binding(&nginx, |_| true), "nginx-deployment");
        assert_eq!(binding(&role("system:Reader"), |_| true), "system.reader-clusterrole");
        assert_eq!(work(&nginx, |_| true), "nginx-687f7fb96f");
        assert_eq!(work(&role("karmada-impersonator"), |_| true), "karmada-impersonator-7cbb6bd5c9");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn any_two_objects_get_valid_and_different_names(name in "[a-cA-C0-2:._ é-]{1,6}|[a-z.:-]{240,300}") {
            let first = ObjectId::new("a.test/v1", "Role", "shop", &name);
            for second in [
                ObjectId::new("b.test/v1", "Role", "shop", &name),
                ObjectId::new("a.test/v1", "Role", "shop", &name.to_uppercase().replace('.', ":")),
            ].into_iter().filter(|second| *second != first) {
                let bindings = binding(&first, |_| true);
                let works = work(&first, |_| true);
                for (taken, next) in [(&bindings, binding(&second, |it| it != bindings)), (&works, work(&second, |it| it != works))] {
                    prop_assert!(is_valid(taken) && is_valid(&next) && *taken != next, "{taken} {next}");
                }
            }
        }
    }
}
