//! Encodes every combination of registers, addresses and sizes, and has iced-x86 decode it.

use asm::x86::pad_with_nops;
use bootlift_backend_x64::encode::{Address, BYTE_REG, BYTE_RM, Encoder, Imm, NO_REG, Opcode, RIP, Rm, Size};
use codegen::RelocKind;
use iced_x86::{Decoder, Instruction, Mnemonic, OpKind, Register};
use ir::Sym;

const SIZES: [Size; 4] = [Size::Byte, Size::Word, Size::Long, Size::Quad];

fn decoded(write: impl FnOnce(&mut Encoder)) -> Instruction {
    let mut encoder = Encoder::default();
    write(&mut encoder);
    let inst = Decoder::new(64, &encoder.bytes, 0).decode();
    assert!(!inst.is_invalid() && inst.len() == encoder.bytes.len(), "{:02x?}", encoder.bytes);
    inst
}

fn register(size: Size, number: u8) -> Register {
    match size {
        // iced numbers `ah` to `bh` between `bl` and `spl`.
        Size::Byte => Register::AL + u32::from(if number < 4 { number } else { number + 4 }),
        Size::Word => Register::AX + u32::from(number),
        Size::Long => Register::EAX + u32::from(number),
        Size::Quad => Register::RAX + u32::from(number),
    }
}

fn addresses() -> Vec<Address> {
    let mut all = Vec::new();
    for base in (0..16).chain([NO_REG]) {
        for index in (0..16).chain([NO_REG]).filter(|&index| index != 4) {
            for scale in 0..if index == NO_REG { 1 } else { 4 } {
                all.extend(
                    [0, 1, -128, 127, 128, -129, i32::MAX]
                        .map(|disp| Address::indexed(base, index, scale, disp)),
                );
            }
        }
    }
    all
}

fn assert_address(inst: &Instruction, address: Address) {
    let name = |number: u8| if number == NO_REG { Register::None } else { register(Size::Quad, number) };
    let found =
        (inst.memory_base(), inst.memory_index(), inst.memory_index_scale(), inst.memory_displacement64());
    assert_eq!(found, (name(address.base), name(address.index), 1 << address.scale, address.disp as u64));
}

#[test]
fn register_pairs_of_every_size() {
    for size in SIZES {
        for (to, from) in (0..16).flat_map(|to| (0..16).map(move |from| (to, from))) {
            let inst = decoded(|out| {
                out.op(Opcode::one(0x8b).sized(size, BYTE_REG | BYTE_RM), size, to, Rm::Reg(from))
            });
            let found = (inst.mnemonic(), inst.op0_register(), inst.op1_register());
            assert_eq!(found, (Mnemonic::Mov, register(size, to), register(size, from)));
        }
    }
}

#[test]
fn every_address_with_every_size() {
    for (nth, address) in addresses().into_iter().enumerate() {
        for size in SIZES {
            let reg = nth as u8 % 16;
            let inst =
                decoded(|out| out.op(Opcode::one(0x89).sized(size, BYTE_REG), size, reg, Rm::Mem(address)));
            assert_eq!((inst.op0_kind(), inst.op1_register()), (OpKind::Memory, register(size, reg)));
            assert_address(&inst, address);
            let store = Opcode::one(0xc7).sized(size, 0);
            let inst = decoded(|out| out.op_imm(store, size, 0, Rm::Mem(address), Imm::sized(size, 0x55)));
            assert_eq!((inst.mnemonic(), inst.immediate(1)), (Mnemonic::Mov, 0x55));
            assert_address(&inst, address);
        }
    }
}

#[test]
fn addresses_take_the_fewest_bytes() {
    let length = |base, disp| {
        decoded(|out| out.op(Opcode::one(0x8b), Size::Long, 3, Rm::Mem(Address::at(base, disp)))).len()
    };
    assert_eq!(
        [length(3, 0), length(3, 8), length(3, 128), length(5, 0), length(4, 0), length(11, 8)],
        [2, 3, 6, 3, 3, 4]
    );
}

#[test]
fn prefixed_opcodes_and_their_vex_forms() {
    let add = Opcode::two(0x58).prefixed(0xf2);
    let shift = Opcode::two(0xf7).in_map(2).prefixed(0x66);
    let round = Opcode::two(0x0b).in_map(3).prefixed(0x66);
    for (nth, address) in addresses().into_iter().enumerate() {
        let (first, second) = (nth as u8 % 16, (nth / 16) as u8 % 16);
        let xmm = |number: u8| Register::XMM0 + u32::from(number);
        let inst = decoded(|out| out.op_imm(round, Size::Long, first, Rm::Mem(address), Imm::byte(9)));
        assert_eq!(
            (inst.mnemonic(), inst.op0_register(), inst.immediate(2)),
            (Mnemonic::Roundsd, xmm(first), 9)
        );
        assert_address(&inst, address);
        let inst = decoded(|out| out.vex(add, Size::Long, [first, second], Rm::Mem(address), Imm::NONE));
        assert_eq!(
            (inst.mnemonic(), inst.op0_register(), inst.op1_register()),
            (Mnemonic::Vaddsd, xmm(first), xmm(second))
        );
        assert_address(&inst, address);
        for size in [Size::Long, Size::Quad] {
            let inst = decoded(|out| out.vex(shift, size, [first, second], Rm::Reg(15 - first), Imm::NONE));
            let expected = [first, 15 - first, second].map(|number| register(size, number));
            assert_eq!(
                (inst.mnemonic(), [0, 1, 2].map(|nth| inst.op_register(nth))),
                (Mnemonic::Shlx, expected)
            );
        }
    }
}

#[test]
fn registers_in_the_opcode() {
    for number in 0..16 {
        let inst = decoded(|out| out.op_plus_reg(Opcode::one(0x50), Size::Long, number));
        assert_eq!((inst.mnemonic(), inst.op0_register()), (Mnemonic::Push, register(Size::Quad, number)));
        for size in [Size::Long, Size::Quad] {
            let inst = decoded(|out| out.op_plus_reg(Opcode::two(0xc8), size, number));
            assert_eq!((inst.mnemonic(), inst.op0_register()), (Mnemonic::Bswap, register(size, number)));
        }
    }
}

#[test]
fn a_relative_field_counts_from_the_end_of_its_instruction() {
    let mut out = Encoder::default();
    let address = Address::of_symbol(RIP, RelocKind::Rel32, Sym(7), 100);
    out.op_imm(Opcode::one(0xc7), Size::Long, 0, Rm::Mem(address), Imm::sized(Size::Long, 1));
    let reloc = out.relocs[0];
    // Place the symbol at 0, as the linker would.
    let field = reloc.addend - reloc.offset as i32;
    out.bytes[reloc.offset as usize..][..4].copy_from_slice(&field.to_le_bytes());
    assert_eq!(Decoder::new(64, &out.bytes, 0).decode().ip_rel_memory_address(), 100);
}

#[test]
fn padding_is_all_nops() {
    for len in 0..32 {
        let mut bytes = Vec::new();
        pad_with_nops(&mut bytes, len);
        assert_eq!(bytes.len(), len);
        assert!(Decoder::new(64, &bytes, 0).into_iter().all(|inst| inst.mnemonic() == Mnemonic::Nop));
    }
}
