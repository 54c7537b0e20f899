//! One script's VM, and the limits of a call.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, Lua, LuaOptions, MultiValue, StdLib, VmState};
use pennant_crds::config::Operation;
use serde_json::{Value, json};

use super::convert::Codec;
use super::library::Library;
use crate::hook::{Answer, Cause, Failure, Request};

const TIME: Duration = Duration::from_secs(1);
const MEMORY: usize = 64 << 20;
/// Above this the line is noted at every step, since a failed allocation has none, and the VM is not kept.
const MUCH_MEMORY: usize = 8 << 20;
/// What a script is called in Luau's messages.
const CHUNK: &str = "script";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Time,
    Memory,
}

impl Limit {
    pub fn failure(self, line: Option<usize>) -> Failure {
        let problem = match self {
            Self::Time => format!("it ran for more than {} s; look for an endless loop", TIME.as_secs()),
            Self::Memory => format!("it used more than {} MiB of memory", MEMORY >> 20),
        };
        Failure { cause: Cause::Overrun, line, problem }
    }
}

/// Where a call stands. Once a limit is passed every further step fails, so `pcall` cannot outlast it.
#[derive(Default)]
pub struct Meter {
    deadline: Cell<Option<Instant>>,
    line: Cell<Option<usize>>,
    pub passed: Cell<Option<Limit>>,
}

impl Meter {
    /// Luau calls this at every call, return and turn of a loop, and at every step of matching a pattern.
    fn step(&self, lua: &Lua) -> mlua::Result<VmState> {
        if self.passed.get().is_none() {
            let late = self.deadline.get().is_some_and(|deadline| Instant::now() > deadline);
            if late || lua.used_memory() > MUCH_MEMORY {
                let line_at = |level| lua.inspect_stack(level, |frame| frame.current_line())?.filter(|line| *line > 0);
                self.line.set((0..8).find_map(line_at));
            }
            self.passed.set(late.then_some(Limit::Time));
        }
        self.passed.get().map_or(Ok(VmState::Continue), |_| Err(mlua::Error::runtime("over the limit")))
    }
}

pub struct Sandbox {
    chunk: Function,
    library: Library,
    meter: Rc<Meter>,
    lua: Lua,
}

pub fn compile(source: &str) -> Result<Vec<u8>, Failure> {
    Compiler::new().compile(source.trim_start_matches('\u{feff}')).map_err(|error| {
        let message = message(&error);
        let (line, problem) = split_line(message.trim_start_matches(':'));
        Failure { cause: Cause::Wrong, line, problem: problem.to_owned() }
    })
}

impl Sandbox {
    pub fn new(source: &str) -> Result<Self, Failure> {
        Self::load(&compile(source)?).map_err(|error| failure(&error))
    }

    fn load(bytecode: &[u8]) -> mlua::Result<Self> {
        let lua = Lua::new_with(StdLib::TABLE | StdLib::STRING | StdLib::MATH | StdLib::OS, LuaOptions::default())?;
        let meter = Rc::new(Meter::default());
        let library = Library::new(&lua, &meter)?;
        let chunk = lua.load(bytecode).set_mode(ChunkMode::Binary).set_name(format!("={CHUNK}"));
        // Luau binds globals at load time, and builtins for good, unless the environment is a plain table like this.
        let chunk = chunk.set_environment(lua.create_table()?).into_function()?;
        let stepping = meter.clone();
        lua.set_interrupt(move |lua| stepping.step(lua));
        lua.set_memory_limit(MEMORY)?;
        Ok(Self { chunk, library, meter, lua })
    }

    pub fn call(&self, request: &Request) -> Result<Answer, Failure> {
        self.meter.deadline.set(Some(Instant::now() + TIME));
        self.meter.line.set(None);
        let result = self.run(request);
        if result.as_ref().is_err_and(is_out_of_memory) {
            self.meter.passed.set(Some(Limit::Memory));
        }
        match self.meter.passed.get() {
            Some(limit) => Err(limit.failure(self.meter.line.get())),
            None => result.map_err(|error| failure(&error)),
        }
    }

    /// Whether the next call needs a new VM, so that one call's garbage is not counted against another.
    pub fn is_spent(&self) -> bool {
        self.meter.passed.get().is_some() || self.lua.used_memory() > MUCH_MEMORY
    }

    fn run(&self, request: &Request) -> mlua::Result<Answer> {
        let globals = self.library.globals()?;
        self.chunk.set_environment(globals.clone())?;
        self.chunk.call::<()>(())?;
        let name = request.operation.function();
        let mlua::Value::Function(function) = globals.raw_get(name)? else {
            return Err(mlua::Error::runtime(format!("it defines no global function {name}")));
        };

        let extra = match request.operation {
            Operation::ReviseReplica => Some(json!(request.replicas)),
            _ => request.items.as_ref().map(|items| json!(items)),
        };
        let objects: Vec<&Value> = [&request.object].into_iter().chain(&request.observed).collect();
        // Scripts count on losing the empty tables of a status that they pass on, as they do under Karmada.
        let mut codec = Codec::new(&self.lua, if request.edits() { &objects } else { &[] })?;
        let objects = objects.iter().map(|object| codec.push(object, request.edits()));
        let mut arguments: MultiValue = objects.collect::<Result<_, _>>()?;
        arguments.extend(extra.as_ref().map(|extra| codec.push(extra, false)).transpose()?);
        let (first, second): (mlua::Value, mlua::Value) = function.call(arguments)?;
        let second = if request.operation == Operation::InterpretReplica { codec.pull(&second)? } else { Value::Null };
        Ok([codec.pull(&first)?, second])
    }
}

fn root(error: &mlua::Error) -> &mlua::Error {
    match error {
        mlua::Error::CallbackError { cause, .. } => root(cause),
        other => other,
    }
}

pub fn is_out_of_memory(error: &mlua::Error) -> bool {
    matches!(root(error), mlua::Error::MemoryError(_))
}

/// Without the traceback.
pub fn message(error: &mlua::Error) -> String {
    let text = match root(error) {
        mlua::Error::RuntimeError(text) | mlua::Error::SyntaxError { message: text, .. } => text.clone(),
        other => other.to_string(),
    };
    text.lines().next().unwrap_or_default().to_owned()
}

fn failure(error: &mlua::Error) -> Failure {
    let (prefix, message) = (format!("{CHUNK}:"), message(error));
    // An error from a library function has the script's line only in its traceback.
    let line = error.to_string().split(&prefix).skip(1).find_map(|rest| split_line(rest).0);
    let problem = message.strip_prefix(&prefix).map_or(message.as_str(), |rest| split_line(rest).1);
    Failure { cause: Cause::Wrong, line, problem: problem.to_owned() }
}

/// Reads `3: text`.
fn split_line(text: &str) -> (Option<usize>, &str) {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    (text[..text.len() - rest.len()].parse().ok(), rest.trim_start_matches([':', ' ']))
}
