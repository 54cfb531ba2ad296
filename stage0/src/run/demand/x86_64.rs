//! The stubs and the switch between host and guest, on x86-64. [`super::stubs`] says what they do.

#![expect(clippy::useless_conversion, reason = "`dynasm!` converts the number of each register")]

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler, dynasm};
use link::RelocKind;

use super::layout::{ADDRESSES, COUNTDOWN, GUEST, HELD_SIGNALS, HOST, MESSAGE, side};

pub type Assembler = VecAssembler<X64Relocation>;

/// The field of a call or a jump, with its addend, and where that field is in a stub.
pub const BRANCH: (RelocKind, i32) = (RelocKind::Call32, -4);
pub const STUB_FIELD: usize = 1;

/// Those that hold arguments or are preserved: all but `rsp`, and `r10` and `r11`, which the stubs use.
const INTEGERS: [u8; 13] = [0, 1, 2, 3, 5, 6, 7, 8, 9, 12, 13, 14, 15];
const VECTOR_ARGUMENTS: u8 = 8;
const ARCH_SET_FS: i32 = 0x1002;

pub fn resume(code: &mut Assembler) {
    switch(code, HOST, GUEST);
    dynasm!(code; .arch x64; jmp QWORD [MESSAGE as i32]);
}

pub fn resolve(code: &mut Assembler) {
    dynasm!(code; .arch x64
        ; ->resolve:
        ; mov r10d, DWORD [r11 * 4 + ADDRESSES as i32]
        ; test r10d, r10d
        ; jz >leave
        ; sub DWORD [COUNTDOWN as i32], 1
        ; js >leave
        ; jmp r10
        ; leave:
        ; mov QWORD [MESSAGE as i32], r11
    );
    switch(code, GUEST, HOST);
    only_return(code);
}

pub fn only_return(code: &mut Assembler) {
    dynasm!(code; .arch x64; ret);
}

pub fn stub(code: &mut Assembler, body: u32) {
    dynasm!(code; .arch x64; jmp DWORD 0; mov r11d, body as i32; jmp ->resolve);
}

/// Every address is within reach.
pub fn far_jump(_target: usize) -> Option<Vec<u8>> {
    None
}

fn switch(code: &mut Assembler, from: usize, to: usize) {
    let (from, to) = (|field| (from + field) as i32, |field| (to + field) as i32);
    let (integer, vector) = (|reg| 8 * usize::from(reg), |reg| side::VECTORS + 16 * usize::from(reg));
    for reg in INTEGERS {
        dynasm!(code; .arch x64; mov QWORD [from(integer(reg))], Rq(reg));
    }
    for reg in 0..VECTOR_ARGUMENTS {
        dynasm!(code; .arch x64; movups [from(vector(reg))], Rx(reg));
    }
    set_signal_mask(code, HELD_SIGNALS as i32, from(side::SIGNAL_MASK));
    // The thread pointer points at a copy of itself, in glibc and in our libc.
    dynasm!(code; .arch x64
        ; mov QWORD [from(side::STACK_POINTER)], rsp
        ; mov rsp, QWORD [to(side::STACK_POINTER)]
        ; fs mov rax, QWORD [0]
        ; mov QWORD [from(side::THREAD_POINTER)], rax
        ; mov eax, libc::SYS_arch_prctl as i32
        ; mov edi, ARCH_SET_FS
        ; mov rsi, QWORD [to(side::THREAD_POINTER)]
        ; syscall
    );
    set_signal_mask(code, to(side::SIGNAL_MASK), 0);
    for reg in INTEGERS {
        dynasm!(code; .arch x64; mov Rq(reg), QWORD [to(integer(reg))]);
    }
    for reg in 0..VECTOR_ARGUMENTS {
        dynasm!(code; .arch x64; movups Rx(reg), [to(vector(reg))]);
    }
}

fn set_signal_mask(code: &mut Assembler, new: i32, old: i32) {
    dynasm!(code; .arch x64
        ; mov eax, libc::SYS_rt_sigprocmask as i32
        ; mov edi, libc::SIG_SETMASK
        ; mov esi, new
        ; mov edx, old
        ; mov r10d, size_of::<u64>() as i32
        ; syscall
    );
}
