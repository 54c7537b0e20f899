//! One table or document from the answers of several clusters.

use pennant_crds::keys;
use serde_json::{Value, json};

use super::fetch::{Item, Listing};
use super::{Format, Options};
use crate::columns::Columns;
use crate::output::{say, warn};

/// On a member's object in JSON or YAML: where it was found.
const CLUSTER_ANNOTATION: &str = "pennant.dev/cluster";
const NONE: &str = "<none>";

/// What a column shows.
#[derive(Clone, PartialEq)]
enum Column {
    Event,
    Namespace,
    Cluster,
    /// Whether Pennant manages the object.
    Adoption,
    Labels,
    /// One that the servers chose.
    Given(String),
}

pub struct Printer<'a> {
    options: &'a Options,
    format: Format,
    has_members: bool,
    names_kinds: bool,
    layout: Vec<Column>,
    columns: Columns,
}

impl<'a> Printer<'a> {
    pub fn new(options: &'a Options, format: Format, has_members: bool) -> Self {
        Self { options, format, has_members, names_kinds: false, layout: Vec::new(), columns: Columns::default() }
    }

    /// `alone`: one object was asked for in one cluster, so it needs no List around it.
    pub fn list(&mut self, listings: &[Listing], alone: bool) -> anyhow::Result<()> {
        if !matches!(self.format, Format::Table { .. }) {
            let mut items: Vec<_> = items(listings).map(|(listing, item)| document(listing, item)).collect();
            let only = items.pop_if(|_| alone);
            return self
                .serialize(&only.unwrap_or_else(|| json!({"apiVersion": "v1", "kind": "List", "items": items})));
        }
        let mut kinds: Vec<(String, Vec<&Listing>)> = Vec::new();
        for listing in listings {
            match kinds.iter_mut().find(|(kind, _)| *kind == listing.kind.qualified()) {
                Some((_, same)) => same.push(listing),
                None => kinds.push((listing.kind.qualified(), vec![listing])),
            }
        }
        self.names_kinds = kinds.len() > 1;
        kinds.retain(|(_, same)| same.iter().any(|listing| !listing.items.is_empty()));
        if kinds.is_empty() {
            warn("No resources found");
        }
        for (index, (_, same)) in kinds.iter().enumerate() {
            if index > 0 && !self.options.no_headers {
                say("");
            }
            self.table(same);
        }
        Ok(())
    }

    pub fn start_watch(&mut self, listings: &[Listing]) -> anyhow::Result<()> {
        match self.format {
            Format::Table { .. } if !listings.is_empty() => self.table(&Vec::from_iter(listings)),
            _ if self.options.watch_only => {}
            _ => items(listings).try_for_each(|(listing, item)| self.event("ADDED", listing, item))?,
        }
        Ok(())
    }

    pub fn event(&mut self, event: &str, listing: &Listing, item: &Item) -> anyhow::Result<()> {
        if let Format::Table { .. } = self.format {
            let row = self.row(event, listing, item);
            self.columns.print(&[row]);
            return Ok(());
        }
        let object = document(listing, item);
        self.serialize(&if self.options.output_watch_events {
            json!({"type": event, "object": object})
        } else {
            object
        })
    }

    fn serialize(&self, value: &Value) -> anyhow::Result<()> {
        match self.format {
            Format::Yaml => {
                let divider = if self.options.watches() { "---\n" } else { "" };
                let text = serde_saphyr::to_string(value)?;
                say(format_args!("{divider}{}", text.strip_suffix('\n').unwrap_or(&text)));
            }
            _ => say(serde_json::to_string_pretty(value)?),
        }
        Ok(())
    }

    /// All `listings` are of one kind.
    fn table(&mut self, listings: &[&Listing]) {
        (self.layout, self.columns) = (self.layout_of(listings), Columns::default());
        let header = (!self.options.no_headers).then(|| self.layout.iter().map(title).collect());
        let shown = listings.iter().copied().filter(|_| !self.options.watch_only);
        let rows = items(shown).map(|(listing, item)| self.row("ADDED", listing, item));
        let rows: Vec<_> = header.into_iter().chain(rows).collect();
        self.columns.print(&rows);
    }

