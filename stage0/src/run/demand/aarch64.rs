//! The stubs and the switch between host and guest, on AArch64. [`super::stubs`] says what they do.

#![expect(clippy::useless_conversion, reason = "`dynasm!` converts the number of each register")]

use dynasmrt::aarch64::Aarch64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler, dynasm};
use link::RelocKind;
use link::aarch64::{Field, Subject};

use super::layout::{ADDRESSES, COUNTDOWN, GUEST, HELD_SIGNALS, HOST, MESSAGE, SWITCH, side};

pub type Assembler = VecAssembler<Aarch64Relocation>;

/// The field of a call or a jump, with its addend, and where that field is in a stub.
pub const BRANCH: (RelocKind, i32) = (RelocKind::Aarch64(Subject::Address, Field::Jump), 0);
pub const STUB_FIELD: usize = 0;

/// Those that hold arguments or are preserved. The stubs use `x9`, `x16` and `x17`.
fn integers() -> impl Iterator<Item = u8> {
    (0..=8).chain(19..=30)
}
const VECTORS: u8 = 16;

/// The offset of a word from `x17`, which holds the address of the switch's page.
fn at(address: usize) -> u32 {
    (address - SWITCH) as u32
}

fn set(code: &mut Assembler, reg: u8, value: usize) {
    let (low, high) = (value as u32 & 0xffff, value as u32 >> 16);
    dynasm!(code; .arch aarch64; movz W(reg), low; movk W(reg), high, lsl 16);
}

pub fn resume(code: &mut Assembler) {
    set(code, 17, SWITCH);
    switch(code, HOST, GUEST);
    dynasm!(code; .arch aarch64; ldr x16, [x17, at(MESSAGE)]; br x16);
}

pub fn resolve(code: &mut Assembler) {
    dynasm!(code; .arch aarch64; ->resolve:);
    set(code, 9, ADDRESSES);
    set(code, 17, SWITCH);
    dynasm!(code; .arch aarch64
        ; str x16, [x17, at(MESSAGE)]
        ; ldr w16, [x9, x16, lsl 2]
        ; cbz w16, >leave
        ; ldr w9, [x17, at(COUNTDOWN)]
        ; subs w9, w9, 1
        ; str w9, [x17, at(COUNTDOWN)]
        ; b.mi >leave
        ; br x16
        ; leave:
    );
    switch(code, GUEST, HOST);
    only_return(code);
}

pub fn only_return(code: &mut Assembler) {
    dynasm!(code; .arch aarch64; ret);
}

pub fn stub(code: &mut Assembler, body: u32) {
    dynasm!(code; .arch aarch64; b 4);
    set(code, 16, body as usize);
    dynasm!(code; .arch aarch64; b ->resolve);
}

/// The runtime lies further from compiled bodies than a call reaches.
pub fn far_jump(target: usize) -> Option<Vec<u8>> {
    let mut code = Assembler::new(0);
    set(&mut code, 16, target);
    dynasm!(code; .arch aarch64; br x16);
    code.finalize().ok()
}

fn switch(code: &mut Assembler, from: usize, to: usize) {
    let (from, to) = (|field| at(from + field), |field| at(to + field));
    let (integer, vector) = (|reg| 8 * usize::from(reg), |reg| side::VECTORS + 16 * usize::from(reg));
    for reg in integers() {
        dynasm!(code; .arch aarch64; str X(reg), [x17, from(integer(reg))]);
    }
    for reg in 0..VECTORS {
        dynasm!(code; .arch aarch64; str Q(reg), [x17, from(vector(reg))]);
    }
    dynasm!(code; .arch aarch64; add x1, x17, at(HELD_SIGNALS); add x2, x17, from(side::SIGNAL_MASK));
    set_signal_mask(code);
    dynasm!(code; .arch aarch64
        ; mov x0, sp
        ; mrs x1, 0b1_011_1101_0000_010 // tpidr_el0
        ; str x0, [x17, from(side::STACK_POINTER)]
        ; str x1, [x17, from(side::THREAD_POINTER)]
        ; ldr x0, [x17, to(side::STACK_POINTER)]
        ; ldr x1, [x17, to(side::THREAD_POINTER)]
        ; mov sp, x0
        ; msr 0b1_011_1101_0000_010, x1
        ; add x1, x17, to(side::SIGNAL_MASK)
        ; mov x2, xzr
    );
    set_signal_mask(code);
    for reg in integers() {
        dynasm!(code; .arch aarch64; ldr X(reg), [x17, to(integer(reg))]);
    }
    for reg in 0..VECTORS {
        dynasm!(code; .arch aarch64; ldr Q(reg), [x17, to(vector(reg))]);
    }
}

/// The new mask's address is in `x1`, and that for the old one in `x2`.
fn set_signal_mask(code: &mut Assembler) {
    set(code, 8, libc::SYS_rt_sigprocmask as usize);
    set(code, 0, libc::SIG_SETMASK as usize);
    set(code, 3, size_of::<u64>());
    dynasm!(code; .arch aarch64; svc 0);
}
