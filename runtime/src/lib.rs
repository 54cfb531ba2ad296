//! The C runtime and headers that bootlift embeds.
//!
//! The build script compiles the runtime to IR, indexed by symbol. A compile decodes only the functions
//! and variables that the program reaches, and parses no C of the runtime's. What a lifted command needs
//! is there as machine code too. Only a seed holds the [`sources`].

mod compile;
pub mod layout;
pub mod portable;
mod sources;
mod table;

use ir::binary::Library;
use ir::merge::Provider;
use ir::{Linkage, Symbol, SymbolKind, Target};

/// The file that the runtime's definitions come from, as messages name it.
pub const NAME: &str = "the runtime";

/// The public headers, sorted by their names, such as `sys/types.h`.
static HEADERS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

static X86_64_LINUX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/x86_64-linux.ir"));
static AARCH64_LINUX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/aarch64-linux.ir"));
static X86_64_MACOS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/x86_64-macos.ir"));
static AARCH64_MACOS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/aarch64-macos.ir"));
static WASM32_WASI: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/wasm32-wasip1.ir"));

/// A program that replaces one of these must get every call of it, since it frees what the runtime allocates.
const ALLOCATOR: [&str; 9] = [
    "malloc",
    "calloc",
    "realloc",
    "reallocarray",
    "free",
    "aligned_alloc",
    "memalign",
    "posix_memalign",
    "malloc_usable_size",
];

/// The text of the header that `#include <name>` means.
pub fn header(name: &str) -> Option<&'static [u8]> {
    let index = HEADERS.binary_search_by_key(&name, |&(name, _)| name).ok()?;
    Some(HEADERS[index].1)
}

/// Supplies a program with what it needs of the runtime, but for the names that other objects define.
pub fn provider(target: Target, defined_elsewhere: &dyn Fn(&str) -> bool) -> Provider<'_> {
    Provider::new(NAME, library(target), is_replaceable, defined_elsewhere)
}

fn library(target: Target) -> Library<'static> {
    Library::Encoded(match target {
        _ if !ir::IS_WHOLE => return sources::library(),
        Target::X86_64Linux => X86_64_LINUX,
        Target::Aarch64Linux => AARCH64_LINUX,
        Target::X86_64Macos => X86_64_MACOS,
        Target::Aarch64Macos => AARCH64_MACOS,
        Target::Wasm32Wasi => WASM32_WASI,
    })
}

/// A program's own uses of a name always get its own definition. The runtime's uses get it only in these
/// cases, because ISO C lets a program have a `write` or an `index` that means something else entirely.
fn is_replaceable(symbol: &Symbol) -> bool {
    symbol.linkage == Linkage::Weak
        || symbol.kind == SymbolKind::Data
        || symbol.name.starts_with("__")
        || ALLOCATOR.contains(&symbol.name.as_str())
}
