//! Reads a section's relocations.
//!
//! A record names a symbol or only a section. Its addend lies in the field itself, or on AArch64 in a record
//! before it. A difference of two symbols takes two records.

use link::aarch64::{Field, Subject};
use link::{Place, Reloc, RelocKind, Section, SymbolKind};
use object::LittleEndian as LE;
use object::macho::{self, RelocationInfo as Record};
use platform::Arch;

use crate::read::{Problem, Reader};

pub(crate) const ADDEND_BITS: u32 = 24;
/// A relative field of x86-64 counts from its own end.
pub(crate) const X86_64_FIELD: i64 = 4;
/// A record's `r_length` for fields of four and eight bytes.
const LONG: u8 = 2;
pub(crate) const QUAD: u8 = 3;

/// A field's piece, its offset there, and what it holds.
#[derive(Clone, Copy)]
struct Site {
    piece: usize,
    offset: u32,
    stored: i64,
}

/// The kind, and the bytes that follow the field in its instruction.
fn x86_64_kind(record: Record) -> Option<(RelocKind, i64)> {
    Some(match (record.r_type, record.r_pcrel, record.r_length) {
        (macho::X86_64_RELOC_UNSIGNED, false, QUAD) => (RelocKind::Abs64, 0),
        (macho::X86_64_RELOC_BRANCH, true, LONG) => (RelocKind::Call32, 0),
        (macho::X86_64_RELOC_SIGNED, true, LONG) => (RelocKind::Rel32, 0),
        (macho::X86_64_RELOC_SIGNED_1, true, LONG) => (RelocKind::Rel32, 1),
        (macho::X86_64_RELOC_SIGNED_2, true, LONG) => (RelocKind::Rel32, 2),
        (macho::X86_64_RELOC_SIGNED_4, true, LONG) => (RelocKind::Rel32, 4),
        _ if !record.r_extern => return None,
        (macho::X86_64_RELOC_GOT_LOAD | macho::X86_64_RELOC_TLV, true, LONG) => (RelocKind::GotLoad32, 0),
        (macho::X86_64_RELOC_GOT, true, LONG) => (RelocKind::GotRel32, 0),
        _ => return None,
    })
}

/// The logarithm of the size that an instruction loads or stores, and 0 for any other.
fn access_scale(instruction: u32) -> u8 {
    const ACCESS_MASK: u32 = 0x3b00_0000;
    const ACCESS: u32 = 0x3900_0000;
    const WHOLE_VECTOR: u32 = 0x0480_0000;
    match instruction {
        _ if instruction & ACCESS_MASK != ACCESS => 0,
        _ if instruction & WHOLE_VECTOR == WHOLE_VECTOR => 4,
        _ => (instruction >> 30) as u8,
    }
}

fn aarch64_kind(record: Record, instruction: u32) -> Option<RelocKind> {
    let low = Field::Low12 { scale: access_scale(instruction) };
    Some(match (record.r_type, record.r_length) {
        (macho::ARM64_RELOC_UNSIGNED, QUAD) => RelocKind::Abs64,
        _ if !record.r_extern || record.r_length != LONG => return None,
        (macho::ARM64_RELOC_BRANCH26, _) => RelocKind::Aarch64(Subject::Address, Field::Call),
        (macho::ARM64_RELOC_PAGE21, _) => RelocKind::Aarch64(Subject::Address, Field::Page21),
        (macho::ARM64_RELOC_PAGEOFF12, _) => RelocKind::Aarch64(Subject::Address, low),
        (macho::ARM64_RELOC_GOT_LOAD_PAGE21 | macho::ARM64_RELOC_TLVP_LOAD_PAGE21, _) => {
            RelocKind::Aarch64(Subject::GotEntry, Field::Page21)
        }
        (macho::ARM64_RELOC_GOT_LOAD_PAGEOFF12 | macho::ARM64_RELOC_TLVP_LOAD_PAGEOFF12, _) => {
            RelocKind::Aarch64(Subject::GotEntry, low)
        }
        (macho::ARM64_RELOC_POINTER_TO_GOT, _) if record.r_pcrel => RelocKind::GotRel32,
        _ => return None,
    })
}

