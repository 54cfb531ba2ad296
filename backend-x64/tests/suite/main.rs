//! Tests of the encoder against iced-x86, and of compiled operations against the host's arithmetic.

mod encoding;
#[cfg(all(target_arch = "x86_64", unix))]
mod machine;
#[cfg(all(target_arch = "x86_64", unix))]
#[path = "../../../checks/operations.rs"]
mod operations;
