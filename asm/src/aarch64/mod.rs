//! AArch64: the base set, floats, NEON, and the extensions for cryptography, CRC and atomics.
//!
//! `operands` reads what is written. `forms.txt` lists the instructions, `table` reads that list, and `fields` puts
//! each operand into its bits.

mod fields;
mod immediates;
mod names;
mod operands;
mod table;

use fields::Word;
pub use immediates::{bitmask, float_immediate};
use link::aarch64::{Field as Bits, Subject};
pub(crate) use names::dwarf_number;
use operands::Operand;
pub use operands::{register_named, spelling};
use rustc_hash::FxHashMap;
use table::Form;

use crate::Role;
use crate::assembler::Assembler;
use crate::directives::Handled;
use crate::expression::Expr;
use crate::fixups::Field;
use crate::scan::{self, Parsed, Scanner, shown};
use crate::symbols::{Meaning, SymbolId};

const NOP: u32 = 0xd503_201f;
const BRANCH: u32 = 0x1400_0000;

/// An instruction with an operand that will be a constant, but is not known yet.
struct Late {
    forms: &'static [Form],
    operands: Vec<Operand>,
    text: String,
}

/// A value that `ldr x0, =value` has asked for.
#[derive(Clone, Copy)]
struct Literal {
    label: SymbolId,
    size: u8,
    value: Expr,
}

#[derive(Default)]
pub(crate) struct Pending {
    late: Vec<Late>,
    /// By the run that is to hold them.
    literals: std::collections::BTreeMap<u32, Vec<Literal>>,
    labels: FxHashMap<(u32, u8, Expr), SymbolId>,
}

/// Zeros come first, if the room is no whole number of instructions.
pub fn pad_with_nops(bytes: &mut Vec<u8>, len: usize) {
    bytes.resize(bytes.len() + len % 4, 0);
    bytes.extend(std::iter::repeat_n(NOP.to_le_bytes(), len / 4).flatten());
}

fn encode(forms: &[Form], operands: &[Operand]) -> Option<Word> {
    forms.iter().find_map(|form| fields::encode(form, operands))
}

impl Assembler<'_> {
    pub(crate) fn aarch64_directive(&mut self, name: &str, text: &mut Scanner) -> Handled {
        Some(match name {
            "inst" => {
                self.list(text, |this, text| this.expression(text).and_then(|value| this.put_value(4, value)))
            }
            "ltorg" | "pool" => self.write_literals(),
            "unreq" => text.symbol_name().map(|name| _ = self.register_names.remove(&*name)),
            "tlsdesccall" => self
                .expression(text)
                .map(|value| self.add_fixup(0, Field::Aarch64(Subject::TlsDescriptor, Bits::Call), value)),
            // It only says that a function keeps more registers, which matters for lazy binding alone.
            "variant_pcs" => text.symbol_name().map(|_| ()),
            _ => return None,
        })
    }

    pub(crate) fn aarch64_instruction(&mut self, mut text: Scanner) -> Parsed {
        let (whole, written) = (text.rest, text.name());
        if text.eat_word(".req") {
            let own = text.name();
            let own = self.register_names.get(own).copied().unwrap_or_else(|| scan::Word::of(own));
            self.register_names.insert(written.into(), own);
            return text.end();
        }
        let (name, mut operands) = (scan::Word::of(written), Vec::with_capacity(5));
        // Apple writes the arrangement of all vectors once, behind the name.
        let (name, arrangement) = match name.iter().position(|&byte| byte == b'.') {
            Some(dot) if table::find(&name).is_none() => (&name[..dot], &name[dot..]),
            _ => (&name[..], &[][..]),
        };
        let forms = table::find(name).ok_or_else(|| format!("unknown instruction {}", shown(whole)))?;
        let has_target = forms.iter().all(Form::has_target);
        self.list(&mut text, |this, text| match has_target && !text.rest.contains(&b',') {
            // A symbol may have the name of a register.
            true => this.immediate(text).map(|target| operands.push(target)),
            false => this.aarch64_operand(text, (name, arrangement), &mut operands),
        })?;
        text.end()?;
        if !self.sections.here().offset.is_multiple_of(4) {
            self.align(4, 4, None)?;
        }
        let section = self.sections.section();
        section.align = section.align.max(4);
        let word = match encode(forms, &operands) {
            Some(word) => word,
            None if operands.iter_mut().filter_map(Operand::value).any(|it| it.symbol.is_some()) => {
                self.add_fixup(0, Field::Late(self.aarch64.late.len() as u32), Expr::default());
                self.aarch64.late.push(Late { forms, operands, text: shown(whole) });
                Word::default()
            }
            None => return Err(format!("invalid operands in {}", shown(whole))),
        };
        word.open
            .into_iter()
            .for_each(|(subject, bits, value)| self.add_fixup(0, Field::Aarch64(subject, bits), value));
        self.sections.put(&word.bits.to_le_bytes());
        Ok(())
    }

    pub(crate) fn encode_late(&self, number: u32, bytes: &mut [u8]) -> Parsed {
        let Late { forms, operands, text } = &self.aarch64.late[number as usize];
        let mut operands = operands.clone();
        for value in operands.iter_mut().filter_map(Operand::value) {
            *value = self.known(*value).map_or(*value, Expr::number);
        }
        let word = encode(forms, &operands).filter(|word| word.open.is_none());
        bytes[..4]
            .copy_from_slice(&word.ok_or_else(|| format!("invalid operands in {text}"))?.bits.to_le_bytes());
        Ok(())
    }

    /// The label that the value will have among the next literals of this section.
    fn literal(&mut self, size: u8, value: Expr) -> Expr {
        let (run, Pending { literals, labels, .. }) = (self.sections.current, &mut self.aarch64);
        let known = labels.get(&(run, size, value)).copied().filter(|&label| !self.symbols.is_defined(label));
        Expr::symbol(known.unwrap_or_else(|| {
            let label = self.symbols.unnamed(Meaning::Undefined);
            labels.insert((run, size, value), label);
            literals.entry(run).or_default().push(Literal { label, size, value });
            label
        }))
    }

    fn write_literals(&mut self) -> Parsed {
        let mut literals = self.aarch64.literals.remove(&self.sections.current).unwrap_or_default();
        literals.sort_by_key(|it| it.size);
        for Literal { label, size, value } in literals {
            self.align(size.into(), size.into(), Some(crate::sections::Pattern::ZERO))?;
            self.symbols[label].meaning = Meaning::Label(self.sections.here());
            self.put_value(size, value)?;
        }
        Ok(())
    }

    pub(crate) fn write_all_literals(&mut self) {
        while let Some((&run, _)) = self.aarch64.literals.first_key_value() {
            self.sections.current = run;
            // A function goes on behind its statement.
            let end = (self.options.role == Role::Statement && run == 0)
                .then(|| self.symbols.unnamed(Meaning::Undefined));
            if let Some(end) = end {
                self.add_fixup(0, Field::Aarch64(Subject::Address, Bits::Jump), Expr::symbol(end));
                self.sections.put(&BRANCH.to_le_bytes());
            }
            let result = self.write_literals();
            end.into_iter().for_each(|end| self.symbols[end].meaning = Meaning::Label(self.sections.here()));
            self.check(self.source.location, result);
        }
    }
}
