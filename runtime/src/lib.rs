//! The C runtime and headers that bootlift embeds.

/// The public headers, sorted by their names, such as `sys/types.h`.
pub static HEADERS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// The text of the header that `#include <name>` means.
pub fn header(name: &str) -> Option<&'static [u8]> {
    let index = HEADERS.binary_search_by_key(&name, |&(name, _)| name).ok()?;
    Some(HEADERS[index].1)
}
