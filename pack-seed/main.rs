//! `pack-seed INPUT OUTPUT`: packs a seed's constant data to a fifth, with LZMA.
//!
//! That data is the linker's first segment: the runtime's sources, the headers, tables and messages. A start function
//! is added, which has the seed's own `unpack` (in `stage0/src/unpack`) put it back in its place. Only the
//! small tables that the decoder itself needs are there from the start.

use std::collections::BTreeSet;
use std::error::Error;
use std::io::Write;
use std::{env, fs};

use lzma_rust2::{LzmaOptions, LzmaWriter};
use wasm_encoder::{ConstExpr, DataSection, Module, RawSection, StartSection};
use wasmparser::{Data, DataKind, DataSectionReader, FunctionBody, Operator, Parser, Payload};

#[path = "../stage0/src/unpack/packed.rs"]
mod packed;

const UNPACK: &str = "unpack";
/// More than any table of the decoder has.
const TABLE_BYTES: usize = 128;
const BEST_PRESET: u32 = 9;
/// More than all of the data.
const WINDOW_BYTES: u32 = 4 << 20;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let [_, input, output] = &Vec::from_iter(env::args_os())[..] else {
        return Err("usage: pack-seed INPUT OUTPUT".into());
    };
    Ok(fs::write(output, pack(&fs::read(input)?)?)?)
}

fn pack(bytes: &[u8]) -> Result<Vec<u8>> {
    let (mut module, mut code) = (Module::new(), Code::default());
    for payload in Parser::new(0).parse_all(bytes) {
        let payload = payload?;
        if let Payload::DataSection(segments) = payload {
            module.section(&pack_segments(segments, &code.numbers_of_unpack()?)?);
            continue;
        }
        if let Some((id, range)) = payload.as_section() {
            module.section(&RawSection { id, data: &bytes[range.start as usize..range.end as usize] });
        }
        match payload {
            // A seed imports only functions.
            Payload::ImportSection(imports) => code.imported = imports.count(),
            Payload::CodeSectionEntry(body) => code.bodies.push(body),
            // The format wants the start section right after the exports.
            Payload::ExportSection(exports) => {
                let unpack = exports.into_iter().flatten().find(|export| export.name == UNPACK);
                code.unpack = unpack.ok_or("the module is no seed")?.index;
                module.section(&StartSection { function_index: code.unpack });
            }
            _ => {}
        }
    }
    Ok(module.finish())
}

#[derive(Default)]
struct Code<'a> {
    imported: u32,
    bodies: Vec<FunctionBody<'a>>,
    unpack: u32,
}

impl Code<'_> {
    /// The constants and offsets in `unpack` and in all that it calls. The addresses of its tables are among them.
    fn numbers_of_unpack(&self) -> Result<BTreeSet<usize>> {
        let (mut numbers, mut reached, mut work) = (BTreeSet::new(), BTreeSet::new(), vec![self.unpack]);
        while let Some(function) = work.pop() {
            let Some(nth) = function.checked_sub(self.imported).filter(|&nth| reached.insert(nth)) else {
                continue;
            };
            for operator in self.bodies[nth as usize].get_operators_reader()? {
                match operator? {
                    Operator::Call { function_index } => work.push(function_index),
                    Operator::I32Const { value } => _ = numbers.insert(value as usize),
                    Operator::I32Load { memarg }
                    | Operator::I64Load { memarg }
                    | Operator::I32Load8U { memarg } => {
                        numbers.insert(memarg.offset as usize);
                    }
                    _ => {}
                }
            }
        }
        Ok(numbers)
    }
}

/// What lies at the `needed` addresses also stays as it is.
fn pack_segments(segments: DataSectionReader, needed: &BTreeSet<usize>) -> Result<DataSection> {
    let mut section = DataSection::new();
    let mut add = |address: usize, bytes: &[u8]| {
        section.active(0, &ConstExpr::i32_const(address as i32), bytes.iter().copied());
    };
    for (nth, segment) in segments.into_iter().enumerate() {
        let segment = segment?;
        let (start, bytes) = (address(&segment)?, segment.data);
        if nth > 0 {
            add(start, bytes);
            continue;
        }
        add(packed::ADDRESS, &with_header(start, bytes)?);
        let is_needed =
            |at: usize| needed.range(at.saturating_sub(TABLE_BYTES)..at + TABLE_BYTES).next().is_some();
        let blocks = (start..).step_by(TABLE_BYTES).zip(bytes.chunks(TABLE_BYTES));
        blocks.filter(|&(at, _)| is_needed(at)).for_each(|(at, block)| add(at, block));
    }
    Ok(section)
}

fn address(segment: &Data) -> Result<usize> {
    if let DataKind::Active { offset_expr, .. } = &segment.kind
        && let Operator::I32Const { value } = offset_expr.get_operators_reader().read()?
    {
        return Ok(value as usize);
    }
    Err("a segment has no fixed address".into())
}

fn with_header(destination: usize, bytes: &[u8]) -> Result<Vec<u8>> {
    // Most of it is text, which has no alignment that a position could predict by.
    let options = LzmaOptions { dict_size: WINDOW_BYTES, pb: 0, ..LzmaOptions::with_preset(BEST_PRESET) };
    let mut writer = LzmaWriter::new_use_header(Vec::new(), &options, Some(bytes.len() as u64))?;
    writer.write_all(bytes)?;
    let stream = writer.finish()?;
    let header: packed::Header = [destination as u32, bytes.len() as u32, stream.len() as u32];
    Ok([header.map(u32::to_le_bytes).as_flattened(), &stream].concat())
}