fn unsupported(record: Record) -> Problem {
    format!("this use of relocation type {} is not supported", record.r_type.0)
}

impl Reader<'_> {
    /// The file has `symbol_count` symbols. Those behind them are the reader's own.
    pub(crate) fn add_relocations(
        &mut self,
        section: usize,
        records: &[macho::Relocation<LE>],
        symbol_count: usize,
    ) -> Result<(), Problem> {
        if self.sections[section].pieces.is_empty() {
            return Ok(());
        }
        if records
            .iter()
            .any(|raw| raw.info(LE).r_extern && raw.info(LE).r_symbolnum as usize >= symbol_count)
        {
            return Err("a relocation names a symbol that does not exist".into());
        }
        let (mut records, mut relocs) = (records.iter().map(|raw| raw.info(LE)), Vec::new());
        while let Some(record) = records.next() {
            let read = self.site(section, record).and_then(|site| {
                Ok(self.relocation(site, record, &mut records)?.map(|reloc| (site.piece, reloc)))
            });
            relocs.extend(
                read.map_err(|problem| format!("the relocation at {:#x}: {problem}", record.r_address))?,
            );
        }
        relocs.sort_by_key(|&(piece, reloc)| (piece, reloc.offset));
        for of_piece in relocs.chunk_by(|a, b| a.0 == b.0) {
            let start = self.object.relocs.len() as u32;
            self.object.relocs.extend(of_piece.iter().map(|&(_, reloc)| reloc));
            self.object.pieces[of_piece[0].0].relocs = start..self.object.relocs.len() as u32;
        }
        Ok(())
    }

    fn site(&self, section: usize, record: Record) -> Result<Site, Problem> {
        let address = self.sections[section].address + u64::from(record.r_address);
        let piece = self.piece_at(section, address)?.expect("the section has pieces");
        let offset = (address - self.starts[piece]) as u32;
        let field = self.object.pieces[piece].bytes.get(offset as usize..).unwrap_or_default();
        let stored = match record.r_length {
            LONG => field.first_chunk().map(|&bytes| i32::from_le_bytes(bytes).into()),
            QUAD => field.first_chunk().map(|&bytes| i64::from_le_bytes(bytes)),
            _ => return Err(unsupported(record)),
        };
        Ok(Site { piece, offset, stored: stored.ok_or("it lies outside its section")? })
    }

    /// Gives nothing if the field's value is known already.
    fn relocation(
        &mut self,
        site: Site,
        record: Record,
        rest: &mut impl Iterator<Item = Record>,
    ) -> Result<Option<Reloc>, Problem> {
        let mut partner = || {
            let is_same_field =
                |next: &Record| (next.r_address, next.r_length) == (record.r_address, record.r_length);
            rest.next().filter(is_same_field).ok_or("the second record of its pair is missing")
        };
        let reloc = match (self.object.target.arch(), record.r_type) {
            (Arch::X86_64, macho::X86_64_RELOC_SUBTRACTOR)
            | (Arch::Aarch64, macho::ARM64_RELOC_SUBTRACTOR) => {
                return self.difference(site, partner()?, record);
            }
            (Arch::X86_64, _) => self.x86_64(site, record)?,
            (_, macho::ARM64_RELOC_ADDEND) => {
                let unused = u32::BITS - ADDEND_BITS;
                let (reloc, addend) =
                    (self.aarch64(site, partner()?)?, (record.r_symbolnum << unused) as i32 >> unused);
                if !matches!(reloc.kind, RelocKind::Aarch64(Subject::Address, _)) {
                    return Err(unsupported(record));
                }
                Reloc { addend: addend.into(), ..reloc }
            }
            _ => self.aarch64(site, record)?,
        };
        let is_offset = reloc.kind == RelocKind::Abs64
            && self.object.pieces[site.piece].section == Section::TlsDescriptors
            && self
                .place_of(reloc.symbol)
                .is_some_and(|(piece, _)| self.object.pieces[piece].section.is_thread_local());
        Ok(Some(if is_offset { Reloc { kind: RelocKind::TlsOffset64, ..reloc } } else { reloc }))
    }

    fn x86_64(&mut self, site: Site, record: Record) -> Result<Reloc, Problem> {
        let (kind, trailing) = x86_64_kind(record).ok_or_else(|| unsupported(record))?;
        if !record.r_pcrel {
            return self.with_target(site, kind, record, site.stored);
        }
        let field = self.starts[site.piece] as i64 + i64::from(site.offset);
        let origin = if record.r_extern { 0 } else { field + X86_64_FIELD };
        let reloc = self.with_target(site, kind, record, origin + site.stored + trailing)?;
        Ok(Reloc { addend: reloc.addend - X86_64_FIELD - trailing, ..reloc })
    }

    fn aarch64(&mut self, site: Site, record: Record) -> Result<Reloc, Problem> {
        let kind = aarch64_kind(record, site.stored as u32).ok_or_else(|| unsupported(record))?;
        self.with_target(site, kind, record, if kind == RelocKind::Abs64 { site.stored } else { 0 })
    }

    /// `value` is an addend if the record names a symbol, and an address if it names a section.
    fn with_target(
        &mut self,
        site: Site,
        kind: RelocKind,
        record: Record,
        value: i64,
    ) -> Result<Reloc, Problem> {
        let reloc = Reloc { offset: site.offset, symbol: record.r_symbolnum, kind, addend: value };
        if record.r_extern {
            let thread_local: &[_] = match self.object.target.arch() {
                Arch::X86_64 => &[macho::X86_64_RELOC_TLV],
                _ => &[macho::ARM64_RELOC_TLVP_LOAD_PAGE21, macho::ARM64_RELOC_TLVP_LOAD_PAGEOFF12],
            };
            let symbol = &mut self.object.symbols[reloc.symbol as usize];
            if thread_local.contains(&record.r_type) && !symbol.is_defined() {
                symbol.kind = SymbolKind::ThreadLocal;
            }
            return Ok(reloc);
        }
        let section = (record.r_symbolnum as usize).wrapping_sub(1);
        let piece =
            self.piece_at(section, value.max(0) as u64)?.ok_or("it refers to a section that is left out")?;
        let symbol = self.object.add_label(Place::Piece { piece: piece as u32, offset: 0 });
        Ok(Reloc { symbol, addend: value.wrapping_sub(self.starts[piece] as i64), ..reloc })
    }

    fn place_of(&self, symbol: u32) -> Option<(usize, i64)> {
        let Place::Piece { piece, offset } = self.object.symbols[symbol as usize].place else { return None };
        Some((piece as usize, offset as i64))
    }

    /// What is subtracted must move with the field, or with the other symbol.
    fn difference(
        &mut self,
        site: Site,
        added: Record,
        subtracted: Record,
    ) -> Result<Option<Reloc>, Problem> {
        let kind = if added.r_length == QUAD { RelocKind::Rel64 } else { RelocKind::Rel32 };
        let reloc = self.with_target(site, kind, added, site.stored)?;
        let origin = subtracted.r_extern.then(|| self.place_of(subtracted.r_symbolnum)).flatten();
        match (origin, self.place_of(reloc.symbol)) {
            (Some((piece, origin)), _) if piece == site.piece => Ok(Some(Reloc {
                addend: reloc.addend.wrapping_add(i64::from(site.offset) - origin),
                ..reloc
            })),
            (Some((piece, origin)), Some((same, offset))) if piece == same => {
                let (value, width) = (reloc.addend.wrapping_add(offset - origin), kind.width() as usize);
                let bytes = self.object.pieces[site.piece].bytes.to_mut();
                bytes[site.offset as usize..][..width].copy_from_slice(&value.to_le_bytes()[..width]);
                Ok(None)
            }
            _ => Err("a difference of two symbols that both lie elsewhere is not supported".into()),
        }
    }
}
