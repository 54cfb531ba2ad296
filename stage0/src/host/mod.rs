//! All that the compiler asks of the machine it runs on: files, streams, threads and a clock.

mod bytes;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod cache_folder;
#[cfg(not(target_family = "wasm"))]
mod execute;
#[cfg(target_os = "linux")]
pub(crate) mod guest;
mod interface;
#[cfg(not(target_family = "wasm"))]
mod limits;
#[cfg(not(target_family = "wasm"))]
mod mapping;
#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(not(target_family = "wasm"))]
mod new_file;
mod reading;
#[cfg(not(target_family = "wasm"))]
mod threads;
#[cfg(target_family = "wasm")]
mod wasi;

pub use bytes::Bytes;
#[cfg(target_os = "linux")]
pub(crate) use execute::own_arguments;
pub use interface::{FileInfo, Finished, Host, Stream, WriteMode};
#[cfg(not(target_family = "wasm"))]
pub use mapping::map_inputs;
#[cfg(not(target_family = "wasm"))]
pub use native::Native;
#[cfg(target_os = "linux")]
pub(crate) use reading::MAX_FILE_SIZE;
pub(crate) use reading::{cannot_read, describe};
#[cfg(target_family = "wasm")]
pub use wasi::Wasi;
