//! The local fleet, the conformance runner and the benchmark.
