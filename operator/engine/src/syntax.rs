//! Kubernetes' syntax for labels.

const BAD_KEY: &str = "is not a valid key; write up to 63 letters, digits, '-', '_' and '.', with a letter or digit at \
    each end, after an optional prefix such as example.com/";
const BAD_VALUE: &str = "is not a valid label value; write up to 63 letters, digits, '-', '_' and '.', with a letter \
    or digit at each end";

pub fn label_key(text: &str) -> Result<(), &'static str> {
    let is_valid = match text.split_once('/') {
        Some((prefix, name)) => is_domain(prefix) && is_name(name),
        None => is_name(text),
    };
    is_valid.then_some(()).ok_or(BAD_KEY)
}

/// Unlike a label's, an annotation's prefix may have capitals.
pub fn annotation_key(text: &str) -> Result<(), &'static str> {
    label_key(&text.to_ascii_lowercase())
}

pub fn label_value(text: &str) -> Result<(), &'static str> {
    (text.is_empty() || is_name(text)).then_some(()).ok_or(BAD_VALUE)
}

fn is_name(text: &str) -> bool {
    text.len() <= 63 && is_word(text, |c| c.is_ascii_alphanumeric(), "-_.")
}

/// Also the syntax of most objects' names.
pub fn is_domain(text: &str) -> bool {
    text.len() <= 253
        && text.split('.').all(|part| is_word(part, |c| c.is_ascii_lowercase() || c.is_ascii_digit(), "-"))
}

fn is_word(text: &str, is_letter: fn(char) -> bool, joiners: &str) -> bool {
    text.starts_with(is_letter)
        && text.ends_with(is_letter)
        && text.chars().all(|c| is_letter(c) || joiners.contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_syntax_is_that_of_kubernetes() {
        let (longest, too_long) = ("a".repeat(63), "a".repeat(64));
        let (longest_prefix, too_long_prefix) = ("a".repeat(253) + "/b", "a".repeat(254) + "/b");
        for (text, as_key, as_annotation_key, as_value) in [
            ("a", true, true, true),
            ("A-b_c.9", true, true, true),
            (&longest, true, true, true),
            ("", false, false, true),
            ("example.com/tier", true, true, false),
            (&longest_prefix, true, true, false),
            ("Example.com/tier", false, true, false),
            (&too_long, false, false, false),
            (&too_long_prefix, false, false, false),
            ("-a", false, false, false),
            ("a.", false, false, false),
            ("a b", false, false, false),
            ("é", false, false, false),
            ("/a", false, false, false),
            ("a/", false, false, false),
            ("a/b/c", false, false, false),
            ("a..b/c", false, false, false),
            ("a_b/c", false, false, false),
        ] {
            let got = (label_key(text).is_ok(), annotation_key(text).is_ok(), label_value(text).is_ok());
            assert_eq!(got, (as_key, as_annotation_key, as_value), "{text:?}");
        }
    }
}
