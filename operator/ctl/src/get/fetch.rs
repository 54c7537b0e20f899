//! Asks one cluster.

use pennant_runtime::discovery;
use pennant_runtime::server::Error;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Options;
use super::kinds::{Kind, Wanted, resolve};
use crate::places::Place;

const TABLE: &str = "application/json;as=Table;v=v1;g=meta.k8s.io,application/json";

pub struct Query<'a> {
    pub options: &'a Options,
    /// Whether the server is to choose the columns.
    pub as_table: bool,
}

#[derive(Default)]
pub struct Findings<'a> {
    pub listings: Vec<Listing<'a>>,
    pub errors: Vec<String>,
}

/// The objects of one kind in one cluster.
pub struct Listing<'a> {
    pub place: &'a Place,
    /// Its position among what is wanted.
    pub wanted: usize,
    pub kind: Kind,
    pub name: Option<&'a str>,
    /// The server's column definitions.
    pub columns: Vec<Value>,
    pub items: Vec<Item>,
    pub resource_version: String,
}

pub struct Item {
    /// Of a table's row, only the metadata.
    pub object: Value,
    pub cells: Vec<Value>,
}

impl<'a> Query<'a> {
    pub async fn findings(&self, place: &'a Place, wanted: &'a [Wanted]) -> Findings<'a> {
        let groups = match place.in_time(discovery::groups(&place.client, &place.root)).await {
            Ok(groups) => groups,
            Err(error) => return Findings { errors: vec![place.blame(error)], ..Findings::default() },
        };
        let mut findings = Findings::default();
        for (index, Wanted { kind, name }) in wanted.iter().enumerate() {
            for kind in resolve(&groups, kind) {
                let (name, columns, items, resource_version) = (name.as_deref(), Vec::new(), Vec::new(), String::new());
                let mut listing = Listing { place, wanted: index, kind, name, columns, items, resource_version };
                match self.fill(&mut listing).await {
                    Ok(()) => findings.listings.push(listing),
                    Err(error) => findings.errors.push(place.blame(error)),
                }
            }
        }
        findings
    }

    async fn fill(&self, listing: &mut Listing<'a>) -> Result<(), Error> {
        // A name is fetched and not listed, which takes a right that the caller may lack.
        if let Some(name) = listing.name.filter(|_| !self.options.watches()) {
            let path = format!("{}/{}", self.collection(listing), encoded(name));
            match listing.place.get(&path, self.accept()).await {
                Err(Error::Refused(status)) if status.code == 404 && status.details.is_some() => {}
                answer => (listing.columns, listing.items) = unpack(answer?),
            }
            return Ok(());
        }
        let mut next = String::new();
        loop {
            let path = self.selected(listing, &format!("limit=500&continue={}", encoded(&next)));
            let page: Value = listing.place.get(&path, self.accept()).await?;
            let text = |field: &str| page["metadata"][field].as_str().unwrap_or_default().to_owned();
            (next, listing.resource_version) = (text("continue"), text("resourceVersion"));
            let (columns, items) = unpack(page);
            listing.columns = columns;
            listing.items.extend(items);
            if next.is_empty() {
                return Ok(());
            }
        }
    }

    pub fn accept(&self) -> &'static str {
        if self.as_table { TABLE } else { "application/json" }
    }

    /// The path of a list or a watch, with `more` in its query.
    pub fn selected(&self, listing: &Listing, more: &str) -> String {
        let by_name = listing.name.map(|name| format!("metadata.name={name}"));
        let fields = encoded(by_name.as_deref().or(self.options.field_selector.as_deref()).unwrap_or_default());
        let labels = encoded(self.options.selector.as_deref().unwrap_or_default());
        format!("{}?labelSelector={labels}&fieldSelector={fields}&{more}", self.collection(listing))
    }

    fn collection(&self, Listing { place, kind, .. }: &Listing) -> String {
        let root = if kind.group.is_empty() { "api" } else { "apis" };
        let namespace = match kind.namespaced && !self.options.all_namespaces {
            true => format!("/namespaces/{}", encoded(place.client.default_namespace())),
            false => String::new(),
        };
        format!("/{root}/{}{namespace}/{}", kind.api_version(), kind.plural)
    }
}

pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// The columns and items of a table, a list or one object. A server that makes no tables gives names alone.
pub fn unpack(mut answer: Value) -> (Vec<Value>, Vec<Item>) {
    let elements = |value: Option<&mut Value>| value.and_then(Value::as_array_mut).map(std::mem::take);
    if answer["kind"] == "Table" && answer["apiVersion"] == "meta.k8s.io/v1" {
        let item = |mut row: Value| Item {
            object: row.get_mut("object").map(Value::take).unwrap_or_default(),
            cells: elements(row.get_mut("cells")).unwrap_or_default(),
        };
        let rows = elements(answer.get_mut("rows")).unwrap_or_default();
        return (
            elements(answer.get_mut("columnDefinitions")).unwrap_or_default(),
            rows.into_iter().map(item).collect(),
        );
    }
    let objects = match answer["metadata"]["name"].is_string() {
        true => vec![answer],
        false => elements(answer.get_mut("items")).unwrap_or_default(),
    };
    let item = |object: Value| Item { cells: vec![object["metadata"]["name"].clone()], object };
    (vec![json!({"name": "Name"})], objects.into_iter().map(item).collect())
}
