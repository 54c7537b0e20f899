//! One YAML document as JSON, in kubectl's dialect. No library's typing of scalars and keys is quite that one, and a
//! difference would be silent, so the library gives only the syntax.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Number, Value};
use serde_saphyr::granit_parser::{Event, Options, Parser, ScalarStyle, StrInput, Tag};

pub const DEEPEST: usize = 100;
/// In bytes, with [`NODE_WEIGHT`] for each value. An anchor counts once, and again for each alias.
pub const LARGEST_EXPANSION: usize = 32 << 20;
const NODE_WEIGHT: usize = 32;

pub struct Fault {
    pub line: usize,
    pub problem: String,
}

pub fn too_deep() -> String {
    format!("nested more than {DEEPEST} levels deep")
}

/// The document and its first line, unless the text has none.
pub fn parse(text: &str, alias_room: &mut usize) -> Result<Option<(Value, usize)>, Fault> {
    let mut options = Options::default();
    options.set_emit_comments(false);
    let events = Parser::new_from_str_with_options(text, options);
    let mut builder = Builder { events, anchors: HashMap::new(), alias_room, line: 1 };
    builder.document().map_err(|problem| Fault { line: builder.line, problem })
}

struct Builder<'a> {
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Value>,
    alias_room: &'a mut usize,
    line: usize,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<Event<'a>, String> {
        match self.events.next() {
            Some(Ok((event, span))) => {
                self.line = span.start.line();
                Ok(event)
            }
            Some(Err(error)) => {
                self.line = error.marker().line();
                Err(format!("not valid YAML: {}", error.info()))
            }
            None => Ok(Event::StreamEnd),
        }
    }

    fn document(&mut self) -> Result<Option<(Value, usize)>, String> {
        let mut root = None;
        loop {
            match self.next()? {
                Event::StreamEnd => return Ok(root),
                event if !event.is_node() => {}
                _ if root.is_some() => return Err("a second document begins here; put --- before it".into()),
                event => {
                    let line = self.line;
                    root = Some((self.node(event, 0)?, line));
                }
            }
        }
    }

    fn node(&mut self, event: Event<'a>, depth: usize) -> Result<Value, String> {
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => (scalar(&text, style, tag.as_deref())?, anchor),
            Event::Alias(anchor) => {
                let value = self.anchors.get(&anchor).ok_or("an alias is inside its own anchor")?;
                return copy(value, depth, self.alias_room);
            }
            _ if depth >= DEEPEST => return Err(too_deep()),
            Event::SequenceStart(_, anchor, _) => (self.sequence(depth + 1)?, anchor),
            Event::MappingStart(_, anchor, _) => (self.mapping(depth + 1)?, anchor),
            _ => return Err("not valid YAML: a value is missing".into()),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, copy(&value, depth, self.alias_room)?);
        }
        Ok(value)
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, String> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd => return Ok(items.into()),
                event => items.push(self.node(event, depth)?),
            }
        }
    }

    /// Of two entries with one key the later wins, also if it comes from a merge.
    fn mapping(&mut self, depth: usize) -> Result<Value, String> {
        let mut fields = Map::new();
        loop {
            let key = match self.next()? {
                Event::MappingEnd => return Ok(fields.into()),
                Event::Scalar(text, ScalarStyle::Plain, ..) if text == "<<" => None,
                event => Some(key(self.node(event, depth)?)?),
            };
            let event = self.next()?;
            match (key, self.node(event, depth)?) {
                (Some(key), value) => drop(fields.insert(key, value)),
                (None, Value::Array(sources)) => sources.into_iter().rev().try_for_each(|it| merge(&mut fields, it))?,
                (None, source) => merge(&mut fields, source)?,
            }
        }
    }
}

fn merge(fields: &mut Map<String, Value>, source: Value) -> Result<(), String> {
    let Value::Object(source) = source else { return Err("<< takes a map or a list of maps".into()) };
    fields.extend(source);
    Ok(())
}

fn key(value: Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(number) if number.is_f64() => Ok((number.as_f64().unwrap_or_default() as f32).to_string()),
        Value::Bool(_) | Value::Number(_) => Ok(value.to_string()),
        _ => Err("a key is null, a list or a map; quote it, or fill in the template that it belongs to".into()),
    }
}

fn copy(value: &Value, depth: usize, room: &mut usize) -> Result<Value, String> {
    let overflow = || format!("aliases expand to more than {} MiB; write fewer of them", LARGEST_EXPANSION >> 20);
    *room = room.checked_sub(weight(value, depth).ok_or_else(too_deep)?).ok_or_else(overflow)?;
    Ok(value.clone())
}

fn weight(value: &Value, depth: usize) -> Option<usize> {
    let inside: Option<usize> = match value {
        Value::Array(_) | Value::Object(_) if depth >= DEEPEST => None,
        Value::Array(items) => items.iter().map(|item| weight(item, depth + 1)).sum(),
        Value::Object(fields) => fields.iter().map(|(key, field)| Some(key.len() + weight(field, depth + 1)?)).sum(),
        _ => Some(value.as_str().map_or(0, str::len)),
    };
    Some(NODE_WEIGHT + inside?)
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Value, String> {
    let misfit = || "the value does not fit its tag".to_owned();
    let fits: fn(&Value) -> bool = match tag.map(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:")) {
        None if style == ScalarStyle::Plain => |_| true,
        Some(Some(name)) if name == "null" => Value::is_null,
        Some(Some(name)) if name == "bool" => Value::is_boolean,
        Some(Some(name)) if name == "int" || name == "float" => Value::is_number,
        Some(Some(name)) if name == "binary" => {
            let bytes = BASE64_STANDARD.decode(text.replace('\n', "")).map_err(|_| misfit())?;
            return Ok(String::from_utf8_lossy(&bytes).into());
        }
        _ => return Ok(text.into()),
    };
    Some(plain(text)?).filter(fits).ok_or_else(misfit)
}

fn plain(text: &str) -> Result<Value, String> {
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => true.into(),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => false.into(),
        _ if matches!(text, ".nan" | ".NaN" | ".NAN")
            || matches!(text.strip_prefix(['+', '-']).unwrap_or(text), ".inf" | ".Inf" | ".INF") =>
        {
            return Err("JSON has no such number; quote it".into());
        }
        _ => number(text).map_or_else(|| text.into(), Value::Number),
    })
}

fn number(text: &str) -> Option<Number> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        return None;
    }
    let text = text.replace('_', "").to_ascii_lowercase();
    let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    let whole = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+')).map(i128::from);
    let whole = whole.and_then(|whole| Number::from_i128(if sign == "-" { -whole } else { whole }));
    // What overflows, as the commit 12e4567 does, stays text.
    whole.or_else(|| Number::from_f64(text.parse().ok()?))
}
