//! The text of a map file, in the columns that GNU ld gives it.

use std::fmt::Write;

use link::Image;

use crate::tables::section_name;

/// It is empty unless the link was asked for a map.
pub(crate) fn text(image: &Image<'_>) -> String {
    let mut text = String::new();
    for &(section, extent) in image.layout.sections.iter().filter(|_| !image.map.is_empty()) {
        let name = section_name(section);
        let _ = writeln!(text, "\n{name:<15} {:#018x} {:#10x}", extent.address, extent.size);
        for piece in image.map.iter().filter(|piece| piece.section == section) {
            let _ = writeln!(
                text,
                " {name:<14} {:#018x} {:#10x} {}",
                piece.address,
                piece.size,
                piece.file.escape_debug()
            );
            for (address, symbol) in &piece.symbols {
                let _ = writeln!(text, "{:16}{address:#018x}{:16}{}", "", "", symbol.escape_ascii());
            }
        }
    }
    if text.is_empty() { text } else { format!("Linker script and memory map\n{text}") }
}
