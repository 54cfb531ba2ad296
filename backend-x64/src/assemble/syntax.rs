//! AT&T syntax: text to labels, data and instructions with their arguments.

use super::mnemonics::{self, Family};
use super::registers::Register;
use crate::encode::{NO_REG, RIP, Size};
use codegen::asm::{Align, Value, evaluate, is_name_character};

use ir::Target;

const RSP: u8 = 4;

pub enum Statement<'a> {
    Label(&'a str),
    /// What a directive or a prefix puts into the code.
    Data(Vec<u8>),
    Align(Align),
    Instruction(Instruction<'a>),
}

impl<'a> Statement<'a> {
    pub fn label(&self) -> Option<&'a str> {
        if let Statement::Label(name) = self { Some(name) } else { None }
    }
}

pub struct Instruction<'a> {
    pub text: &'a str,
    pub family: Family,
    pub suffix: Option<Size>,
    /// Whether a `*` comes before the argument.
    pub is_indirect: bool,
    /// As written: the destination is the last.
    pub arguments: Vec<Argument<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument<'a> {
    Register(Register),
    Immediate(Value<'a>),
    Memory(Memory<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory<'a> {
    /// The prefix byte of `%fs:` or `%gs:`.
    pub segment: Option<u8>,
    pub displacement: Value<'a>,
    pub base: u8,
    pub index: u8,
    pub scale: u8,
    /// Whether the registers have 32 bits.
    pub is_narrow: bool,
}

impl<'a> Memory<'a> {
    /// What it says if it has no registers, as the target of a branch has none.
    pub fn as_plain_value(&self) -> Option<Value<'a>> {
        (self.segment.is_none() && self.base == NO_REG && self.index == NO_REG).then_some(self.displacement)
    }
}

impl<'a> Argument<'a> {
    pub fn name(&self) -> Option<&'a str> {
        match self {
            Argument::Register(_) => None,
            Argument::Immediate(value) | Argument::Memory(Memory { displacement: value, .. }) => value.name,
        }
    }
}

pub fn parse(mut text: &str, target: Target) -> Result<Vec<Statement<'_>>, String> {
    let mut statements = Vec::new();
    while !text.is_empty() {
        let end = text.find(['\n', ';', '#']).unwrap_or(text.len());
        let end = text[..end].find("/*").unwrap_or(end);
        let (line, rest) = text.split_at(end);
        parse_line(line.trim(), target, &mut statements)?;
        let closer = match rest.as_bytes().first() {
            Some(b'/') => "*/",
            Some(b';') => ";",
            _ => "\n",
        };
        text = rest.split_once(closer).map_or("", |(_, after)| after);
    }
    Ok(statements)
}

fn parse_line<'a>(
    mut line: &'a str,
    target: Target,
    statements: &mut Vec<Statement<'a>>,
) -> Result<(), String> {
    while !line.is_empty() {
        let rest = line.trim_start_matches(is_name_character);
        let (word, rest) = (&line[..line.len() - rest.len()], rest.trim_start());
        let mnemonic = word.to_ascii_lowercase();
        if let Some(after) = rest.strip_prefix(':').filter(|_| !word.is_empty()) {
            statements.push(Statement::Label(word));
            line = after.trim_start();
        } else if let Some(prefix) = mnemonics::prefix(&mnemonic) {
            statements.push(Statement::Data(vec![prefix]));
            line = rest;
        } else if word.starts_with('.') {
            codegen::asm::raise_error(word, rest)?;
            statements.push(match Align::parse(&mnemonic, rest, target) {
                Some(align) => Statement::Align(align?),
                None => Statement::Data(parse_directive(&mnemonic, rest)?),
            });
            break;
        } else {
            let shown = if word.is_empty() { line } else { word };
            let (family, suffix) =
                mnemonics::look_up(&mnemonic).ok_or_else(|| format!("unsupported instruction `{shown}`"))?;
            let is_indirect = matches!(family, Family::Branch(_)) && rest.starts_with('*');
            let parse =
                |text| parse_argument(text).ok_or_else(|| format!("invalid operand `{text}` in `{line}`"));
            let arguments =
                split_list(&rest[usize::from(is_indirect)..]).map(parse).collect::<Result<_, _>>()?;
            statements.push(Statement::Instruction(Instruction {
                text: line,
                family,
                suffix,
                is_indirect,
                arguments,
            }));
            break;
        }
    }
    Ok(())
}

