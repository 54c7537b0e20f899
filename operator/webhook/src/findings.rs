//! What validation has to say about an object.

use std::fmt::{self, Display};

/// One mistake is often repeated down a long list; the first few make the point.
const MAX_FINDINGS: usize = 20;

#[derive(Debug, Default, PartialEq)]
pub struct Findings {
    pub refusals: Vec<Finding>,
    /// For what Karmada accepts and ignores: refusing it would break policies that work.
    pub warnings: Vec<Finding>,
}

#[derive(Debug, PartialEq)]
pub struct Finding {
    pub field: String,
    /// The cause and the fix.
    pub problem: String,
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.problem)
    }
}

impl Findings {
    pub fn refuse(&mut self, field: Field<'_>, problem: impl Display) {
        add(&mut self.refusals, field, problem);
    }

    pub fn warn(&mut self, field: Field<'_>, problem: impl Display) {
        add(&mut self.warnings, field, problem);
    }

    pub fn require<T>(&mut self, field: Field<'_>, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|problem| self.refuse(field, problem)).ok()
    }
}

fn add(findings: &mut Vec<Finding>, field: Field<'_>, problem: impl Display) {
    if findings.len() < MAX_FINDINGS {
        findings.push(Finding { field: field.to_string(), problem: problem.to_string() });
    }
}

/// The path to a field, such as `spec.resourceSelectors[2].name`. It costs nothing until it is printed.
#[derive(Clone, Copy)]
pub enum Field<'a> {
    Root(&'static str),
    Child(&'a Field<'a>, &'static str),
    Item(&'a Field<'a>, &'static str, usize),
    Key(&'a Field<'a>, &'a str),
}

impl<'a> Field<'a> {
    pub fn child(&'a self, name: &'static str) -> Self {
        Self::Child(self, name)
    }

    pub fn key(&'a self, key: &'a str) -> Self {
        Self::Key(self, key)
    }

    /// Each item of the list `name`, with its path.
    pub fn each<T>(&'a self, name: &'static str, items: &'a [T]) -> impl Iterator<Item = (Self, &'a T)> {
        items.iter().enumerate().map(move |(index, item)| (Self::Item(self, name, index), item))
    }
}

impl Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root(name) => f.write_str(name),
            Self::Child(parent, name) => write!(f, "{parent}.{name}"),
            Self::Item(parent, name, index) => write!(f, "{parent}.{name}[{index}]"),
            Self::Key(parent, key) => write!(f, "{parent}[{:.320}]", key.escape_debug().to_string()),
        }
    }
}
