//! The inline assembler: the text of a GNU `asm` statement to machine code.
//!
//! This file puts the operands into the text, splits it into statements and resolves names. `syntax`
//! reads an instruction's arguments, and `data`, `memory` and `control` encode it. Labels are local to
//! one statement. Whatever is not known is refused by name.

mod control;
mod data;
mod memory;
mod syntax;
#[cfg(test)]
mod tests;

use codegen::asm::{Align, Bound, Labels, OPERAND_SYMBOL, Value, is_name_character};
use codegen::{Encoding, RelocKind};
use ir::Sym;

use crate::encode::Encoder;
use syntax::Argument;
pub use syntax::allocator_register;

/// One in memory is at the address in the register of that number.
type Operand = codegen::asm::Operand<u8>;

enum Statement<'a> {
    Label(&'a str),
    Instruction(&'a str),
    Align(Align),
}

impl<'a> Statement<'a> {
    fn label(&self) -> Option<&'a str> {
        if let Statement::Label(name) = self { Some(name) } else { None }
    }
}

/// What a name in the text stands for.
#[derive(Clone, Copy)]
enum Target {
    /// At this distance from the instruction.
    Label(i32),
    Symbol(Sym, i32),
}

/// One instruction being encoded.
struct Line<'a> {
    mnemonic: &'a str,
    arguments: &'a [Argument<'a>],
    /// Of the one argument that is a name, if it has a meaning.
    target: Option<Target>,
    out: &'a mut Encoder,
}

/// What a family of instructions makes of a line: nothing if the mnemonic is not its own, and no word if
/// the arguments do not suit it.
type Encoded = Option<Option<u32>>;

impl Line<'_> {
    /// Gives `word`, for the linker to complete with the target.
    fn relocated(&mut self, word: u32, kind: RelocKind) -> Option<u32> {
        let Target::Symbol(sym, addend) = self.target? else { return None };
        self.out.reloc(kind, sym, addend);
        Some(word)
    }
}

/// Appends the statement's code to `out`, and gives the alignment that its start must have.
pub fn assemble(out: &mut Encoder, bound: &Bound<u8>) -> Result<u32, String> {
    let text = bound.text(print, false)?;
    let statements = split(&text, bound.decls.target)?;
    let labels = Labels::of(statements.iter().map(|(_, it)| it.label()))?;
    let mut start_align = 1;
    for (index, (offset, statement)) in statements.iter().enumerate() {
        if let Statement::Align(align) = statement {
            let count = align.padding(*offset as usize);
            match align.fill {
                Some(fill) => out.bytes.extend(std::iter::repeat_n(fill, count)),
                None => Encoder::pad(&mut out.bytes, count),
            }
            start_align = start_align.max(align.bytes);
        }
        let Statement::Instruction(text) = statement else { continue };
        let resolve = |value: Value| {
            let (name, addend) = (value.name?, i32::try_from(value.number).ok()?);
            match labels.find(name, index) {
                Some(label) => addend.checked_add(statements[label].0 - offset).map(Target::Label),
                None if name == "." => Some(Target::Label(addend)),
                None => bound.symbol(name, |_| None).map(|sym| Target::Symbol(sym, addend)),
            }
        };
        let word = encode(out, text, resolve)?;
        out.put(word, &[]);
    }
    Ok(start_align)
}

fn encode(out: &mut Encoder, text: &str, resolve: impl Fn(Value) -> Option<Target>) -> Result<u32, String> {
    let (written, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let (mnemonic, arguments) = (&written.to_ascii_lowercase(), &syntax::arguments(rest)[..]);
    let target = arguments.last().and_then(Argument::named).and_then(resolve);
    let mut line = Line { mnemonic, arguments, target, out };
    let encoded = line.data().or_else(|| line.memory()).or_else(|| line.control());
    let word = encoded.ok_or_else(|| format!("unsupported instruction `{written}`"))?;
    word.ok_or_else(|| format!("invalid or unsupported operands in `{text}`"))
}

/// Each statement with its offset, which is known at once because every instruction is one word.
fn split(mut text: &str, target: ir::Target) -> Result<Vec<(i32, Statement<'_>)>, String> {
    let separator = if target == ir::Target::Aarch64Macos { "%%" } else { ";" };
    let (mut statements, mut offset) = (Vec::new(), 0);
    while !text.is_empty() {
        let end = text.find(['\n', ';']).unwrap_or(text.len());
        let end =
            ["//", "/*", separator].iter().filter_map(|opener| text[..end].find(opener)).min().unwrap_or(end);
        let (mut line, rest) = (text[..end].trim(), &text[end..]);
        while let Some((name, after)) = line.split_once(':').filter(|it| it.0.chars().all(is_name_character))
        {
            statements.push((offset, Statement::Label(name)));
            line = after.trim_start();
        }
        let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        codegen::asm::raise_error(name, arguments)?;
        if let Some(align) = Align::parse(&name.to_ascii_lowercase(), arguments, target).transpose()? {
            statements.push((offset, Statement::Align(align)));
            offset += align.padding(offset as usize) as i32;
        } else if !line.is_empty() {
            statements.push((offset, Statement::Instruction(line)));
            offset += 4;
        }
        // A `;` that does not separate starts a comment.
        let closers = [("/*", "*/"), (separator, separator)];
        let closer = closers.into_iter().find(|it| rest.starts_with(it.0)).map_or("\n", |it| it.1);
        text = rest.split_once(closer).map_or("", |(_, after)| after);
    }
    Ok(statements)
}

fn print(operand: Operand, index: usize, modifier: Option<char>) -> Option<String> {
    Some(match (operand, modifier) {
        (Operand::Register { reg, .. }, None) => {
            format!("{}{}", if reg.is_float() { 'v' } else { 'x' }, reg.number())
        }
        (Operand::Register { reg, .. }, Some(size @ ('w' | 'x'))) if !reg.is_float() => {
            format!("{size}{}", reg.number())
        }
        (Operand::Register { reg, .. }, Some(size @ ('b' | 'h' | 's' | 'd' | 'q'))) if reg.is_float() => {
            format!("{size}{}", reg.number())
        }
        (Operand::Register { reg, .. }, Some('a')) if !reg.is_float() => format!("[x{}]", reg.number()),
        (Operand::Memory(base), None) => format!("[x{base}]"),
        (Operand::Number(0), Some(size @ ('w' | 'x'))) => format!("{size}zr"),
        (Operand::Number(value), None | Some('c' | 'w' | 'x')) => value.to_string(),
        (Operand::Number(value), Some('n')) => value.wrapping_neg().to_string(),
        (Operand::Symbol(_, offset), None | Some('c')) => format!("{OPERAND_SYMBOL}{index}{offset:+}"),
        _ => return None,
    })
}
