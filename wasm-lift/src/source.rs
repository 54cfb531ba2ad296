//! An input file: its binary form, and the way back from an offset in that to a line of text.

use std::borrow::Cow;
use std::sync::OnceLock;

use wasmparser::{FromReader, FunctionBody, Parser, Payload, SectionLimited};
use wast::Wat;
use wast::core::{FuncKind, ModuleField, ModuleKind};
use wast::lexer::Lexer;
use wast::parser::ParseBuffer;
use wast::token::Index;

use crate::error::{Error, Problem, plain_text};
use crate::proposals;

/// What follows the magic number in a component, whatever its version.
const COMPONENT_LAYER: [u8; 2] = [1, 0];
const COMPONENT: &str = "this is a component: the component model is not supported, only core modules are";

pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\0asm")
}

pub struct Source<'a> {
    pub(crate) name: &'a str,
    pub(crate) binary: Cow<'a, [u8]>,
    text: Option<&'a str>,
    /// Looked for at the first error, and only once however many bodies fail.
    unsupported: OnceLock<Option<Error>>,
}

impl<'a> Source<'a> {
    /// Takes a module in either form. `name` is for errors.
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Result<Source<'a>, Error> {
        let mut source = Source { name, binary: bytes.into(), text: None, unsupported: OnceLock::new() };
        let Some(&first) = bytes.first() else {
            return Err(source.error_at(0, "not WebAssembly: the file is empty"));
        };
        // No text starts with a zero byte, so this takes in a damaged magic number too.
        if first == 0 {
            if is_binary(bytes) && bytes.get(6..8) == Some(&COMPONENT_LAYER) {
                return Err(source.error_at(4, COMPONENT));
            }
            if !is_binary(bytes) {
                return Err(source.error_at(0, "not WebAssembly: the magic number is missing"));
            }
            return Ok(source);
        }
        if !ir::IS_WHOLE {
            return Err(
                source.error_at(0, "no magic number, and the text format is not supported by the seed")
            );
        }
        let text = str::from_utf8(bytes).map_err(|error| {
            source
                .error_at(error.valid_up_to() as u64, "not WebAssembly: no magic number, and not UTF-8 text")
        })?;
        source.text = Some(text.strip_prefix('\u{feff}').unwrap_or(text));
        match with_syntax(source.text.unwrap_or_default(), false, |mut wat| wat.encode()) {
            Ok(binary) => source.binary = binary.into(),
            Err(error) => {
                let line = source.line_at(error.span().offset(), &syntax_problem(text, &error));
                return Err(Error { lines: vec![line] });
            }
        }
        Ok(source)
    }

    /// The binary form, if it is valid with every proposal allowed, and not only with those that are lifted.
    pub fn validated(&self) -> Result<&[u8], Error> {
        match wasmparser::Validator::new_with_features(wasmparser::WasmFeatures::all())
            .validate_all(&self.binary)
        {
            Ok(_) => Ok(&self.binary),
            Err(error) => Err(self.error_at(error.offset(), error.message())),
        }
    }

    /// Blames the proposals that the module needs, if it needs any, since a validator that lacks
    /// them describes only a symptom.
    pub(crate) fn invalid(&self, error: &wasmparser::Error) -> Error {
        let unsupported = self.unsupported.get_or_init(|| {
            let problems = proposals::unsupported(&self.binary, None);
            (!problems.is_empty()).then(|| self.error(&problems))
        });
        let hint = if ir::IS_WHOLE { "" } else { " (the seed has only WebAssembly 2.0, without SIMD)" };
        unsupported
            .clone()
            .unwrap_or_else(|| self.error_at(error.offset(), &format!("{}{hint}", error.message())))
    }

    pub(crate) fn error_at(&self, offset: u64, cause: &str) -> Error {
        self.error(&[Problem { offset, cause: cause.to_owned() }])
    }

    pub(crate) fn error(&self, problems: &[Problem]) -> Error {
        let positions = self.text.filter(|_| ir::IS_WHOLE).and_then(|text| {
            let locate = |wat: Wat| text_positions(wat, &self.binary, problems);
            with_syntax(text, true, locate).ok()
        });
        let line = |(nth, problem): (usize, &Problem)| {
            let cause = plain_text(&problem.cause);
            match &positions {
                Some(positions) => self.line_at(positions[nth], &cause),
                None => format!("{}: offset {:#x}: {cause}", self.name, problem.offset),
            }
        };
        Error { lines: problems.iter().enumerate().map(line).collect() }
    }

    fn line_at(&self, position: usize, cause: &str) -> String {
        let before = &self.text.unwrap_or_default().as_bytes()[..position];
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        let column = position - memchr::memrchr(b'\n', before).map_or(0, |end| end + 1) + 1;
        format!("{}:{line}:{column}: {cause}", self.name)
    }
}

fn syntax_problem(text: &str, error: &wast::Error) -> String {
    let message = error.message();
    if message.contains("parsing components") {
        COMPONENT.to_owned()
    } else if text.trim_start_matches('\u{feff}').trim_start().starts_with(['(', ';']) {
        plain_text(&message)
    } else {
        "not WebAssembly: no magic number, and text would start with `(`".to_owned()
    }
}

fn with_syntax<T>(
    text: &str,
    instruction_spans: bool,
    use_it: impl FnOnce(Wat) -> Result<T, wast::Error>,
) -> Result<T, wast::Error> {
    let mut lexer = Lexer::new(text);
    lexer.allow_confusing_unicode(true);
    let mut buffer = ParseBuffer::new_with_lexer(lexer)?;
    buffer.track_instr_spans(instruction_spans);
    use_it(wast::parser::parse(&buffer)?)
}

