//! The end-to-end tests: every conformance case, and a module for each topic that needs Rust.

mod admission;
mod apply;
mod budget;
mod chart;
mod clusters;
mod demo;
mod drift;
mod examples;
mod failover;
mod harness;
mod hooks;
mod leadership;
mod monitoring;
mod operator;
mod outages;
mod preview;
mod processes;
mod proxy;
mod pull;
mod retention;
mod sharing;
mod waiting;

fn main() -> std::process::ExitCode {
    harness::main(vec![
        ("admission", admission::tests()),
        ("apply", apply::tests()),
        ("budget", budget::tests()),
        ("chart", chart::tests()),
        ("clusters", clusters::tests()),
        ("demo", demo::tests()),
        ("drift", drift::tests()),
        ("examples", examples::tests()),
        ("failover", failover::tests()),
        ("hooks", hooks::tests()),
        ("leadership", leadership::tests()),
        ("monitoring", monitoring::tests()),
        ("operator", operator::tests()),
        ("outages", outages::tests()),
        ("preview", preview::tests()),
        ("processes", processes::tests()),
        ("proxy", proxy::tests()),
        ("pull", pull::tests()),
        ("retention", retention::tests()),
        ("sharing", sharing::tests()),
        ("waiting", waiting::tests()),
    ])
}