/// Splits at the commas outside brackets.
fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).filter(move |_| !text.is_empty())
}

fn parse_directive(name: &str, list: &str) -> Result<Vec<u8>, String> {
    let size = match name {
        ".byte" => Size::Byte,
        ".word" | ".short" | ".2byte" => Size::Word,
        ".long" | ".int" | ".4byte" => Size::Long,
        ".quad" | ".8byte" => Size::Quad,
        ".att_syntax" if matches!(list, "" | "prefix") => return Ok(Vec::new()),
        _ => return Err(format!("unsupported directive `{name}`")),
    };
    let mut bytes = Vec::new();
    for item in split_list(list) {
        let number = evaluate(item).and_then(Value::constant).and_then(|number| narrow(number, size));
        let number = number.ok_or_else(|| format!("invalid value `{item}` for `{name}`"))?;
        bytes.extend_from_slice(&number.to_le_bytes()[..size.bits() as usize / 8]);
    }
    Ok(bytes)
}

/// The number as a signed one of that size, if it fits there signed or unsigned.
pub fn narrow(number: i64, size: Size) -> Option<i64> {
    let unused = 64 - size.bits();
    let signed = number << unused >> unused;
    (signed == number || (number as u64) << unused >> unused == number as u64).then_some(signed)
}

fn parse_register(text: &str) -> Option<Register> {
    let name = text.strip_prefix('%')?;
    Register::named(name).or_else(|| Register::named(&name.to_ascii_lowercase()))
}

fn parse_argument(text: &str) -> Option<Argument<'_>> {
    if let Some(value) = text.strip_prefix('$') {
        return evaluate(value).map(Argument::Immediate);
    }
    parse_register(text).map(Argument::Register).or_else(|| parse_memory(text).map(Argument::Memory))
}

/// `%segment:displacement(%base, %index, scale)`, of which every part is optional.
fn parse_memory(text: &str) -> Option<Memory<'_>> {
    let (segment, text) = match text.split_once(':') {
        Some(("%fs", rest)) => (Some(0x64), rest),
        Some(("%gs", rest)) => (Some(0x65), rest),
        _ => (None, text),
    };
    let bracketed = text.strip_suffix(')').and_then(|text| text.rsplit_once('('));
    let (displacement, registers) =
        bracketed.filter(|(_, inside)| inside.contains('%')).unwrap_or((text, ""));
    // `4+%0` becomes `4+(%rax)` when the operand has no displacement of its own.
    let displacement = displacement.trim_end().trim_end_matches('+');
    let is_omitted = displacement.is_empty() && !registers.is_empty();
    let displacement = if is_omitted { Value::default() } else { evaluate(displacement)? };

    let mut parts = registers.split(',').map(str::trim);
    let mut size = None;
    let mut register = |name: &str| match parse_register(name) {
        _ if name.is_empty() => Some(NO_REG),
        None if name == "%rip" => Some(RIP),
        Some(Register::General(number, its @ (Size::Long | Size::Quad))) => {
            (*size.get_or_insert(its) == its).then_some(number)
        }
        _ => None,
    };
    let base = register(parts.next()?)?;
    let index = register(parts.next().unwrap_or(""))?;
    let factor = parts.next().map_or(Some(1), |text| evaluate(text)?.constant())?;
    let scale = [1, 2, 4, 8].iter().position(|&it| it == factor)? as u8;
    let is_valid = parts.next().is_none() && !matches!(index, RSP | RIP) && (base != RIP || index == NO_REG);
    is_valid.then_some(Memory {
        segment,
        displacement,
        base,
        index,
        scale,
        is_narrow: size == Some(Size::Long),
    })
}
