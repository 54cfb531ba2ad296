//! The IR's text: what parses and verifies must print as a text that does both too, and then prints the same.

use ir::text::{parse, print_module};
use ir::verify_module;

pub fn ir_text(input: &[u8]) {
    let Ok(module) = parse(&String::from_utf8_lossy(input)) else { return };
    if verify_module(&module).is_err() {
        return;
    }
    let text = print_module(&module);
    let again = parse(&text).unwrap_or_else(|error| panic!("{error}, in the printed text:\n{text}"));
    verify_module(&again).unwrap_or_else(|error| panic!("{error}, in the printed text:\n{text}"));
    assert_eq!(print_module(&again), text);
}
