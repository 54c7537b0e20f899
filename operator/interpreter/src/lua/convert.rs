//! JSON to Lua and back, so that what a script does not touch comes back as it went in.
//!
//! Lua has no null, one kind of table and one kind of number. A script sees what it would under Karmada, and what
//! that leaves out is remembered here.

use std::collections::HashMap;
use std::ffi::c_void;

use mlua::{Error, Lua, Result, Table, Value as LuaValue};
use serde_json::{Map, Number, Value};

use crate::hook::{DEEPEST, LARGEST};

/// From here on, floats skip integers.
const WIDE: f64 = (1_u64 << 53) as f64;
/// What a table and any other value count towards [`LARGEST`], beside their text.
const TABLE_COST: usize = 96;
const VALUE_COST: usize = 8;

/// For one call.
pub struct Codec<'a> {
    lua: &'a Lua,
    /// The source of each table that is empty or lacks a null.
    sources: HashMap<*const c_void, &'a Value>,
    /// Keeps those tables alive, so that no other gets one's address.
    kept: Table,
    /// The inputs that say what a new empty table at some path is.
    models: &'a [&'a Value],
    wide: WideNumbers<'a>,
    /// The keys that lead to the value being read back, without positions in lists.
    path: Vec<String>,
    spent: usize,
}

/// Gives each number that a float cannot hold a float of its own, as near as is free. It can then be compared and
/// copied anywhere, and still be told from its neighbours.
#[derive(Default)]
struct WideNumbers<'a> {
    by_number: HashMap<&'a Number, u64>,
    by_bits: HashMap<u64, &'a Number>,
    /// By the nearest float, where the last search for a free one ended.
    searched: HashMap<u64, u64>,
}

impl<'a> WideNumbers<'a> {
    fn stand_in(&mut self, number: &'a Number) -> f64 {
        let nearest = number.as_f64().unwrap_or_default();
        if nearest.abs() < WIDE {
            return nearest;
        }
        f64::from_bits(*self.by_number.entry(number).or_insert_with(|| {
            let bits = self.searched.entry(nearest.to_bits()).or_insert(nearest.to_bits());
            while self.by_bits.contains_key(bits) {
                *bits += 1;
            }
            self.by_bits.insert(*bits, number);
            *bits
        }))
    }

    fn number(&self, float: f64) -> Option<Number> {
        match self.by_bits.get(&float.to_bits()) {
            Some(number) => Some((*number).clone()),
            None if float.fract() == 0.0 && float.abs() < i64::MAX as f64 => Some((float as i64).into()),
            None => Number::from_f64(float),
        }
    }
}

