//! The objects in one text.

use anyhow::{anyhow, bail, ensure};
use serde_json::Value;

use super::yaml::{self, DEEPEST, Fault};
use super::{Document, Origin};

const SEPARATOR: &str = "---";

pub fn parse(source: &str, text: &str, alias_room: &mut usize) -> anyhow::Result<Vec<Document>> {
    let start = Origin { source: source.into(), document: 1, line: 1 };
    let roots = match text.trim_start().starts_with('{').then(|| json_stream(text, &start)) {
        Some(Ok(roots)) => roots,
        // YAML in flow style starts like JSON.
        Some(Err(as_json)) => yaml_stream(text, &start, alias_room)
            .map_err(|as_yaml| if source.ends_with(".json") { as_json } else { as_yaml })?,
        None => yaml_stream(text, &start, alias_room)?,
    };
    let mut documents = Vec::new();
    for Document { mut object, origin } in roots.into_iter().filter(|root| !root.object.is_null()) {
        ensure!(settle(&mut object, 0), "{origin}: {}", yaml::too_deep());
        flatten(object, &origin, "", &mut documents)?;
    }
    Ok(documents)
}

fn json_stream(text: &str, start: &Origin) -> anyhow::Result<Vec<Document>> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let (mut roots, mut counted, mut line) = (Vec::new(), 0, 1);
    loop {
        let begins = text.len() - text[values.byte_offset()..].trim_start().len();
        line += text[counted..begins].matches('\n').count();
        counted = begins;
        let origin = Origin { document: roots.len() + 1, line, ..start.clone() };
        match values.next() {
            Some(Ok(object)) => roots.push(Document { object, origin }),
            Some(Err(error)) => bail!("{}: not valid JSON: {error}", Origin { line: error.line(), ..origin }),
            None => return Ok(roots),
        }
    }
}

/// kubectl cuts at separators before it parses, so an anchor ends with its document.
fn yaml_stream(text: &str, start: &Origin, alias_room: &mut usize) -> anyhow::Result<Vec<Document>> {
    let (mut roots, mut chunk, mut lines_before) = (Vec::new(), String::new(), 0);
    for (index, line) in text.lines().chain([SEPARATOR]).enumerate() {
        let Some(rest) = line.strip_prefix(SEPARATOR).map(str::trim) else {
            chunk.extend([line, "\n"]);
            continue;
        };
        let at = |document, line| Origin { document, line, ..start.clone() };
        let root = yaml::parse(&chunk, alias_room)
            .map_err(|Fault { line, problem }| anyhow!("{}: {problem}", at(roots.len() + 1, lines_before + line)))?;
        if let Some((object, line)) = root {
            roots.push(Document { object, origin: at(roots.len() + 1, lines_before + line) });
        }
        ensure!(
            rest.is_empty() || rest.starts_with('#'),
            "{}: only a comment may follow {SEPARATOR}; move the rest to the next line",
            at(roots.len() + 1, index + 1)
        );
        chunk.clear();
        lines_before = index + 1;
    }
    Ok(roots)
}

/// Makes 1.0 and 1e3 the integers that they are once kubectl has sent them. False if the value is too deep.
fn settle(value: &mut Value, depth: usize) -> bool {
    match value {
        Value::Array(items) => depth < DEEPEST && items.iter_mut().all(|item| settle(item, depth + 1)),
        Value::Object(fields) => depth < DEEPEST && fields.values_mut().all(|field| settle(field, depth + 1)),
        Value::Number(number) if number.is_f64() => {
            if let Ok(whole) = number.as_f64().unwrap_or_default().to_string().parse::<i64>() {
                *number = whole.into();
            }
            true
        }
        _ => true,
    }
}

