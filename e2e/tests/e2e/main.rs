//! The end-to-end tests: every conformance case, and a module for each topic that needs Rust.

mod admission;
mod budget;
mod demo;
mod harness;
mod leadership;
mod processes;

fn main() -> std::process::ExitCode {
    harness::main(vec![
        ("admission", admission::tests()),
        ("budget", budget::tests()),
        ("demo", demo::tests()),
        ("leadership", leadership::tests()),
        ("processes", processes::tests()),
    ])
}
