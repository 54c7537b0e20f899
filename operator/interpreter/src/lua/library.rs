//! All that a script can reach: what Karmada's Lua 5.1 offers, and no more.
//!
//! Each call gets its own copy of every table. So a script may add to `string` or use `type` as a variable, as some of
//! Karmada's do, and the next call sees none of it.

use std::rc::Rc;

use mlua::chunk::Compiler;
use mlua::{Error, Function, Lua, LuaString, MultiValue, Result, Table, Value};

use super::sandbox::{Limit, Meter, is_out_of_memory, message};

const BASE: &str = "assert error ipairs next pairs select tonumber tostring type unpack";
const MODULES: [(&str, &str); 4] = [
    ("string", "byte char len lower reverse sub upper"),
    ("table", "concat getn insert maxn remove"),
    ("os", "date time"),
    (
        "math",
        "abs acos asin atan atan2 ceil cos cosh deg exp floor fmod frexp ldexp log log10 max min modf pi pow rad \
         random randomseed sin sinh sqrt tan tanh",
    ),
];

/// Luau's own comparison is not interrupted, however long the strings. This one is, as it returns.
const SORT: &str = "local sort = ... return function(list, less) \
    sort(list, function(a, b) if less then return (less(a, b)) end return a < b end) end";
/// Between two interrupts, a search can take as many steps as the lengths of its text and pattern multiplied.
const LONGEST_SEARCH: usize = 100_000_000;
const LONGEST_WORD: usize = 64;

pub struct Library {
    base: Table,
    modules: Vec<(&'static str, Table)>,
    /// The metatable of strings.
    strings: Table,
    copy: Function,
    seed: Function,
}

impl Library {
    pub fn new(lua: &Lua, meter: &Rc<Meter>) -> Result<Self> {
        let own = |module: &str| lua.globals().get::<Table>(module);
        let pick = |from: Table, names: &str| {
            let entries = names.split(' ').map(|name| Ok((name, from.get::<Value>(name)?)));
            lua.create_table_from(entries.collect::<Result<Vec<_>>>()?)
        };
        let copy: Function = own("table")?.get("clone")?;

        let mut modules = Vec::new();
        for (name, members) in MODULES {
            let (from, module) = (own(name)?, pick(own(name)?, members)?);
            match name {
                "string" => add_string_functions(lua, &from, &module)?,
                "table" => {
                    let sort = lua.load(SORT).set_name("=sort").set_compiler(Compiler::new().set_debug_level(0));
                    module.set("sort", sort.call::<Function>(from.get::<Function>("sort")?)?)?;
                }
                "math" => {
                    module.set("huge", f64::MAX)?;
                    module.set("mod", from.get::<Function>("fmod")?)?;
                }
                _ => {}
            }
            modules.push((name, module));
        }

        let base = pick(lua.globals(), BASE)?;
        base.set("_VERSION", "Lua 5.1")?;
        // What it prints could be a Secret's.
        base.set("print", lua.create_function(|_, ()| Ok(()))?)?;
        add_protected_calls(lua, &base, meter)?;
        let (mut loadable, load) = (modules.clone(), copy.clone());
        loadable.push(("kube", super::kube::module(lua)?));
        let require = move |_: &Lua, wanted: LuaString| {
            let wanted = word(&wanted)?;
            match loadable.iter().find(|(name, _)| *name == wanted) {
                Some((_, module)) => load.call::<Table>(module),
                None => Err(Error::runtime(format!("there is no module {wanted:?}; only \"kube\" can be required"))),
            }
        };
        base.set("require", lua.create_function(require)?)?;

        let strings = lua.type_metatable::<LuaString>().ok_or_else(|| Error::runtime("strings have no metatable"))?;
        Ok(Self { base, modules, strings, copy, seed: own("math")?.get("randomseed")? })
    }

    /// The globals of one call.
    pub fn globals(&self) -> Result<Table> {
        let globals: Table = self.copy.call(&self.base)?;
        for (name, shared) in &self.modules {
            globals.raw_set(*name, self.copy.call::<Table>(shared)?)?;
        }
        globals.raw_set("_G", &globals)?;
        self.strings.raw_set("__index", globals.raw_get::<Table>("string")?)?;
        self.seed.call::<()>(0)?;
        Ok(globals)
    }
}

/// A quantity or a name. Its copies are outside the VM, where the limit on memory does not count them.
pub fn word(text: &LuaString) -> Result<String> {
    if text.as_bytes().len() > LONGEST_WORD {
        return Err(Error::runtime(format!("a quantity or a name is longer than {LONGEST_WORD} bytes")));
    }
    Ok(text.to_string_lossy())
}

fn add_string_functions(lua: &Lua, from: &Table, module: &Table) -> Result<()> {
    for (name, own) in [("find", "find"), ("match", "match"), ("gmatch", "gmatch"), ("gfind", "gmatch")] {
        let search: Function = from.get(own)?;
        let bounded = move |_: &Lua, (text, pattern, start, plain): (Value, Value, Value, Value)| {
            let length = |value: &Value| value.as_string().map_or(1, |text| text.as_bytes().len());
            if length(&text).saturating_mul(length(&pattern)) > LONGEST_SEARCH {
                return Err(Error::runtime(format!("string.{name}: the text and the pattern are too long")));
            }
            search.call::<MultiValue>((text, pattern, start, plain))
        };
        module.set(name, lua.create_function(bounded)?)?;
    }

    // Karmada's is Go's, which has %v, and takes nil and booleans for %s.
    let format: Function = from.get("format")?;
    let lenient = move |lua: &Lua, (form, mut values): (String, MultiValue)| {
        for value in values.iter_mut().filter(|value| value.is_nil() || value.is_boolean()) {
            *value = Value::String(lua.create_string(value.to_string()?)?);
        }
        let parts: Vec<_> = form.split("%%").map(|part| part.replace("%v", "%s")).collect();
        format.call::<Value>((parts.join("%%"), values))
    };
    module.set("format", lua.create_function(lenient)?)
}

/// `pcall` and `xpcall`, which catch no lack of memory, and give the errors of Rust's functions as text.
fn add_protected_calls(lua: &Lua, base: &Table, meter: &Rc<Meter>) -> Result<()> {
    let (pcall, meter): (Function, _) = (lua.globals().get("pcall")?, meter.clone());
    let protected = lua.create_function(move |lua, arguments: MultiValue| {
        let mut results: MultiValue = pcall.call(arguments)?;
        let failed = results.front() == Some(&Value::Boolean(false));
        if let Some(error) = results.get_mut(1).filter(|_| failed) {
            let exhausted = match &*error {
                Value::Error(cause) => is_out_of_memory(cause),
                other => other.as_string().is_some_and(|text| *text == "not enough memory"),
            };
            if exhausted {
                meter.passed.set(Some(Limit::Memory));
            } else if let Value::Error(cause) = error {
                *error = Value::String(lua.create_string(message(cause))?);
            }
        }
        Ok(results)
    })?;
    base.set("pcall", &protected)?;
    let handled = move |_: &Lua, (body, handler): (Function, Function)| {
        let mut results: MultiValue = protected.call(body)?;
        let failed = results.front() == Some(&Value::Boolean(false));
        if let Some(error) = results.get_mut(1).filter(|_| failed) {
            *error = handler.call(&*error)?;
        }
        Ok(results)
    };
    base.set("xpcall", lua.create_function(handled)?)
}
