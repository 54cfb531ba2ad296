//! Tests of compiled functions, run under qemu. They need `aarch64-linux-gnu-gcc` and `qemu-aarch64`.

mod machine;
#[path = "../../../checks/operations.rs"]
mod operations;
mod reach;
