//! Prints the contents of a piece: its instructions, with labels and the rules for unwinding, and then its data.

use std::collections::BTreeMap;
use std::fmt::Write;

use ir::{Arch, Target};
use link::aarch64::{Field, Subject};
use link::{Binding, Place, Reloc, RelocKind, Section, SymbolKind};

use super::Printer;
use super::data::{byte_list, sum};
use crate::Code;
use crate::dwarf::rules_as_text;

/// Stands in an instruction's text for the place or the symbol that it refers to.
pub const NAME: &str = "\u{1}";

/// What may ask an assembler for a longer encoding than its own.
const WISHES: [&str; 4] = ["", "{vex3} ", "{disp8} ", "{disp32} "];

/// Reads the instruction at the start of some code, which has this offset. It may have a field that the linker fills,
/// at an offset of its own.
pub type Decode = fn(&[u8], u64, Option<u32>) -> Decoded;

pub struct Decoded {
    pub length: usize,
    /// Empty if it is no instruction.
    pub text: String,
    /// The offset that `NAME` stands for, unless that is the linker's to fill.
    pub target: Option<u64>,
}

struct Instruction {
    offset: u64,
    decoded: Decoded,
    reloc: Option<Reloc>,
}

impl Instruction {
    /// Whether it is a jump of x86-64 that an assembler would shorten if it could.
    fn is_long_jump(&self) -> bool {
        self.decoded.length >= 5 && self.decoded.text.starts_with('j') && !self.decoded.text.contains('*')
    }
}

/// A symbol as the instruction or the data that has this kind of relocation names it.
fn reference(name: &str, addend: i64, kind: RelocKind, is_thread_local: bool, target: Target) -> String {
    use RelocKind::*;
    let is_macho = target.system() == ir::System::Macos;
    let (before, after) = match kind {
        GotLoad32 if is_thread_local && is_macho => ("", "@TLVP"),
        GotLoad32 | GotRel32 => ("", "@GOTPCREL"),
        GotEntry64 => ("", "@GOT"),
        FromGot64 => ("", "@GOTOFF"),
        TlsOffset32 | TlsOffset64 => ("", "@TPOFF"),
        TlsBlockOffset32 | TlsBlockOffset64 => ("", "@DTPOFF"),
        TlsGotRel32 => ("", "@GOTTPOFF"),
        TlsGeneralDynamic => ("", "@TLSGD"),
        TlsLocalDynamic => ("", "@TLSLD"),
        TlsDescriptor => ("", "@TLSDESC"),
        Aarch64(subject, field) => asm::aarch64::spelling(subject, field, is_macho, is_thread_local),
        _ => ("", ""),
    };
    sum(&format!("{before}{name}{after}"), addend)
}