/// The kinds of module field that are told apart in locating an error.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Type,
    Import,
    Func,
    Table,
    Memory,
    Tag,
    Global,
    Export,
    Start,
    Elem,
    Data,
}

/// Where a byte of the binary came from: a field by kind and number, and perhaps an instruction.
struct Origin {
    field: Field,
    nth: usize,
    instruction: Option<usize>,
}

/// For each problem, its byte position in the text. The module's own stands in for an unknown one.
fn text_positions(wat: Wat, binary: &[u8], problems: &[Problem]) -> Result<Vec<usize>, wast::Error> {
    let whole = wat.span().offset();
    let Wat::Module(mut module) = wat else { return Ok(vec![whole; problems.len()]) };
    module.resolve()?;
    let fields = match &module.kind {
        ModuleKind::Text(fields) => &fields[..],
        ModuleKind::Binary(_) => &[],
    };
    let position = |problem: &Problem| {
        let origin = origin(binary, problem.offset)?;
        let of_kind =
            |field| describe(field).filter(|found| found.0 == origin.field).map(|found| (field, found.1));
        let (field, position) = fields.iter().filter_map(of_kind).nth(origin.nth)?;
        if origin.field == Field::Type && position == 0 {
            return first_function_of_type(fields, origin.nth);
        }
        Some(origin.instruction.and_then(|nth| instruction_position(field, nth)).unwrap_or(position))
    };
    Ok(problems.iter().map(|problem| position(problem).unwrap_or(whole)).collect())
}

fn describe(field: &ModuleField) -> Option<(Field, usize)> {
    let (kind, span) = match field {
        ModuleField::Type(it) => (Field::Type, it.span),
        ModuleField::Rec(it) => (Field::Type, it.span),
        ModuleField::Import(it) => (Field::Import, it.span),
        ModuleField::Func(it) => (Field::Func, it.span),
        ModuleField::Table(it) => (Field::Table, it.span),
        ModuleField::Memory(it) => (Field::Memory, it.span),
        ModuleField::Tag(it) => (Field::Tag, it.span),
        ModuleField::Global(it) => (Field::Global, it.span),
        ModuleField::Export(it) => (Field::Export, it.span),
        ModuleField::Start(it) => (Field::Start, it.span()),
        ModuleField::Elem(it) => (Field::Elem, it.span),
        ModuleField::Data(it) => (Field::Data, it.span),
        ModuleField::Custom(_) => return None,
    };
    Some((kind, span.offset()))
}

/// A type that is only written inline has no place of its own.
fn first_function_of_type(fields: &[ModuleField], ty: usize) -> Option<usize> {
    fields.iter().find_map(|field| match field {
        ModuleField::Func(func) if matches!(func.ty.index, Some(Index::Num(n, _)) if n as usize == ty) => {
            Some(func.span.offset())
        }
        _ => None,
    })
}

fn instruction_position(field: &ModuleField, nth: usize) -> Option<usize> {
    let ModuleField::Func(func) = field else { return None };
    let FuncKind::Inline { expression, .. } = &func.kind else { return None };
    Some(expression.instr_spans.as_ref()?.get(nth)?.offset())
}

fn origin(binary: &[u8], offset: u64) -> Option<Origin> {
    let mut bodies = 0;
    for payload in Parser::new(0).parse_all(binary) {
        let payload = payload.ok()?;
        if let Payload::CodeSectionEntry(body) = &payload {
            if offset < body.range().end {
                return Some(Origin {
                    field: Field::Func,
                    nth: bodies,
                    instruction: instruction_at(body, offset),
                });
            }
            bodies += 1;
        }
        if payload.as_section().is_none_or(|(_, range)| offset >= range.end) {
            continue;
        }
        let (field, nth) = match payload {
            Payload::TypeSection(items) => (Field::Type, item_at(items, offset)),
            Payload::ImportSection(items) => (Field::Import, item_at(items, offset)),
            Payload::FunctionSection(items) => (Field::Func, item_at(items, offset)),
            Payload::TableSection(items) => (Field::Table, item_at(items, offset)),
            Payload::MemorySection(items) => (Field::Memory, item_at(items, offset)),
            Payload::TagSection(items) => (Field::Tag, item_at(items, offset)),
            Payload::GlobalSection(items) => (Field::Global, item_at(items, offset)),
            Payload::ExportSection(items) => (Field::Export, item_at(items, offset)),
            Payload::StartSection { .. } => (Field::Start, 0),
            Payload::ElementSection(items) => (Field::Elem, item_at(items, offset)),
            Payload::DataSection(items) => (Field::Data, item_at(items, offset)),
            _ => continue,
        };
        return (offset != 0).then_some(Origin { field, nth, instruction: None });
    }
    None
}

fn item_at<'a, T: FromReader<'a>>(items: SectionLimited<'a, T>, offset: u64) -> usize {
    let starts = items.into_iter_with_offsets().map_while(Result::ok);
    starts.take_while(|item| item.0 <= offset).count().saturating_sub(1)
}

fn instruction_at(body: &FunctionBody, offset: u64) -> Option<usize> {
    let operators = body.get_operators_reader().ok()?.into_iter_with_offsets().map_while(Result::ok);
    operators.take_while(|operator| operator.1 <= offset).count().checked_sub(1)
}
