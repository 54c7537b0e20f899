//! Lua scripts. Each has a thread and a VM of its own while it is in use, so none waits for another.

mod convert;
mod kube;
mod library;
mod sandbox;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use pennant_crds::config::Operation;
use tokio::sync::oneshot;

use crate::hook::{Answer, Cause, Failure, Request};
use sandbox::Sandbox;

#[cfg(panic = "abort")]
compile_error!("Luau's errors are C++ exceptions that pass through Rust; with panic = \"abort\" each would be fatal");

const IDLE: Duration = Duration::from_secs(60);
/// For the compiler's recursion and that of nested `pcall`s, both of which Luau bounds. Only what is used is resident.
const STACK: usize = 16 << 20;
/// Longer than all that the gate lets queue up. The VM checks its own limit only at calls and loops.
const BACKSTOP: Duration = Duration::from_secs(6);

type Call = (Request, oneshot::Sender<Result<Answer, Failure>>);
/// `None` while no thread runs.
type Inbox = Mutex<Option<Sender<Call>>>;

pub struct Script {
    source: Arc<str>,
    inbox: Arc<Inbox>,
}

impl Script {
    pub fn new(source: &str) -> Self {
        Self { source: source.into(), inbox: Arc::default() }
    }

    pub async fn call(&self, request: Request) -> Result<Answer, Failure> {
        let (reply, answer) = oneshot::channel();
        self.submit((request, reply)).map_err(|error| Failure::new(Cause::Unreachable, no_thread(error)))?;
        match tokio::time::timeout(BACKSTOP, answer).await {
            Ok(Ok(answer)) => answer,
            _ => Err(sandbox::Limit::Time.failure(None)),
        }
    }

    fn submit(&self, call: Call) -> std::io::Result<()> {
        let mut inbox = self.inbox.lock();
        if inbox.is_none() {
            let ((sender, calls), source, shared) = (mpsc::channel(), self.source.clone(), Arc::downgrade(&self.inbox));
            worker().spawn(move || serve(&source, &calls, &shared))?;
            *inbox = Some(sender);
        }
        _ = inbox.as_ref().map(|sender| sender.send(call));
        Ok(())
    }
}

fn worker() -> thread::Builder {
    thread::Builder::new().name("lua".to_owned()).stack_size(STACK)
}

fn no_thread(error: std::io::Error) -> String {
    format!("cannot start a thread for it: {error}")
}

/// Ends when the script is dropped or idle.
fn serve(source: &str, calls: &Receiver<Call>, inbox: &std::sync::Weak<Inbox>) {
    // Under the lock, so that no call arrives after the last look.
    let close = || {
        let inbox = inbox.upgrade()?;
        let mut sender = inbox.lock();
        calls.try_recv().inspect_err(|_| *sender = None).ok()
    };
    let mut sandbox = None;
    while let Some((request, reply)) = calls.recv_timeout(IDLE).ok().or_else(close) {
        if !reply.is_closed() {
            let vm = sandbox.take().unwrap_or_else(|| Sandbox::new(source));
            _ = reply.send(vm.as_ref().map_err(Failure::clone).and_then(|vm| vm.call(&request)));
            sandbox = Some(vm).filter(|vm| !vm.as_ref().is_ok_and(Sandbox::is_spent));
        }
    }
}

/// Compiles a script, and runs none of it.
pub fn check_script(operation: Operation, source: &str) -> Result<(), String> {
    let compiled = thread::scope(|scope| {
        let compiler = worker().spawn_scoped(scope, || sandbox::compile(source)).map_err(no_thread)?;
        compiler.join().map_err(|_| "the compiler failed".to_owned())
    })?;
    match compiled {
        Err(Failure { line: Some(line), problem, .. }) => Err(format!("line {line}: {problem}")),
        Err(Failure { problem, .. }) => Err(problem),
        Ok(_) if source.contains(operation.function()) => Ok(()),
        Ok(_) => Err(format!("must define the function {}", operation.function())),
    }
}