/// `path` leads from the document's root to `object`, with a dot at its end.
fn flatten(mut object: Value, origin: &Origin, path: &str, documents: &mut Vec<Document>) -> anyhow::Result<()> {
    ensure!(object.is_object(), "{origin}: expected an object with {path}apiVersion and {path}kind");
    let text = |field: &str| {
        let found = object[field].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        found.ok_or_else(|| anyhow!("{origin}: {path}{field} is not set; every object needs an apiVersion and a kind"))
    };
    let (api_version, kind) = (text("apiVersion")?, text("kind")?);
    let items = match object.get_mut("items") {
        Some(Value::Array(items)) => std::mem::take(items),
        Some(Value::Null) => Vec::new(),
        _ => {
            documents.push(Document { object, origin: origin.clone() });
            return Ok(());
        }
    };
    for (position, mut item) in items.into_iter().enumerate() {
        // An API server's own lists say these once, for all items.
        if item.is_object() && item["apiVersion"].is_null() && item["kind"].is_null() {
            item["apiVersion"] = api_version.as_str().into();
            item["kind"] = kind.trim_end_matches("List").into();
        }
        flatten(item, origin, &format!("{path}items[{position}]."), documents)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const POD: &str = "apiVersion: v1\nkind: Pod\n";
    const JSON: &str = r#"{"apiVersion": "v1", "kind": "Pod"}"#;

    fn read(source: &str, text: &str) -> anyhow::Result<Vec<Document>> {
        parse(source, text, &mut { yaml::LARGEST_EXPANSION })
    }

    #[test]
    fn each_object_knows_its_document_and_line() {
        for (text, want) in [
            (format!("# head\n---\n{POD}--- # next\n\n---\n\n{POD}"), vec![(1, 3), (2, 9)]),
            (format!("{JSON}\n\n{JSON}"), vec![(1, 1), (2, 3)]),
            (format!("{JSON}\n---\n{POD}"), vec![(1, 1), (2, 3)]),
            ("{apiVersion: v1, kind: PodList, items: [{}, {}]}".to_owned(), vec![(1, 1), (1, 1)]),
            ("apiVersion: v1\nkind: List\nitems:\n".to_owned(), vec![]),
        ] {
            let documents = read("a.yaml", &text).unwrap();
            assert!(documents.iter().all(|it| it.object["kind"] == "Pod"), "{text}");
            assert_eq!(documents.iter().map(|it| (it.origin.document, it.origin.line)).collect::<Vec<_>>(), want);
        }
    }

    #[test]
    fn an_error_names_the_place_and_quotes_nothing() {
        let laughs: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
        let deep = format!("{}{}", "[".repeat(DEEPEST), "]".repeat(DEEPEST));
        for (source, text, want) in [
            ("a.yaml", format!("{POD}---\n{POD}key: hunter2: x\n"), "a.yaml, document 2, line 6: "),
            ("a.yaml", format!("{POD}key: *hunter2\n"), "document 1, line 3: "),
            ("a.yaml", format!("{POD}key: !!int hunter2\n"), "line 3: the value does not fit its tag"),
            ("a.yaml", format!("{POD}--- hunter2\n"), "document 2, line 3: only a comment"),
            ("a.yaml", format!("{POD}...\n{POD}"), "line 4: a second document"),
            ("a.yaml", "hunter2".to_owned(), "line 1: expected an object"),
            ("a.yaml", "{apiVersion: v1, kind: List, items: [{kind: Pod}]}".to_owned(), "items[0].apiVersion is not"),
            ("a.json", format!("{JSON}\n{{\n\"key\": hunter2"), "a.json, document 2, line 3: not valid JSON"),
            ("a.yaml", format!("a0: &a0 hunter2\n{laughs}"), "aliases expand to more than"),
            ("a.yaml", format!("{POD}key: {deep}"), "line 3: nested more than"),
            ("a.json", format!("{{\"key\": {deep}}}"), "line 1: nested more than"),
        ] {
            let error = format!("{:#}", read(source, &text).unwrap_err());
            assert!(error.contains(want) && !error.contains("hunter2"), "{error}");
        }
    }
}
