//! The case format, which `docs/development.md` describes.

use std::{collections::BTreeMap, path::Path, sync::LazyLock};

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::MEMBERS;
use crate::fleet::{HOST, HUB};

/// Dotted paths and their values. Later ones edit what earlier ones made, so the order is kept.
pub type Fields = IndexMap<String, Value>;
/// Something for each reference, in the order of the file.
pub type ByReference<T> = IndexMap<String, T>;

/// What all cases share: `stock.yaml`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stock {
    pub topology: IndexMap<String, Fields>,
    pub paths: BTreeMap<String, String>,
    pub objects: BTreeMap<String, Fields>,
    pub fragments: BTreeMap<String, Fields>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(skip)]
    pub area: String,
    pub name: String,
    #[serde(default)]
    pub alone: bool,
    pub karmada: Option<OnKarmada>,
    why: Option<String>,
    topology: Option<bool>,
    #[serde(rename = "in")]
    place: Option<Places>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnKarmada {
    Differs,
    Lacks,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Places {
    One(String),
    Many(Vec<String>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub action: Action,
    #[serde(rename = "in", skip_serializing_if = "Option::is_none")]
    place: Option<Places>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<u64>,
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub duration: Option<u64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub departs: bool,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, Content>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stdin: Option<Content>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit: Option<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub output: Vec<String>,
    #[serde(flatten)]
    unknown: BTreeMap<String, Value>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Apply(ByReference<Fields>),
    Patch(ByReference<Fields>),
    Delete(Vec<String>),
    Remember(Vec<String>),
    Expect(ByReference<Want>),
    Hold(ByReference<Want>),
    Refuse(ByReference<Attempt>),
    Ctl(String),
    Restart(bool),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "present, absent, a list of members, or fields")]
pub enum Want {
    State(State),
    Copies(Vec<String>),
    Fields(Fields),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Present,
    Absent,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Attempt {
    Delete,
    #[serde(untagged)]
    Apply(Fields),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Content {
    Text(String),
    Objects(ByReference<Fields>),
}

impl Step {
    /// The servers that it acts on.
    pub fn places(&self) -> Vec<&str> {
        match &self.place {
            None => vec![HUB],
            Some(Places::One(place)) if place == "members" => MEMBERS.into(),
            Some(Places::One(place)) => vec![place],
            Some(Places::Many(places)) => places.iter().map(String::as_str).collect(),
        }
    }

    pub fn validate(&self) -> Result<()> {
        match self.unknown.keys().next() {
            Some(key) => bail!("`{key}` is not an option of a step, and a step has only one verb"),
            None => Ok(()),
        }
    }
}

impl Case {
    pub fn id(&self) -> String {
        format!("{}/{}", self.area, self.name)
    }

    /// Whether it needs joined members, with the stock topology.
    pub fn is_federated(&self) -> bool {
        self.topology.unwrap_or(true)
    }

    pub fn needs_host(&self) -> bool {
        self.steps.iter().any(|step| step.places().contains(&HOST))
    }

    pub fn is_named(&self, name: &str) -> bool {
        [&self.area, &self.name, &self.id()].iter().any(|known| *known == name)
    }

    fn validate(&self) -> Result<()> {
        let mut unconfirmed_change = true;
        for step in &self.steps {
            step.validate()?;
            let holds = matches!(step.action, Action::Hold(_));
            ensure!(!(holds && unconfirmed_change), "a hold needs an expect before it, or it may pass by being early");
            unconfirmed_change =
                matches!(step.action, Action::Apply(_) | Action::Patch(_) | Action::Delete(_) | Action::Restart(_));
        }
        let (differs, departs) = (self.karmada == Some(OnKarmada::Differs), self.steps.iter().any(|step| step.departs));
        ensure!(
            differs == self.why.is_some() && differs == departs,
            "`karmada: differs`, `why` and `departs` go together"
        );
        Ok(())
    }
}

/// Every case of `<area>.yaml` in `folder`.
pub fn load(folder: &Path) -> Result<Vec<Case>> {
    let listing =
        std::fs::read_dir(folder).with_context(|| format!("cannot read the cases in {}", folder.display()))?;
    let mut files = listing.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "yaml"));
    files.sort();
    let mut cases = Vec::new();
    for file in files {
        let area = file.file_stem().unwrap_or_default().to_string_lossy();
        cases.extend(parse_area(&area, &std::fs::read_to_string(&file)?).with_context(|| file.display().to_string())?);
    }
    Ok(cases)
}

fn parse_area(area: &str, text: &str) -> Result<Vec<Case>> {
    let mut cases: Vec<Case> = serde_saphyr::from_str_multiple_with_options(text, yaml_options())?;
    for case in &mut cases {
        case.area = area.into();
        for step in &mut case.steps {
            step.place = step.place.take().or(case.place.clone());
        }
        case.validate().with_context(|| case.id())?;
    }
    Ok(cases)
}

pub fn parse_yaml<T: DeserializeOwned>(text: &str) -> Result<T> {
    Ok(serde_saphyr::from_str_with_options(text, yaml_options())?)
}

/// `y`, `no` and `on` stay text.
fn yaml_options() -> serde_saphyr::Options {
    serde_saphyr::options! { strict_booleans: true }
}

/// Replaces each `$WORD` that `words` has, in keys and values alike.
pub fn substitute<T: Serialize + DeserializeOwned>(document: &T, words: &[(&str, String)]) -> Result<T> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$([A-Z]+)").expect("a valid pattern"));
    let text = serde_json::to_string(document)?;
    let text = WORD.replace_all(&text, |found: &Captures| match words.iter().find(|(word, _)| *word == &found[1]) {
        Some((_, value)) => {
            let quoted = Value::from(value.as_str()).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        }
        None => found[0].to_owned(),
    });
    Ok(serde_json::from_str(&text)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_faulty_case_is_refused_with_the_reason() {
        for (case, reason) in [
            ("steps: [{aply: {pp/p: {}}}]", "variant"),
            ("steps: [{apply: {pp/p: {}}, expect: {pp/p: present}}]", "only one verb"),
            ("steps: [{expect: {pp/p: present}, witin: 3}]", "`witin`"),
            ("steps: [{expect: {pp/p: presnt}}]", "present, absent"),
            ("steps: [{hold: {pp/p: absent}}]", "a hold needs an expect"),
            ("steps: [{delete: [pp/p]}, {hold: {pp/p: absent}}]", "a hold needs an expect"),
            ("steps: [{restart: true, departs: true}]", "go together"),
            ("steps: []\nalon: true", "alon"),
        ] {
            let error = parse_area("area", &format!("name: case\n{case}")).err().expect(case);
            assert!(format!("{error:#}").contains(reason), "{case}: {error:#}");
        }
    }

    #[test]
    fn substitution_keeps_the_order_and_any_text() {
        let step: Step = parse_yaml("{apply: {z/$NS: {b: $FLEET, a: $same}, a/$OTHER: {}}, in: members}").unwrap();
        let step = substitute(&step, &[("NS", "t1".into()), ("FLEET", r#"/a "b""#.into())]).unwrap();
        let wanted = r#"{"apply":{"z/t1":{"b":"/a \"b\"","a":"$same"},"a/$OTHER":{}},"in":"members"}"#;
        assert_eq!(serde_json::to_string(&step).unwrap(), wanted);
        assert_eq!(step.places(), MEMBERS);
    }
}
