//! The inline assembler: the text of a GNU `asm` statement to machine code.
//!
//! `template` puts the operands into the text, `syntax` reads the AT&T statements, `mnemonics` says what
//! each instruction is, and `integer` and `vector` encode it. This file lays out labels and jumps. Labels
//! are local to one statement. Whatever is not known is refused by name.

mod emit;
mod integer;
mod mnemonics;
mod registers;
mod syntax;
mod template;
#[cfg(test)]
mod tests;
mod vector;

use codegen::asm::{Bound, Labels, Value};
use codegen::{Reloc, RelocKind};
use ir::Sym;

use crate::encode::{Address, Encoder, Opcode, Size, fits_byte, pad_with_nops};
use emit::{Emitter, INVALID_OPERANDS};
use mnemonics::{Branch, Family};
use syntax::{Argument, Instruction, Statement};

pub use registers::register_number;

type Operand = codegen::asm::Operand<Address>;

/// Appends the statement's code to `out`, and gives the alignment that its start must have.
pub fn assemble(out: &mut Encoder, bound: &Bound<Address>) -> Result<u32, String> {
    let text = bound.text(template::print, true)?;
    let statements = syntax::parse(&text, bound.decls.target)?;
    let symbol = |name: &str| bound.symbol(name, |address| address.symbol.map(|(_, sym)| sym));
    let mut layout = Layout {
        statements: &statements,
        labels: Labels::of(statements.iter().map(Statement::label))?,
        attempts: 0,
        symbol: &symbol,
        offsets: vec![0; statements.len()],
        is_far: vec![false; statements.len()],
        uses: Vec::new(),
    };
    // Jumps start short and only ever grow, so this ends.
    let (start, first_reloc) = (out.bytes.len(), out.relocs.len());
    while !layout.attempt(out)? {
        out.bytes.truncate(start);
        out.relocs.truncate(first_reloc);
        layout.attempts += 1;
    }
    Ok(statements
        .iter()
        .map(|it| if let Statement::Align(align) = it { align.bytes } else { 1 })
        .fold(1, u32::max))
}

/// A field at `offset` that holds its distance from a label, plus `addend`. Statements go by index.
struct LabelUse {
    statement: usize,
    label: usize,
    offset: usize,
    addend: i32,
    is_byte: bool,
}

/// What a name in the text stands for.
#[derive(Clone, Copy)]
enum Target {
    Label(usize),
    Symbol(Sym),
}

/// Stands for a label while an instruction is encoded, so that its relocation shows where the field is.
const LABEL: Sym = Sym(u32::MAX);

/// After this many attempts every jump that can be is made long, which keeps the time linear.
const MAX_ATTEMPTS: u32 = 12;

struct Layout<'a> {
    statements: &'a [Statement<'a>],
    labels: Labels<'a>,
    attempts: u32,
    symbol: &'a dyn Fn(&str) -> Option<Sym>,
    offsets: Vec<usize>,
    is_far: Vec<bool>,
    uses: Vec<LabelUse>,
}

impl Layout<'_> {
    /// Returns false if a jump turned out to need its long form.
    fn attempt(&mut self, out: &mut Encoder) -> Result<bool, String> {
        for (index, statement) in self.statements.iter().enumerate() {
            self.offsets[index] = out.bytes.len();
            match statement {
                Statement::Label(_) => {}
                Statement::Data(bytes) => out.raw(bytes),
                Statement::Align(align) => {
                    let count = align.padding(out.bytes.len() - self.offsets[0]);
                    match align.fill {
                        Some(fill) => out.bytes.extend(std::iter::repeat_n(fill, count)),
                        None => pad_with_nops(&mut out.bytes, count),
                    }
                }
                Statement::Instruction(instruction) => self
                    .instruction(out, index, instruction)
                    .map_err(|problem| format!("{problem} in `{}`", instruction.text))?,
            }
        }
        let mut settled = true;
        for LabelUse { statement, label, offset, addend, is_byte } in self.uses.drain(..) {
            let distance = (self.offsets[label] as i32 - offset as i32).wrapping_add(addend);
            let len = if is_byte { 1 } else { 4 };
            out.bytes[offset..offset + len].copy_from_slice(&distance.to_le_bytes()[..len]);
            if is_byte && !fits_byte(distance) {
                self.is_far[statement] = true;
                settled = false;
            }
        }
        Ok(settled)
    }

    fn resolve(&self, name: &str, statement: usize) -> Result<Target, String> {
        let label = self.labels.find(name, statement);
        let target = label.map(Target::Label).or_else(|| (self.symbol)(name).map(Target::Symbol));
        target.ok_or_else(|| format!("unknown label or symbol `{name}`"))
    }

    fn instruction(
        &mut self,
        out: &mut Encoder,
        index: usize,
        instruction: &Instruction,
    ) -> Result<(), String> {
        let Instruction { family, suffix, ref arguments, .. } = *instruction;
        let mut names = arguments.iter().filter_map(Argument::name);
        let target = names.next().map(|name| self.resolve(name, index)).transpose()?;
        if names.next().is_some() {
            return Err("more than one symbol".into());
        }
        let symbol = target.map(|target| if let Target::Symbol(sym) = target { sym } else { LABEL });
        match (family, &arguments[..]) {
            (Family::Branch(branch), [Argument::Memory(memory)]) if !instruction.is_indirect => {
                let (Some(target), Some(Value { number, .. })) = (target, memory.as_plain_value()) else {
                    return Err(INVALID_OPERANDS.into());
                };
                let offset = i32::try_from(number).map_err(|_| INVALID_OPERANDS)?;
                if self.direct_branch(out, index, branch, target, offset)? {
                    return Ok(());
                }
            }
            _ => Emitter { out, symbol, suffix }.instruction(family, arguments)?,
        }
        if let Some(Target::Label(label)) = target {
            let relative = |reloc: &mut Reloc| matches!(reloc.kind, RelocKind::Rel32 | RelocKind::Call32);
            let reloc = out.relocs.pop_if(relative).ok_or("a label that is not relative to %rip")?;
            let offset = reloc.offset as usize;
            self.uses.push(LabelUse {
                statement: index,
                label,
                offset,
                addend: reloc.addend,
                is_byte: false,
            });
        }
        Ok(())
    }

    /// Returns whether it took the short form, which leaves no relocation.
    fn direct_branch(
        &mut self,
        out: &mut Encoder,
        statement: usize,
        branch: Branch,
        target: Target,
        offset: i32,
    ) -> Result<bool, &'static str> {
        let (short, far) = match branch {
            Branch::Call => (None, Some(Opcode::one(0xe8))),
            Branch::Jump => (Some(0xeb), Some(Opcode::one(0xe9))),
            Branch::If(condition) => (Some(0x70 + condition), Some(Opcode::two(0x80 + condition))),
            Branch::Short(opcode) => (Some(opcode), None),
        };
        let is_far = self.is_far[statement] || self.attempts >= MAX_ATTEMPTS && far.is_some();
        if let (Some(opcode), Target::Label(label), false) = (short, target, is_far) {
            out.raw(&[opcode, 0]);
            let addend = offset.wrapping_sub(1);
            self.uses.push(LabelUse { statement, label, offset: out.bytes.len() - 1, addend, is_byte: true });
            return Ok(true);
        }
        out.op_plus_reg(far.ok_or("a target out of reach")?, Size::Long, 0);
        let symbol = if let Target::Symbol(sym) = target { sym } else { LABEL };
        out.field(RelocKind::Call32, symbol, offset.wrapping_sub(4));
        Ok(false)
    }
}
