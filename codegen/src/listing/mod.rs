//! Prints an object as text that an assembler turns back into the same program.
//!
//! Tables and debug information hold offsets as plain numbers, so no instruction may change its size on the way. One
//! whose text would not give the same bytes is written as those bytes.

mod code;
mod data;
mod names;

use std::fmt::Write;

pub use code::{Decode, Decoded, NAME};
use link::{Binding, Object, Piece, Place, Section, Symbol, SymbolKind};
use names::Names;
use object::elf as raw;
use rustc_hash::FxHashMap;

use crate::Code;

struct Printer<'o> {
    object: &'o Object<'o>,
    names: Names,
    decode: Decode,
    /// By piece: the directive that starts its section, and its symbols in order.
    sections: Vec<String>,
    symbols: Vec<Vec<(u64, u32)>>,
    is_macho: bool,
    out: String,
}

/// `functions` are those that `object` was made of.
pub fn print(object: &Object, functions: &[(ir::Sym, Code)], decode: Decode) -> String {
    // The compiled functions' own directives make their unwind table again.
    let pieces = (0..)
        .zip(&object.pieces)
        .filter(|(_, piece)| piece.section != Section::Unwind || piece.declared.is_some());
    let mut is_used = vec![false; object.symbols.len()];
    pieces
        .clone()
        .flat_map(|(_, piece)| object.relocs_of(piece))
        .for_each(|reloc| is_used[reloc.symbol as usize] = true);
    let mut symbols = vec![Vec::new(); object.pieces.len()];
    for (symbol, number) in object
        .symbols
        .iter()
        .zip(0..)
        .filter(|(it, number)| !it.name.is_empty() || it.size > 0 || is_used[*number as usize])
    {
        if let Place::Piece { piece, offset } = symbol.place {
            symbols[piece as usize].push((offset, number));
        }
    }
    symbols.iter_mut().for_each(|it| it.sort_by_key(|&(offset, _)| offset));
    let (names, is_macho) = (Names::of(object), object.target.system() == ir::System::Macos);
    let sections = section_directives(object, &names, &symbols, is_macho);
    let mut printer = Printer { object, names, decode, sections, symbols, is_macho, out: String::new() };
    if object.target == ir::Target::Aarch64Linux {
        // GNU as knows only the extensions that it is told of.
        printer.line(".arch   armv8.2-a+crypto+sha3+sm4+fp16+dotprod+i8mm+rcpc");
    }
    let piece_of = |sym: &ir::Sym| {
        if let Place::Piece { piece, .. } = object.symbols[sym.index()].place { piece } else { u32::MAX }
    };
    let compiled: FxHashMap<u32, &Code> = functions.iter().map(|(sym, code)| (piece_of(sym), code)).collect();
    pieces.for_each(|(number, _)| printer.piece(number, compiled.get(&number).copied()));
    printer.other_symbols(is_used);
    if is_macho { printer.out } else { printer.out + &elf::closing_directives(object) }
}

fn section_directives(
    object: &Object,
    names: &Names,
    symbols: &[Vec<(u64, u32)>],
    is_macho: bool,
) -> Vec<String> {
    let directive = |(piece, section): (&Piece, elf::OutputSection)| {
        if is_macho {
            return format!(".section {}", asm::macho_section_of(&section.name));
        }
        let letters = [
            raw::SHF_ALLOC,
            raw::SHF_WRITE,
            raw::SHF_EXECINSTR,
            raw::SHF_MERGE,
            raw::SHF_STRINGS,
            raw::SHF_TLS,
        ]
        .into_iter()
        .chain([raw::SHF_LINK_ORDER, raw::SHF_GROUP, raw::SHF_GNU_RETAIN, raw::SHF_EXCLUDE])
        .zip("awxMSToGRe".chars());
        let letters: String = letters.filter(|it| section.flags.contains(it.0)).map(|it| it.1).collect();
        let kinds =
            [(raw::SHT_NOBITS, "nobits"), (raw::SHT_NOTE, "note"), (raw::SHT_INIT_ARRAY, "init_array")]
                .into_iter()
                .chain([(raw::SHT_FINI_ARRAY, "fini_array"), (raw::SHT_PREINIT_ARRAY, "preinit_array")]);
        let kind = kinds.into_iter().find(|it| it.0 == section.kind).map_or("progbits", |it| it.1);
        let mut text = format!(".section {},\"{letters}\",@{kind}", names::written(&section.name));
        if letters.contains('M') {
            _ = write!(text, ",{}", section.entry_size);
        }
        if let Some(&(_, symbol)) =
            piece.declared.as_ref().and_then(|it| symbols[it.follows? as usize].first())
        {
            _ = write!(text, ",{}", &names[symbol]);
        }
        piece
            .group
            .into_iter()
            .for_each(|group| _ = write!(text, ",{},comdat", names::written(object.groups[group as usize])));
        text
    };
    object.pieces.iter().zip(elf::output_sections(object)).map(directive).collect()
}