impl<'a> Codec<'a> {
    pub fn new(lua: &'a Lua, models: &'a [&'a Value]) -> Result<Self> {
        let (sources, kept, wide) = (HashMap::new(), lua.create_table()?, WideNumbers::default());
        Ok(Self { lua, sources, kept, models, wide, path: Vec::new(), spent: 0 })
    }

    /// Unless `whole`, its nulls and empty tables are not remembered.
    pub fn push(&mut self, value: &'a Value, whole: bool) -> Result<LuaValue> {
        let (table, plain) = match value {
            Value::Null => return Ok(LuaValue::Nil),
            Value::Bool(flag) => return Ok(LuaValue::Boolean(*flag)),
            Value::Number(number) => return Ok(LuaValue::Number(self.wide.stand_in(number))),
            Value::String(text) => return self.lua.create_string(text).map(LuaValue::String),
            Value::Array(list) => {
                let table = self.lua.create_table_with_capacity(list.len(), 0)?;
                for item in list.iter().filter(|item| !item.is_null()) {
                    table.raw_push(self.push(item, whole)?)?;
                }
                (table, !list.is_empty() && !list.iter().any(Value::is_null))
            }
            Value::Object(map) => {
                let table = self.lua.create_table_with_capacity(0, map.len())?;
                for (key, item) in map {
                    table.raw_set(key.as_str(), self.push(item, whole)?)?;
                }
                (table, !map.is_empty() && !map.values().any(Value::is_null))
            }
        };
        if whole && !plain {
            self.kept.raw_push(&table)?;
            self.sources.insert(table.to_pointer(), value);
        }
        Ok(LuaValue::Table(table))
    }

    /// An empty table of unknown kind is a map here, at the top. Further in it is left out.
    pub fn pull(&mut self, value: &LuaValue) -> Result<Value> {
        Ok(self.read(value, 0)?.unwrap_or_else(|| Map::new().into()))
    }

    fn read(&mut self, value: &LuaValue, depth: usize) -> Result<Option<Value>> {
        self.spend(VALUE_COST)?;
        let float = match value {
            LuaValue::Nil => return Ok(Some(Value::Null)),
            LuaValue::Boolean(flag) => return Ok(Some((*flag).into())),
            LuaValue::String(text) => return self.read_text(text).map(|text| Some(text.into())),
            LuaValue::Table(table) => return self.read_table(table, depth),
            LuaValue::Integer(whole) => *whole as f64,
            LuaValue::Number(float) => *float,
            other => return Err(self.refuse(&format!("is a {}, which JSON cannot hold", other.type_name()))),
        };
        self.wide.number(float).map(|number| Some(number.into())).ok_or_else(|| self.refuse("is not a finite number"))
    }

    fn read_text(&mut self, text: &mlua::LuaString) -> Result<String> {
        let bytes = text.as_bytes();
        self.spend(bytes.len())?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn read_table(&mut self, table: &Table, depth: usize) -> Result<Option<Value>> {
        if depth == DEEPEST {
            return Err(Error::runtime(format!("a table holds itself, or is nested more than {DEEPEST} deep")));
        }
        self.spend(TABLE_COST)?;
        let (mut map, mut keyed, mut listed) = (Map::new(), false, Vec::new());
        table.for_each(|key: LuaValue, item: LuaValue| {
            match key {
                LuaValue::String(key) => {
                    let key = self.read_text(&key)?;
                    self.path.push(key);
                    let item = self.read(&item, depth + 1)?;
                    map.extend(self.path.pop().zip(item));
                    keyed = true;
                }
                LuaValue::Integer(position) => listed.push((position, self.read(&item, depth + 1)?)),
                _ => return Err(self.refuse("has a key that is neither a string nor a position")),
            }
            Ok(())
        })?;
        listed.sort_unstable_by_key(|(position, _)| *position);
        if !listed.is_empty() && (keyed || listed.iter().zip(1..).any(|((position, _), due)| *position != due)) {
            return Err(self.refuse("is neither a list without gaps nor a table with named fields"));
        }

        let source = self.sources.get(&table.to_pointer()).copied();
        Ok(match source {
            Some(Value::Object(source)) if listed.is_empty() => {
                for (key, _) in source.iter().filter(|(_, item)| item.is_null()) {
                    map.entry(key).or_insert(Value::Null);
                }
                Some(map.into())
            }
            _ if keyed => Some(map.into()),
            None if listed.is_empty() => self.models.iter().find_map(|model| empty_at(model, &self.path)).cloned(),
            _ => Some(with_nulls(listed.into_iter().filter_map(|(_, item)| item).collect(), source)),
        })
    }

    /// One table can stand in many places, so a small result in Lua can be a vast one in JSON.
    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.spent += bytes;
        match self.spent > LARGEST {
            true => Err(Error::runtime(format!("a table is larger than {} MiB", LARGEST >> 20))),
            false => Ok(()),
        }
    }

    fn refuse(&self, problem: &str) -> Error {
        let place = if self.path.is_empty() { "the value".to_owned() } else { self.path.join(".") };
        Error::runtime(format!("{place} {problem}"))
    }
}

/// Puts a list's nulls back where they were, unless its length has changed.
fn with_nulls(list: Vec<Value>, source: Option<&Value>) -> Value {
    let source = source.and_then(Value::as_array);
    match source.filter(|source| source.iter().filter(|item| !item.is_null()).count() == list.len()) {
        Some(source) => {
            let mut list = list.into_iter();
            source.iter().filter_map(|was| if was.is_null() { Some(Value::Null) } else { list.next() }).collect()
        }
        None => list.into(),
    }
}

/// An empty map or list at this path, in any item of the lists on the way.
fn empty_at<'a>(value: &'a Value, path: &[String]) -> Option<&'a Value> {
    match (value, path) {
        (Value::Array(list), []) if list.is_empty() => Some(value),
        (Value::Object(map), []) if map.is_empty() => Some(value),
        (Value::Array(list), _) => list.iter().find_map(|item| empty_at(item, path)),
        (Value::Object(map), [key, rest @ ..]) => empty_at(map.get(key)?, rest),
        _ => None,
    }
}
