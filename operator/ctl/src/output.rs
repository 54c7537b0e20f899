//! The two streams. A reader that has gone, as `head` does, must not stop a command that is half done.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};

/// A line of the result.
pub fn say(line: impl Display) {
    let _ = writeln!(stdout().lock(), "{line}");
}

/// A line for the person: progress, a warning or an error.
pub fn warn(line: impl Display) {
    let _ = writeln!(stderr().lock(), "{line}");
}