impl Printer<'_> {
    fn line(&mut self, text: impl std::fmt::Display) {
        _ = writeln!(self.out, "    {text}");
    }

    fn piece(&mut self, number: u32, compiled: Option<&Code>) {
        let piece = &self.object.pieces[number as usize];
        _ = writeln!(
            self.out,
            "{}    {}",
            if self.out.is_empty() { "" } else { "\n" },
            self.sections[number as usize]
        );
        if piece.align > 1 {
            self.line(format_args!(".p2align {}", piece.align.ilog2()));
        }
        for (_, symbol) in self.symbols[number as usize].clone() {
            self.attributes(symbol);
        }
        self.contents(number, compiled);
    }

    fn attributes(&mut self, number: u32) {
        let (Symbol { kind, binding, hidden, protected, size, place, .. }, name) =
            (self.object.symbols[number as usize], &self.names[number]);
        let (is_defined, is_weak) = (place != Place::Undefined, binding == Binding::Weak);
        let words: &[(bool, &str)] = match self.is_macho {
            true => &[
                (is_defined && binding != Binding::Local, "globl"),
                (is_weak, if is_defined { "weak_definition" } else { "weak_reference" }),
                (is_defined && binding != Binding::Local && hidden, "private_extern"),
            ],
            false => &[
                (is_defined && binding == Binding::Global, "globl"),
                (is_weak, "weak"),
                (hidden, "hidden"),
                (protected, "protected"),
            ],
        };
        words.iter().filter(|it| it.0).for_each(|(_, word)| _ = writeln!(self.out, "    .{word} {name}"));
        let kinds = [
            (SymbolKind::Function, "function"),
            (SymbolKind::Indirect, "gnu_indirect_function"),
            (SymbolKind::Variable, "object"),
        ];
        if is_defined && !self.is_macho {
            kinds
                .iter()
                .filter(|it| it.0 == kind)
                .for_each(|(_, kind)| _ = writeln!(self.out, "    .type {name}, @{kind}"));
            (size > 0).then(|| writeln!(self.out, "    .size {name}, {size}"));
        }
    }

    /// Those that lie in no piece.
    fn other_symbols(&mut self, is_used: Vec<bool>) {
        for ((symbol, number), is_used) in self.object.symbols.iter().zip(0..).zip(is_used) {
            let name = self.names[number].to_owned();
            match symbol.place {
                Place::Undefined if is_used => self.attributes(number),
                Place::Absolute(value) => {
                    self.attributes(number);
                    self.line(format_args!(".set {name}, {value}"));
                }
                Place::Common { align } => self.line(format_args!(".comm {name}, {}, {align}", symbol.size)),
                Place::Undefined | Place::Piece { .. } => {}
            }
        }
    }
}

/// The text of one function, from its label on.
pub fn function(decls: &ir::Decls, function: (ir::Sym, Code), decode: Decode) -> Result<String, String> {
    let (module, functions, origins) =
        (ir::Module { decls: decls.clone(), ..Default::default() }, [function], Default::default());
    let text = print(&crate::object(&module, &functions, None, &origins)?, &functions, decode);
    let lines = text.lines().skip_while(|line| !line.ends_with(':')).take_while(|line| !line.is_empty());
    Ok(lines.filter(|line| !line.contains(".cfi_")).flat_map(|line| [line, "\n"]).collect())
}
