//! The two streams. A reader that has gone, as `head` does, must not stop a command that is half done.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};
use std::sync::atomic::{AtomicBool, Ordering};

static CLOSED: AtomicBool = AtomicBool::new(false);

/// A line of the result.
pub fn say(line: impl Display) {
    CLOSED.fetch_or(writeln!(stdout().lock(), "{line}").is_err(), Ordering::Relaxed);
}

/// Whether the result's reader has gone, for a command that would otherwise never end.
pub fn is_closed() -> bool {
    CLOSED.load(Ordering::Relaxed)
}

/// A result that brings its own line ends.
pub fn verbatim(bytes: &[u8]) {
    let _ = stdout().write_all(bytes).and_then(|()| stdout().flush());
}

/// A line for the person: progress, a warning or an error.
pub fn warn(line: impl Display) {
    let _ = writeln!(stderr().lock(), "{line}");
}