    /// Members of different versions give different columns, so this has those of all.
    fn layout_of(&self, listings: &[&Listing]) -> Vec<Column> {
        let Options { all_namespaces, show_labels, output_watch_events, .. } = *self.options;
        let is_shown = |it: &&Value| self.format == Format::Table { wide: true } || it["priority"].as_i64() <= Some(0);
        let mut given = Vec::new();
        for definition in listings.iter().flat_map(|listing| &listing.columns).filter(is_shown) {
            let column = Column::Given(text(&definition["name"]));
            if !given.contains(&column) {
                given.push(column);
            }
        }
        given.insert(given.len().min(1), Column::Cluster);
        let kind = &listings[0].kind;
        let before = [
            (Column::Event, output_watch_events && self.options.watches()),
            (Column::Namespace, all_namespaces && kind.namespaced),
        ];
        // A pod is its controller's, which is why karmadactl has no such column for pods either.
        let after = [(Column::Adoption, self.has_members && kind.qualified() != "pod"), (Column::Labels, show_labels)];
        let chosen = |columns: [(Column, bool); 2]| columns.into_iter().filter_map(|(it, shown)| shown.then_some(it));
        chosen(before).chain(given).chain(chosen(after)).collect()
    }

    fn row(&self, event: &str, listing: &Listing, item: &Item) -> Vec<String> {
        let metadata = &item.object["metadata"];
        let cell = |column: &Column| match column {
            Column::Event => event.to_owned(),
            Column::Namespace => text(&metadata["namespace"]),
            Column::Cluster => listing.place.name.clone(),
            Column::Adoption if !listing.place.is_member() => "-".into(),
            Column::Adoption => if metadata["labels"][keys::MANAGED] == "true" { "Y" } else { "N" }.into(),
            Column::Labels => {
                let pairs = metadata["labels"].as_object().into_iter().flatten();
                let pairs: Vec<_> = pairs.map(|(key, value)| format!("{key}={}", text(value))).collect();
                if pairs.is_empty() { NONE.into() } else { pairs.join(",") }
            }
            Column::Given(name) => {
                let position = listing.columns.iter().position(|definition| definition["name"] == **name);
                let value = position.and_then(|position| item.cells.get(position)).map_or(NONE.into(), text);
                if self.names_kinds && name == "Name" { format!("{}/{value}", listing.kind.qualified()) } else { value }
            }
        };
        self.layout.iter().map(cell).collect()
    }
}

fn items<'a, 'b: 'a>(
    listings: impl IntoIterator<Item = &'a Listing<'b>>,
) -> impl Iterator<Item = (&'a Listing<'b>, &'a Item)> {
    listings.into_iter().flat_map(|listing| listing.items.iter().map(move |item| (listing, item)))
}

fn title(column: &Column) -> String {
    match column {
        Column::Event => "EVENT",
        Column::Namespace => "NAMESPACE",
        Column::Cluster => "CLUSTER",
        Column::Adoption => "ADOPTION",
        Column::Labels => "LABELS",
        Column::Given(name) => name,
    }
    .to_uppercase()
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => NONE.into(),
        other => other.to_string(),
    }
}

fn document(listing: &Listing, item: &Item) -> Value {
    let mut object = item.object.as_object().cloned().unwrap_or_default();
    // The items of a list come without these two.
    object.insert("apiVersion".into(), listing.kind.api_version().into());
    object.insert("kind".into(), listing.kind.kind.clone().into());
    if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
        metadata.remove("managedFields");
        if listing.place.is_member()
            && let Value::Object(annotations) = metadata.entry("annotations").or_insert_with(|| json!({}))
        {
            annotations.insert(CLUSTER_ANNOTATION.into(), listing.place.name.clone().into());
        }
    }
    object.into()
}
