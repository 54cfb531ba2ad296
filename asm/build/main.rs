//! Writes the table of x86-64's instructions from iced-x86's. That one is built when a program starts, which would
//! take longer than a small compile.

#[allow(dead_code, reason = "only the assembler reads the table")]
#[path = "../src/x86/form.rs"]
mod form;
mod forms;
mod names;

use std::fmt::Write;
use std::path::Path;

use form::Mnemonic;

fn main() {
    let table = forms::Table::read();
    let (mut text, mut choices, mut mnemonics) = (String::new(), Vec::<u16>::new(), Vec::new());
    let mut known = std::collections::BTreeMap::new();
    let mut buckets = vec![0; form::BUCKET_COUNT];
    for (name, meaning) in names::all(&table) {
        let forms = *known.entry(meaning.forms).or_insert_with_key(|forms| {
            choices.extend(forms);
            ((choices.len() - forms.len()) as u16, choices.len() as u16)
        });
        let start = text.len() as u16;
        text += &name;
        mnemonics.push(Mnemonic { name: (start, text.len() as u16), forms, immediate: meaning.immediate });
        let free = form::buckets_for(name.as_bytes()).find(|&at| buckets[at] == 0).expect("it has no end");
        buckets[free] = mnemonics.len();
    }
    let mut source = format!("static NAMES: &[u8] = b{text:?};\nstatic CHOICES: &[u16] = &{choices:?};\n");
    _ = writeln!(source, "static MNEMONICS: &[Mnemonic] = &{mnemonics:?};");
    _ = writeln!(source, "static BUCKETS: &[u16] = &{buckets:?};");
    let kinds = [form::ABSENT].into_iter().chain(table.slots[1..].iter().map(|slot| slot.kinds()));
    _ = writeln!(source, "static KINDS: &[u16] = &{:?};", Vec::from_iter(kinds));
    _ = writeln!(source, "static SLOTS: &[Slot] = {{ use {{Class::*, Role::*}}; &{:?} }};", table.slots);
    _ = writeln!(source, "static FORMS: &[Form] = {{ use Scheme::*; &{:?} }};", table.forms);
    let folder = std::env::var_os("OUT_DIR").expect("cargo names the folder");
    std::fs::write(Path::new(&folder).join("x86.rs"), source).expect("the table can be written");
    println!("cargo::rerun-if-changed=build");
}
