//! Indirect functions (`ifunc`), whose code a resolver chooses when the program starts.
//!
//! Each becomes a plain function that jumps through a word, so it has one address everywhere, in other files too.
//! What is left is to put the resolver's result into that word.

use std::borrow::Cow;

use link::aarch64::{Field, Subject};
use link::{Binding, Object, Piece, Place, Reloc, RelocKind, Section, Symbol, SymbolKind};
use platform::Arch;

use crate::machine::Machine;

const WORD: u64 = 8;

/// Who calls the resolvers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Caller {
    Loader,
    /// A static libc's start, which finds relocations between `__rela_iplt_start` and `__rela_iplt_end`.
    Libc,
    /// A constructor for each, which runs before the ordinary ones.
    Constructor,
}

impl Caller {
    pub fn without_loader(objects: &[Object<'_>]) -> Caller {
        let mut symbols = objects.iter().flat_map(Object::globals);
        if symbols.any(|symbol| symbol.name == b"__rela_iplt_start") {
            Caller::Libc
        } else {
            Caller::Constructor
        }
    }
}

/// Machine code, and its fields that name the word or, if they are branches, the resolver.
struct Code {
    bytes: Vec<u8>,
    fields: Vec<(u32, RelocKind)>,
}

const PAGE: RelocKind = RelocKind::Aarch64(Subject::Address, Field::Page21);
const IN_PAGE: RelocKind = RelocKind::Aarch64(Subject::Address, Field::Low12 { scale: 3 });

fn aarch64(instructions: &[u32]) -> Vec<u8> {
    instructions.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn jump(arch: Arch) -> Code {
    match arch {
        // endbr64; jmp *word(%rip)
        Arch::X86_64 => {
            Code { bytes: b"\xf3\x0f\x1e\xfa\xff\x25\0\0\0\0".into(), fields: vec![(6, RelocKind::Rel32)] }
        }
        // adrp x16, word; ldr x16, [x16, :lo12:word]; br x16
        _ => Code {
            bytes: aarch64(&[0x9000_0010, 0xf940_0210, 0xd61f_0200]),
            fields: vec![(0, PAGE), (4, IN_PAGE)],
        },
    }
}

fn constructor(arch: Arch) -> Code {
    if arch == Arch::X86_64 {
        // push %rax; call resolver; mov %rax, word(%rip); pop %rax; ret
        let bytes = b"\x50\xe8\0\0\0\0\x48\x89\x05\0\0\0\0\x58\xc3".into();
        return Code { bytes, fields: vec![(2, RelocKind::Call32), (9, RelocKind::Rel32)] };
    }
    // A resolver is given AT_HWCAP, which lies behind the environment that a constructor is given.
    let bytes = aarch64(&[
        0xa9bf_7bfd, //    stp x29, x30, [sp, #-16]!
        0xf840_8440, // 1: ldr x0, [x2], #8
        0xb5ff_ffe0, //    cbnz x0, 1b
        0xa8c1_0041, // 2: ldp x1, x0, [x2], #16
        0xf100_403f, //    cmp x1, #AT_HWCAP
        0xfa40_1824, //    ccmp x1, #AT_NULL, #4, ne
        0x54ff_ffa1, //    b.ne 2b
        0x9400_0000, //    bl resolver
        0x9000_0001, //    adrp x1, word
        0xf900_0020, //    str x0, [x1, :lo12:word]
        0xa8c1_7bfd, //    ldp x29, x30, [sp], #16
        0xd65f_03c0, //    ret
    ]);
    Code {
        bytes,
        fields: vec![(28, RelocKind::Aarch64(Subject::Address, Field::Call)), (32, PAGE), (36, IN_PAGE)],
    }
}

pub(crate) fn make_plain(object: &mut Object<'_>, caller: Caller) {
    for index in 0..object.symbols.len() {
        let symbol = object.symbols[index];
        if symbol.kind != SymbolKind::Indirect {
            continue;
        }
        object.symbols[index].kind = SymbolKind::Function;
        if let Place::Piece { piece, .. } = symbol.place {
            let first = object.pieces.len();
            let jump = add_parts(object, symbol.place, caller);
            let group = object.pieces[piece as usize].group;
            object.pieces[first..].iter_mut().for_each(|piece| piece.group = group);
            object.symbols[index].place = start(jump);
            object.symbols[index].size = object.pieces[jump as usize].size;
        }
    }
}

fn start(piece: u32) -> Place {
    Place::Piece { piece, offset: 0 }
}

fn address(offset: u32, symbol: u32) -> Reloc {
    Reloc { offset, symbol, kind: RelocKind::Abs64, addend: 0 }
}

/// A piece that stays only if something needs it.
fn words(section: Section, words: &[u64], rank: u32) -> Piece<'static> {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Piece {
        rank,
        retain: false,
        ..Piece::new(section, Cow::Owned(bytes), WORD * words.len() as u64, WORD as u32)
    }
}

/// Returns the piece of the jump.
fn add_parts(object: &mut Object<'_>, resolver: Place, caller: Caller) -> u32 {
    let (arch, resolver) = (object.target.arch(), object.add_label(resolver));
    let section = if caller == Caller::Constructor { Section::Data } else { Section::Relocated };
    let filler = (caller == Caller::Loader).then(|| address(0, resolver));
    let word_piece = object.add_relocated(words(section, &[0], Piece::DEFAULT_RANK), filler.into_iter());
    let word = object.add_label(start(word_piece));
    object.pieces[word_piece as usize].companion = match caller {
        Caller::Loader => {
            let label = &mut object.symbols[resolver as usize];
            *label = Symbol::new(b"", SymbolKind::Indirect, Binding::Local, label.place);
            None
        }
        Caller::Libc => {
            let kind = Machine::of(object.target).loader.resolved.0.into();
            let entry = words(Section::ReadOnly, &[0, kind, 0], Piece::EARLY_RANK);
            Some(object.add_relocated(entry, [address(0, word), address(16, resolver)].into_iter()))
        }
        Caller::Constructor => {
            let code = add_code(object, constructor(arch), word, resolver);
            let entry = address(0, object.add_label(start(code)));
            Some(
                object.add_relocated(words(Section::InitArray, &[0], Piece::EARLY_RANK), [entry].into_iter()),
            )
        }
    };
    add_code(object, jump(arch), word, resolver)
}

fn add_code(object: &mut Object<'_>, Code { bytes, fields }: Code, word: u32, resolver: u32) -> u32 {
    let (size, addend) = (bytes.len() as u64, if object.target.arch() == Arch::X86_64 { -4 } else { 0 });
    let reloc = |(offset, kind): (u32, RelocKind)| Reloc {
        offset,
        symbol: if kind.is_branch() { resolver } else { word },
        kind,
        addend,
    };
    object.add_relocated(Piece::new(Section::Text, Cow::Owned(bytes), size, 4), fields.into_iter().map(reloc))
}
