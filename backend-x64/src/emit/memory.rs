//! Encodes stores, block copies, atomics and thread-local addresses.

use codegen::{MAX_UNROLLED_BYTES, RelocKind, TLS_FINDER, pieces};
use ir::{Sym, Type};

use super::Emitter;
use super::control::{CALL_EXTENSION, INDIRECT};
use crate::abi::{RAX, RCX, RDI, RSI, RSP, SCRATCH};
use crate::encode::{Address, BYTE_REG, Imm, NO_REG, Opcode, RIP, Rm, Size};
use crate::inst::{
    Alu, Amode, Arg, CMPXCHG, LEA, MOV_LOAD, MOVZX8, MOVZX16, Src, XORPS, load_opcode, store_opcode,
};

const LOCK: u8 = 0xf0;
const FS: u8 = 0x64;

fn zero_extending_load(size: Size) -> (Opcode, Size) {
    match size {
        Size::Byte => (MOVZX8, Size::Long),
        Size::Word => (MOVZX16, Size::Long),
        _ => (MOV_LOAD, size),
    }
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn store(&mut self, opcode: Opcode, size: Size, to: Amode, src: Src) {
        let to = self.address(to);
        match src {
            Src::Imm(imm) => self.store_immediate(size, to, imm),
            Src::Arg(arg) => {
                let reg = self.reg(arg);
                self.code().op(opcode, size, reg, Rm::Mem(to));
            }
            _ => unreachable!("one operand at most is in memory"),
        }
    }

    pub(super) fn store_immediate(&mut self, size: Size, to: Address, imm: i32) {
        self.code().op_imm(Opcode::one(0xc7).sized(size, 0), size, 0, Rm::Mem(to), Imm::sized(size, imm));
    }

    pub(super) fn copy(&mut self, to: Address, from: Address, bytes: u32) {
        if bytes > MAX_UNROLLED_BYTES {
            self.code().op(LEA, Size::Quad, RDI.0, Rm::Mem(to));
            self.code().op(LEA, Size::Quad, RSI.0, Rm::Mem(from));
            self.mov_constant(RCX.0, bytes.into());
            return self.code().raw(&[0xf3, 0xa4]);
        }
        let (offsets, piece) = pieces(bytes);
        let (ty, size, reg) = if piece == 16 {
            (Type::V128, Size::Long, SCRATCH.number())
        } else {
            (Type::I64, Size::of_bytes(piece), self.reg(0))
        };
        let (load, load_size) = if piece == 16 { (load_opcode(ty), size) } else { zero_extending_load(size) };
        for offset in offsets {
            self.code().op(load, load_size, reg, Rm::Mem(from.plus(offset)));
            self.code().op(store_opcode(ty, size), size, reg, Rm::Mem(to.plus(offset)));
        }
    }

    pub(super) fn clear(&mut self, to: Address, bytes: u32) {
        if bytes > MAX_UNROLLED_BYTES {
            self.code().op(LEA, Size::Quad, RDI.0, Rm::Mem(to));
            self.mov_constant(RAX.0, 0);
            self.mov_constant(RCX.0, bytes.into());
            return self.code().raw(&[0xf3, 0xaa]);
        }
        let (offsets, piece) = pieces(bytes);
        if piece < 16 {
            return offsets
                .for_each(|offset| self.store_immediate(Size::of_bytes(piece), to.plus(offset), 0));
        }
        let zero = SCRATCH.number();
        self.code().op(XORPS, Size::Long, zero, Rm::Reg(zero));
        for offset in offsets {
            self.code().op(store_opcode(Type::V128, Size::Long), Size::Long, zero, Rm::Mem(to.plus(offset)));
        }
    }

    pub(super) fn atomic(&mut self, opcode: Opcode, size: Size, to: Amode, value: Arg) {
        let (result, value, to) = (self.reg(0), self.reg(value), self.address(to));
        if opcode != CMPXCHG {
            self.mov(if size == Size::Quad { size } else { Size::Long }, result, self.arg(1));
        }
        self.code().raw(&[LOCK]);
        self.code().op(opcode.sized(size, BYTE_REG), size, value, Rm::Mem(to));
        if size != Size::Quad {
            let (extend, size) = zero_extending_load(size);
            self.code().op(extend, size, result, Rm::Reg(result));
        }
    }

    /// A locked instruction orders ordinary memory as `mfence` does, and is quicker.
    pub(super) fn fence(&mut self) {
        self.code().raw(&[LOCK]);
        self.alu(Alu::Or, Size::Long, Rm::Mem(Address::at(RSP.0, 0)), Src::Imm(0));
    }

    pub(super) fn prefetch(&mut self, address: Amode) {
        let address = self.address(address);
        self.code().op(Opcode::two(0x18), Size::Long, 1, Rm::Mem(address));
    }

    pub(super) fn tls_call(&mut self, sym: Sym) {
        if self.plan.decls.target.system() == ir::System::Macos {
            // The symbol is a descriptor, whose first word is a function from it to the variable.
            self.mov(Size::Quad, RDI.0, Rm::Mem(Address::of_symbol(RIP, RelocKind::GotLoad32, sym, 0)));
            self.code().op(INDIRECT, Size::Long, CALL_EXTENSION, Rm::Mem(Address::at(RDI.0, 0)));
        } else {
            // `lea x@tlsgd(%rip), %rdi; call __tls_get_addr`, with the padding that lets a linker rewrite it.
            self.code().raw(&[0x66, 0x48, 0x8d, 0x3d]);
            self.code().field(RelocKind::TlsGeneralDynamic, sym, -4);
            self.code().raw(&[0x66, 0x66, 0x48, 0xe8]);
            self.code().field(RelocKind::Call32, TLS_FINDER, -4);
        }
    }

    pub(super) fn tls_address(&mut self, sym: Sym) {
        let (result, thread_pointer) = (self.reg(0), Rm::Mem(Address::at(NO_REG, 0)));
        if self.plan.options.pic {
            self.mov(Size::Quad, result, Rm::Mem(Address::of_symbol(RIP, RelocKind::TlsGotRel32, sym, 0)));
            self.code().raw(&[FS]);
            self.alu_from(Alu::Add, Size::Quad, result, thread_pointer);
        } else {
            self.code().raw(&[FS]);
            self.mov(Size::Quad, result, thread_pointer);
            self.code().op(
                LEA,
                Size::Quad,
                result,
                Rm::Mem(Address::of_symbol(result, RelocKind::TlsOffset32, sym, 0)),
            );
        }
    }
}
