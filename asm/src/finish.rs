//! Turns the assembler's state at the end of the text into an `Assembly`.

use link::{Binding, Reloc, RelocKind, SymbolKind};
use object::elf;

use crate::Role;
use crate::assembler::Assembler;
use crate::assembly::{self, Assembly, Place};
use crate::expression::Expr;
use crate::fixups::Relocation;
use crate::scan::{Parsed, shown};
use crate::symbols::{Attributes, Meaning, SymbolId};

/// The assembly so far, and the number that each symbol has there.
struct Output {
    assembly: Assembly,
    numbers: Vec<Option<u32>>,
}

impl Assembler<'_> {
    pub fn finish(&mut self, name: &str) -> Assembly {
        self.settle_aliases();
        self.lay_out();
        if !self.has_failed() {
            let result = self.write_frames().and_then(|()| self.write_lines());
            self.check(self.source.location, result);
        }
        self.settle_aliases();
        let assembly = Assembly {
            name: name.into(),
            target: self.target,
            role: self.options.role,
            ..Assembly::default()
        };
        let mut output = Output { assembly, numbers: vec![None; self.symbols.all.len()] };
        self.add_sections(&mut output.assembly);
        self.add_symbols(&mut output);
        if !self.has_failed() {
            self.add_relocations(&mut output);
        }
        if self.options.role == Role::FileScope {
            output.assembly.definitions = self.definitions();
        }
        output.assembly
    }

    /// Makes a label of each name for a place, so that the linker can be told of it.
    fn settle_aliases(&mut self) {
        for id in self.symbols.ids() {
            let Meaning::Equal(expr) = self.symbols[id].meaning else { continue };
            let Some(value) = self.evaluate(expr).ok().filter(|value| value.minus.is_none()) else {
                continue;
            };
            let Some((target, mut position)) = value.plus.and_then(|it| Some((it, self.position_of(it)?)))
            else {
                continue;
            };
            if self.symbols[id].name.is_empty() || self.weak_targets.contains(&target) {
                continue;
            }
            position.offset = position.offset.wrapping_add_signed(value.number);
            let (kind, size) = (self.symbols[target].attributes.kind, self.symbols[target].size);
            let symbol = &mut self.symbols[id];
            (symbol.meaning, symbol.attributes.kind, symbol.size) =
                (Meaning::Label(position), symbol.attributes.kind.or(kind), symbol.size.or(size));
        }
    }

    /// The first symbols stand for the sections.
    fn add_sections(&mut self, assembly: &mut Assembly) {
        for number in 0..self.sections.all.len() as u32 {
            let ((size, bytes), section) = (self.contents(number), &self.sections.all[number as usize]);
            let follows =
                section.follows.and_then(|it| self.position_of(it)).map(|it| self.sections.section_of(it));
            let (identity, traits, align) = (section.identity.clone(), section.traits, section.align);
            assembly.sections.push(assembly::Section {
                identity,
                traits,
                follows,
                bytes,
                size,
                align,
                relocs: Vec::new(),
            });
            assembly
                .symbols
                .push(assembly::Symbol { place: Place::Section(number, 0), ..Default::default() });
        }
    }

    fn is_temporary(&self, name: &[u8]) -> bool {
        matches!(name, [] | [b'.', b'L', ..] | [b'.', b'.', ..])
            || self.is_macho() && matches!(name, [b'L' | b'l', ..])
    }

    fn add_symbols(&mut self, output: &mut Output) {
        for target in std::mem::take(&mut self.weak_targets) {
            if !self.symbols.is_defined(target) {
                self.symbols[target].attributes.binding.get_or_insert(Binding::Weak);
            }
        }
        for id in self.symbols.ids() {
            let symbol = &self.symbols[id];
            // In C, the other `asm` of the file may name any label.
            let is_wanted = match symbol.meaning {
                _ if symbol.attributes != Attributes::default() && !self.is_temporary(&symbol.name) => true,
                Meaning::Label(_) if self.options.role != Role::File => !symbol.name.is_empty(),
                Meaning::Label(_) => !self.is_temporary(&symbol.name) || symbol.attributes.is_visible(),
                Meaning::Equal(value) => {
                    self.options.role == Role::FileScope
                        && !symbol.name.is_empty()
                        && self.known(value).is_none()
                }
                _ => false,
            };
            if is_wanted {
                let result = self.number_of(id, output).map(|_| ());
                self.check(self.symbols[id].location, result);
            }
        }
        for (id, mut name) in std::mem::take(&mut self.versions) {
            // `@@@` means the default version if this file defines the symbol.
            if let Some(at) = memchr::memmem::find(&name, b"@@@") {
                let is_defined = self.symbols.is_defined(id) || self.options.role != Role::File;
                name.drain(at..at + if is_defined { 1 } else { 2 });
            }
            let result = self.number_of(id, output).map(|of| {
                output.assembly.symbols.push(assembly::Symbol {
                    name,
                    place: Place::Version(of),
                    ..Default::default()
                })
            });
            self.check(self.source.location, result);
        }
    }

    /// Adds a symbol to the output, unless it is there.
    fn number_of(&self, id: SymbolId, output: &mut Output) -> Parsed<u32> {
        if let Some(number) = output.numbers[id.0 as usize] {
            return Ok(number);
        }
        let (symbol, value) = (&self.symbols[id], self.evaluate(Expr::symbol(id))?);
        let mut attributes = symbol.attributes;
        let place = match (symbol.meaning, value.plus, value.minus) {
            (Meaning::Undefined, ..) => Place::Undefined,
            (Meaning::Common { align }, ..) => Place::Common(align),
            (Meaning::Label(position), ..) => {
                let section = self.sections.section_of(position);
                if self.sections.all[section as usize].traits.flags.contains(elf::SHF_TLS) {
                    attributes.kind = Some(SymbolKind::ThreadLocal);
                }
                Place::Section(section, self.sections.offset_of(position))
            }
            (_, None, None) => Place::Absolute(value.number),
            (_, Some(target), None) => Place::Alias(self.number_of(target, output)?, value.number),
            _ => return Err(format!("the value of {} is not known", shown(&symbol.name))),
        };
        let size = symbol.size.map(|size| {
            self.known(size).ok_or_else(|| format!("the size of {} is not known", shown(&symbol.name)))
        });
        let (name, is_temporary) =
            (symbol.name.to_vec(), self.is_temporary(&symbol.name) && !attributes.is_visible());
        let size = size.transpose()?.map(|size| (size as u64).min(link::MAX_SIZE));
        output.assembly.symbols.push(assembly::Symbol {
            name,
            attributes,
            place,
            size,
            is_temporary,
            is_used: false,
        });
        Ok(*output.numbers[id.0 as usize].insert(output.assembly.symbols.len() as u32 - 1))
    }

    fn add_relocations(&mut self, output: &mut Output) {
        for fixup in std::mem::take(&mut self.fixups) {
            let (section, offset) =
                (self.sections.section_of(fixup.position) as usize, self.sections.offset_of(fixup.position));
            let result = match output.assembly.sections[section].bytes.get_mut(offset as usize..) {
                Some(field @ [_, ..]) => self.apply(fixup, field),
                _ => Err("this section can hold only zeros".into()),
            };
            let reloc =
                result.and_then(|it| it.map(|it| self.reloc(it, section, offset as u32, output)).transpose());
            let result = reloc.map(|reloc| output.assembly.sections[section].relocs.extend(reloc));
            self.check(fixup.location, result);
        }
        output
            .assembly
            .sections
            .iter_mut()
            .for_each(|section| section.relocs.sort_by_key(|reloc| reloc.offset));
    }

    /// A local label is named by its section, unless the linker must know the very symbol.
    fn reloc(
        &self,
        relocation: Relocation,
        section: usize,
        offset: u32,
        output: &mut Output,
    ) -> Parsed<Reloc> {
        let Relocation { kind, symbol, addend } = relocation;
        if self.is_macho()
            && kind == RelocKind::Rel64
            && self.sections.all[section].identity.name != b".eh_frame"
        {
            return Err("Mach-O objects with a distance of 64 bits are not supported".into());
        }
        let (it, position) = (self.symbols[symbol].attributes, self.position_of(symbol));
        let is_plain = !it.is_visible()
            && it.kind != Some(SymbolKind::Indirect)
            && takes_address(kind)
            && !self.is_macho();
        let by_section = position
            .map(|it| (self.sections.section_of(it), self.sections.offset_of(it)))
            .filter(|&(section, _)| {
                is_plain
                    && (addend == 0
                        || !self.sections.all[section as usize].traits.flags.contains(elf::SHF_MERGE))
            });
        let (number, addend) = match by_section {
            Some((section, offset)) => (section, addend.wrapping_add_unsigned(offset)),
            None => (self.number_of(symbol, output)?, addend),
        };
        let symbol = &mut output.assembly.symbols[number as usize];
        symbol.is_used = true;
        if is_thread_local(kind) {
            symbol.attributes.kind = Some(SymbolKind::ThreadLocal);
        }
        Ok(Reloc { offset, symbol: number, kind, addend })
    }
}

fn takes_address(kind: RelocKind) -> bool {
    use RelocKind::*;
    matches!(
        kind,
        Abs64 | Abs32 | Abs32Signed | Rel32 | Rel64 | Call32 | Aarch64(link::aarch64::Subject::Address, _)
    )
}

fn is_thread_local(kind: RelocKind) -> bool {
    use {RelocKind::*, link::aarch64::Subject};
    kind.is_thread_local()
        || matches!(kind, TlsGeneralDynamic | TlsLocalDynamic | TlsDescriptor | TlsDescriptorCall)
        || matches!(kind, Aarch64(Subject::TlsDescriptor | Subject::TlsIndex, _))
}
