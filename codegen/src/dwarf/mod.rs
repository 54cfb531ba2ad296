//! Writes DWARF 4 for compiled functions, with gimli.
//!
//! Those that have a source get lines, scopes and variables, in one compilation unit for each translation unit.
//! Linear in the size of the code, times the depth of scopes. The unwind table is apart from that, in `frames`.

mod frames;
mod types;
mod unit;

use gimli::write::{Address, Dwarf, EndianVec, RelocateWriter, Relocation, RelocationTarget, Sections};
use gimli::{Encoding, Format, LittleEndian};
use ir::source::{Body, Line};
use ir::{Decls, Sym};

use crate::Code;
pub use frames::FrameState;
pub(crate) use frames::{frame_rules, rules_as_text};

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

/// What a debugger should know of one function's code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    /// Each with the offset from which it holds, in order.
    pub lines: Vec<(u32, Line)>,
    pub source: Option<Body>,
    /// For each of the source's variables, its slot's offset from the frame pointer.
    pub offsets: Vec<Option<i32>>,
}

pub struct Section {
    pub name: &'static str,
    pub bytes: Vec<u8>,
    pub fields: Vec<Field>,
}

/// A number of 4 or 8 bytes that the linker fills in.
pub struct Field {
    pub offset: u32,
    pub bytes: u8,
    pub base: Base,
    pub addend: i64,
}

pub enum Base {
    Symbol(Sym),
    /// Where this object's part of the section of that name starts.
    Section(&'static str),
}

#[derive(Clone, Copy)]
struct Function<'a> {
    sym: Sym,
    size: u32,
    notes: &'a Notes,
}

fn address(sym: Sym, offset: u32) -> Address {
    Address::Symbol { symbol: sym.index(), addend: offset.into() }
}

#[derive(Clone)]
struct Writer {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl RelocateWriter for Writer {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

/// The sections for those functions that have notes. Without sources there are none.
pub fn sections<'a>(decls: &Decls, functions: impl IntoIterator<Item = (Sym, &'a Code)>) -> Vec<Section> {
    let noted = |(sym, code): (Sym, &'a Code)| {
        Some(Function { sym, size: code.text_size, notes: code.notes.as_ref()? })
    };
    let functions: Vec<_> =
        functions.into_iter().filter_map(noted).filter(|function| function.size > 0).collect();
    if decls.units.is_empty() {
        return Vec::new();
    }
    let mut by_unit = vec![Vec::new(); decls.units.len()];
    for &function in &functions {
        if let Some(source) = &function.notes.source {
            by_unit[source.scopes[0].unit as usize].push((function, source));
        }
    }
    let mut dwarf = Dwarf::new();
    for (number, functions) in (0..).zip(&by_unit) {
        dwarf.units.add(unit::write(decls, number, functions));
    }
    let mut sections = Sections::new(Writer { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
    dwarf.write(&mut sections).expect("every offset fits in 32 bits, and every entry that is named exists");
    collect(sections)
}

fn collect(mut sections: Sections<Writer>) -> Vec<Section> {
    let field = |relocation: &Relocation| Field {
        offset: relocation.offset as u32,
        bytes: relocation.size,
        base: match relocation.target {
            RelocationTarget::Symbol(index) => Base::Symbol(Sym::new(index)),
            RelocationTarget::Section(id) => Base::Section(id.name()),
        },
        addend: relocation.addend,
    };
    let mut all = Vec::new();
    let Ok(()) = sections.for_each_mut(|id, writer| {
        let (bytes, fields) = (writer.bytes.take(), writer.relocations.iter().map(field).collect());
        all.extend((!bytes.is_empty()).then_some(Section { name: id.name(), bytes, fields }));
        Ok::<_, std::convert::Infallible>(())
    });
    all
}