impl Printer<'_> {
    pub(super) fn contents(&mut self, number: u32, compiled: Option<&Code>) {
        let piece = &self.object.pieces[number as usize];
        let relocs = self.object.relocs_of(piece);
        let code_size = compiled
            .map_or(if piece.section == Section::Text { piece.bytes.len() } else { 0 }, |it| {
                it.text_size as usize
            });
        let mut labels: BTreeMap<u64, String> = BTreeMap::new();
        for &(offset, symbol) in &self.symbols[number as usize] {
            _ = writeln!(labels.entry(offset.min(piece.size)).or_default(), "{}:", &self.names[symbol]);
        }
        let instructions = self.decode_all(&piece.bytes[..code_size], relocs, &labels);
        let starts = |offset: u64| {
            offset >= code_size as u64 || instructions.binary_search_by_key(&offset, |it| it.offset).is_ok()
        };
        let own = relocs
            .iter()
            .filter(|it| it.offset as usize >= code_size)
            .filter_map(|it| self.place_within(number, it));
        let mut places: Vec<u64> =
            instructions.iter().filter_map(|it| it.decoded.target).chain(own).collect();
        places.retain(|&offset| offset <= piece.size && starts(offset));
        places.sort_unstable();
        places.dedup();
        places.iter().for_each(|&offset| {
            _ = writeln!(labels.entry(offset).or_default(), "{}:", self.label(number, offset))
        });
        let rules = compiled.and_then(|it| it.frame_rules.as_deref()).filter(|_| code_size > 0);
        for (offset, rule) in rules.into_iter().flat_map(|rules| rules_as_text(rules, code_size as u32)) {
            _ = writeln!(labels.entry(offset.into()).or_default(), "    {rule}");
        }
        for (nth, instruction) in instructions.iter().enumerate() {
            self.out += &labels.remove(&instruction.offset).unwrap_or_default();
            let is_forced = self.must_stay_long(number, &instructions, nth);
            self.instruction(number, instruction, &places, is_forced);
        }
        self.data(number, code_size as u64, labels, &places);
    }

    fn label(&self, piece: u32, offset: u64) -> String {
        let owner = self.symbols[piece as usize]
            .first()
            .map(|it| &self.names[it.1])
            .filter(|name| !name.starts_with('"'));
        format!(
            "{}{}.{offset:x}",
            if self.is_macho { "L" } else { ".L" },
            owner.map_or(format!("piece{piece}"), String::from)
        )
    }

    /// The offset that a field refers to, if that is within its own piece of code and nothing can replace it.
    fn place_within(&self, piece: u32, reloc: &Reloc) -> Option<u64> {
        let Place::Piece { piece: own, offset } = self.object.symbols[reloc.symbol as usize].place else {
            return None;
        };
        let is_code = self.object.pieces[piece as usize].section == Section::Text;
        (own == piece && is_code && reloc.kind == RelocKind::Abs64 && reloc.addend > 0)
            .then(|| offset + reloc.addend as u64)
    }

    /// No instruction reaches over a symbol, or into the middle of a field.
    fn decode_all(&self, code: &[u8], relocs: &[Reloc], labels: &BTreeMap<u64, String>) -> Vec<Instruction> {
        let (mut instructions, mut offset) = (Vec::new(), 0);
        while offset < code.len() {
            let end = labels
                .range(offset as u64 + 1..)
                .next()
                .map_or(code.len(), |(&at, _)| code.len().min(at as usize));
            let next = &relocs[relocs.partition_point(|it| (it.offset as usize) < offset)..];
            let mut decoded = (self.decode)(
                &code[offset..end],
                offset as u64,
                next.first().map(|it| it.offset - offset as u32),
            );
            let fields = &next[..next.partition_point(|it| (it.offset as usize) < offset + decoded.length)];
            if let [first, ..] = fields
                && (fields.len() > 1
                    || !decoded.text.contains(NAME) && !matches!(first.kind, RelocKind::Aarch64(..)))
            {
                let before = first.offset as usize - offset;
                decoded = Decoded {
                    length: if before > 0 { before } else { first.kind.width().max(1) as usize },
                    text: String::new(),
                    target: None,
                };
            }
            let reloc = fields.first().copied().filter(|it| (it.offset as usize) < offset + decoded.length);
            let length = decoded.length;
            instructions.push(Instruction { offset: offset as u64, decoded, reloc });
            offset += length;
        }
        instructions
    }

    /// Whether an assembler might find that the short form reaches, if it made all the jumps on the way short.
    fn must_stay_long(&self, piece: u32, instructions: &[Instruction], nth: usize) -> bool {
        const SAVED: u64 = 4;
        let jump = &instructions[nth];
        match (jump.reloc.map(|it| self.object.symbols[it.symbol as usize].place), jump.decoded.target) {
            _ if !jump.is_long_jump() => false,
            (Some(Place::Piece { piece: other, .. }), _) => {
                self.sections[other as usize] == self.sections[piece as usize]
            }
            (_, Some(target)) if target.abs_diff(jump.offset) < 4 * 128 => {
                let other = instructions.partition_point(|it| it.offset < target);
                let jumps = instructions[nth.min(other)..nth.max(other)]
                    .iter()
                    .filter(|it| it.is_long_jump())
                    .count() as u64;
                target.abs_diff(jump.offset).saturating_sub(SAVED * jumps) <= 128 + 2
            }
            _ => false,
        }
    }

    fn reference(&self, name: &str, reloc: Reloc, addend: i64) -> String {
        let is_thread_local = self.object.symbols[reloc.symbol as usize].kind == SymbolKind::ThreadLocal;
        reference(name, addend, reloc.kind, is_thread_local, self.object.target)
    }

    /// On AArch64, the direct form of a step that finds a local symbol through the global offset table. GNU as would
    /// name the symbol by its section, and GNU ld then drops the offset.
    fn without_got(&self, reloc: Reloc, bytes: &[u8]) -> Option<String> {
        let RelocKind::Aarch64(Subject::GotEntry, field) = reloc.kind else { return None };
        let word = u32::from_le_bytes(*bytes.first_chunk()?);
        let direct = Reloc { kind: RelocKind::Aarch64(Subject::Address, field), ..reloc };
        let name = self.reference(&self.names[reloc.symbol], direct, reloc.addend);
        match field {
            _ if self.object.symbols[reloc.symbol as usize].binding != Binding::Local => None,
            Field::Page21 => Some(format!("adrp    x{}, {name}", word & 31)),
            Field::Low12 { .. } => Some(format!("add     x{}, x{}, {name}", word & 31, word >> 5 & 31)),
            _ => None,
        }
    }

    fn instruction(&mut self, piece: u32, instruction: &Instruction, places: &[u64], is_forced: bool) {
        let Instruction { offset, decoded: Decoded { length, ref text, target }, reloc } = *instruction;
        let bytes = &self.object.pieces[piece as usize].bytes[offset as usize..][..length];
        if let Some(line) = reloc.and_then(|it| self.without_got(it, bytes)) {
            return self.line(line);
        }
        let text = if is_forced { format!("{{disp32}} {text}") } else { text.clone() };
        let [shown, tried] = match (reloc, target) {
            (Some(reloc), _) => {
                let is_absolute = matches!(
                    reloc.kind,
                    RelocKind::Abs64 | RelocKind::Abs32 | RelocKind::Abs32Signed | RelocKind::Aarch64(..)
                ) || reloc.kind.is_thread_local() && reloc.kind != RelocKind::TlsGotRel32;
                let addend = reloc.addend
                    + if is_absolute { 0 } else { offset as i64 + length as i64 - i64::from(reloc.offset) };
                [&self.names[reloc.symbol], "_x"]
                    .map(|name| text.replace(NAME, &self.reference(name, reloc, addend)))
            }
            (_, Some(target)) => {
                let distance = format!(".{:+}", target.wrapping_sub(offset) as i64);
                let label = if places.binary_search(&target).is_ok() {
                    self.label(piece, target)
                } else {
                    distance.clone()
                };
                [label, distance].map(|name| text.replace(NAME, &name))
            }
            _ => [text.clone(), text],
        };
        let own = reloc.map(|it| Reloc { offset: it.offset - offset as u32, ..it });
        if let Some(reloc @ Reloc { kind: RelocKind::Aarch64(Subject::TlsDescriptor, Field::Call), .. }) = own
        {
            self.line(format_args!(".tlsdesccall {}", &self.names[reloc.symbol].to_owned()));
            return self.line(shown);
        }
        let suits = |wish: &&str| !shown.is_empty() && self.gives(&format!("{wish}{tried}"), bytes, own);
        if let Some(wish) = WISHES.into_iter().find(suits) {
            return self.line(format_args!("{wish}{shown}"));
        }
        let comment =
            if shown.is_empty() { String::new() } else { format!(" /* {} */", shown.replace("*/", "* /")) };
        let (before, rest) = bytes.split_at(own.map_or(length, |it| it.offset as usize));
        match (before.first_chunk(), self.object.target.arch()) {
            (Some(word), Arch::Aarch64) => {
                self.line(format_args!(".inst   {:#010x}{comment}", u32::from_le_bytes(*word)))
            }
            _ if before.is_empty() => {}
            _ => self.line(byte_list(before) + &comment),
        }
        if let Some(reloc) = own {
            let name = if reloc.kind == RelocKind::Call32 {
                format!("{}@PLT", &self.names[reloc.symbol])
            } else {
                self.names[reloc.symbol].into()
            };
            self.field(reloc, &self.reference(&name, reloc, reloc.addend));
            rest.get(reloc.kind.width() as usize..)
                .filter(|it| !it.is_empty())
                .into_iter()
                .for_each(|rest| self.line(byte_list(rest)));
        }
    }

    /// The rest of a piece, from `offset` on.
    fn data(&mut self, number: u32, mut offset: u64, mut labels: BTreeMap<u64, String>, places: &[u64]) {
        let piece = &self.object.pieces[number as usize];
        let mut relocs = self.object.relocs_of(piece).to_vec();
        relocs.retain(|it| u64::from(it.offset) >= offset);
        relocs.sort_by_key(|it| std::cmp::Reverse(it.offset));
        loop {
            while let Some(label) = labels.first_entry().filter(|it| *it.key() <= offset) {
                self.out += &label.remove();
            }
            if let Some(reloc) = relocs.pop_if(|it| u64::from(it.offset) <= offset) {
                let own = self.place_within(number, &reloc).filter(|it| places.binary_search(it).is_ok());
                let target = own.map_or_else(
                    || self.reference(&self.names[reloc.symbol], reloc, reloc.addend),
                    |it| self.label(number, it),
                );
                self.field(reloc, &target);
                offset += u64::from(reloc.kind.width());
                continue;
            }
            if offset >= piece.size {
                return;
            }
            let stops = [labels.keys().next().copied(), relocs.last().map(|it| it.offset.into())];
            let end = stops.into_iter().flatten().fold(piece.size, u64::min);
            let [from, to] = [offset, end].map(|it| it.min(piece.bytes.len() as u64) as usize);
            self.bytes(&piece.bytes[from..to], end - offset, piece.section == Section::Text);
            offset = end;
        }
    }

    /// Whether `text` assembles to the instruction of these bytes, with their length and their relocation.
    fn gives(&self, text: &str, bytes: &[u8], reloc: Option<Reloc>) -> bool {
        let options = asm::Options { target: self.object.target, ..asm::Options::default() };
        // A linker treats these alike.
        let plain = |it: &Reloc| {
            let kind = match it.kind {
                RelocKind::GotLoad32 => RelocKind::GotRel32,
                RelocKind::Abs32Signed => RelocKind::Abs32,
                kind => kind,
            };
            (it.offset, kind, it.addend)
        };
        let meaning = |bytes: &[u8]| {
            Some((self.decode)(bytes, 0, None)).map(|it| (bytes.len(), it.length, it.text, it.target))
        };
        asm::assemble(&options, "", text.as_bytes()).is_ok_and(|(it, _)| {
            (it.code().0 == bytes || meaning(it.code().0) == meaning(bytes))
                && it.relocs().iter().map(plain).eq(reloc.iter().map(plain))
        })
    }
}
