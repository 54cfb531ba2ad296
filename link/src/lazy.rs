//! Lazy binding: calls of imports that the loader looks up only when they first happen.
//!
//! Each goes through a stub and a writable word. The word first leads to code that tells the loader which import it
//! is, in the way that ELF's supplement for the processor lays down.

use platform::Arch;

use crate::aarch64::Field;
use crate::image::Linked;
use crate::relocate::Misfit;
use crate::resolve::Id;
use crate::synthetic::GOT_ENTRY;
use crate::{Fixup, FixupValue};

/// The loader keeps its handle of the image in the second word, and its resolver in the third.
const RESERVED_WORDS: u64 = 3;

/// `push handle(%rip); jmp *resolver(%rip)`
const X86_64_HEAD: [u8; 12] = [0xff, 0x35, 0, 0, 0, 0, 0xff, 0x25, 0, 0, 0, 0];
/// `jmp *word(%rip); endbr64; push $number; jmp head`
const X86_64_STUB: [u8; 20] =
    [0xff, 0x25, 0, 0, 0, 0, 0xf3, 0x0f, 0x1e, 0xfa, 0x68, 0, 0, 0, 0, 0xe9, 0, 0, 0, 0];
const X86_64_FIRST_CALL: u64 = 6;
/// `stp x16, x30, [sp, #-16]!`, and then a stub for the resolver.
const AARCH64_PUSH: u32 = 0xa9bf_7bf0;
/// `adrp x16, word; ldr x17, [x16, :lo12:word]; add x16, x16, :lo12:word; br x17`
const AARCH64_STUB: [u32; 4] = [0x9000_0010, 0xf940_0211, 0x9100_0210, 0xd61f_0220];

/// DWARF's rules that move on by up to 63 bytes, and that give the frame's distance from the stack pointer.
const ADVANCE: u8 = 0x40;
const FRAME_OFFSET: u8 = 0x0e;

/// Where the stub of that number starts. That of the count is the size of all the code.
pub(crate) fn stub_offset(arch: Arch, number: usize) -> u64 {
    let [head, stub] = match arch {
        Arch::X86_64 => [X86_64_HEAD.len(), X86_64_STUB.len()],
        _ => [size_of_val(&AARCH64_PUSH) + size_of_val(&AARCH64_STUB), size_of_val(&AARCH64_STUB)],
    };
    (head + stub * number) as u64
}

pub(crate) fn word_offset(number: usize) -> u64 {
    GOT_ENTRY * (RESERVED_WORDS + number as u64)
}

/// The unwind rules of the code for `count` imports, which follow its pushes.
pub(crate) fn frame_rules(arch: Arch, count: usize) -> Vec<u8> {
    if arch != Arch::X86_64 {
        return vec![ADVANCE | 4, FRAME_OFFSET, 16, ADVANCE | 16, FRAME_OFFSET, 0];
    }
    let head = [FRAME_OFFSET, 16, ADVANCE | 6, FRAME_OFFSET, 24, ADVANCE | 6];
    let stub = [FRAME_OFFSET, 8, ADVANCE | 15, FRAME_OFFSET, 16, ADVANCE | 5];
    let mut rules = [&head[..], &stub.repeat(count)].concat();
    rules.pop();
    rules
}

/// Makes the four bytes that end at `end` in `code`, which lies at `address`, the distance from there to `target`.
pub(crate) fn point_at(code: &mut [u8], end: usize, address: u64, target: u64) -> Result<(), Misfit> {
    let distance =
        i32::try_from(target.wrapping_sub(address + end as u64) as i64).map_err(|_| Misfit::Range)?;
    code[end - 4..end].copy_from_slice(&distance.to_le_bytes());
    Ok(())
}

fn write_aarch64_stub(code: &mut [u8], address: u64, word: u64) -> Result<(), Misfit> {
    code[..size_of_val(&AARCH64_STUB)].copy_from_slice(AARCH64_STUB.map(u32::to_le_bytes).as_flattened());
    Field::Page21.write(code, word.wrapping_sub(Field::Page21.origin(address, 0)))?;
    Field::Low12 { scale: 3 }.write(&mut code[4..], word)?;
    Field::Low12 { scale: 0 }.write(&mut code[8..], word)
}

impl Linked<'_, '_> {
    pub(crate) fn lazy_stub_address(&self, symbol: Id) -> Option<u64> {
        let number = self.live.lazy.index_of(symbol)? as usize;
        Some(self.placement.addresses[self.tables.lazy_stubs] + stub_offset(self.target.arch(), number))
    }

    pub(crate) fn fill_lazy_stubs(&self, code: &mut [u8]) -> Result<(), Misfit> {
        let [head, words] =
            [self.tables.lazy_stubs, self.tables.lazy_words].map(|id| self.placement.addresses[id]);
        let (arch, handle, resolver) = (self.target.arch(), words + GOT_ENTRY, words + 2 * GOT_ENTRY);
        if arch == Arch::X86_64 {
            code[..X86_64_HEAD.len()].copy_from_slice(&X86_64_HEAD);
            point_at(code, 6, head, handle).and(point_at(code, 12, head, resolver))?;
        } else {
            code[..4].copy_from_slice(&AARCH64_PUSH.to_le_bytes());
            write_aarch64_stub(&mut code[4..], head + 4, resolver)?;
        }
        for number in 0..self.live.lazy.list.len() {
            let (offset, word) = (stub_offset(arch, number), words + word_offset(number));
            let (stub, address) = (&mut code[offset as usize..], head + offset);
            if arch == Arch::X86_64 {
                stub[..X86_64_STUB.len()].copy_from_slice(&X86_64_STUB);
                stub[11..15].copy_from_slice(&(number as u32).to_le_bytes());
                point_at(stub, 6, address, word).and(point_at(stub, 20, address, head))?;
            } else {
                write_aarch64_stub(stub, address, word)?;
            }
        }
        Ok(())
    }

    pub(crate) fn fill_lazy_words(&self, words: &mut [u8], offset: u64, fixups: &mut Vec<Fixup>) {
        let [head, address] =
            [self.tables.lazy_stubs, self.tables.lazy_words].map(|id| self.placement.addresses[id]);
        for (number, &symbol) in self.live.lazy.list.iter().enumerate() {
            let (arch, at) = (self.target.arch(), word_offset(number));
            let first =
                head + if arch == Arch::X86_64 { stub_offset(arch, number) + X86_64_FIRST_CALL } else { 0 };
            words[at as usize..][..GOT_ENTRY as usize].copy_from_slice(&first.to_le_bytes());
            let import = self.live.imports.index_of(symbol).expect("only imports are bound");
            fixups.push(Fixup {
                address: address + at,
                offset: offset + at,
                value: FixupValue::Lazy { import },
            });
        }
    }
}
