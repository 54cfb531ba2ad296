//! Every mnemonic is tried with every mix of operands. What we accept, GNU as must accept too, and give the
//! same word for. The back end builds its instructions from the same encoders.

use std::collections::BTreeSet;
use std::process::Command;

use codegen::Reg;
use codegen::asm::Bound;
use ir::{Decls, InlineAsm, Linkage, Sym, SymbolKind, Target, Type};

use super::{Operand, assemble};
use crate::encode::{Encoder, float_immediate};
use crate::reloc;

const DATA: &str = "add adds sub subs cmp cmn neg negs and ands tst orr eor bic bics eon orn mvn clz rbit rev udiv \
    sdiv mul umulh smulh madd msub adc adcs sbc sbcs csel csinc csinv csneg cinc cinv cneg cset csetm mov movz movn \
    movk fmov lsl lsr asr ror";
const DATA_STARTS: &str =
    "|x1|w2|sp|xzr|d3|s4|x1,x20|w2,w21|sp,sp|x1,sp|wzr,w3|x1,xzr|x1,w3|x1,x2,x30|w1,w2,w3";
const DATA_ENDS: &str = "x9|w10|sp|xzr|d5|s6|#0|1|#31|#40|#-16|#4095|#4096|#4097|#0xff00|#0xffff0000|#0x5555555555555555|\
    #-65537|#7,lsl 12|#9,lsl #48|x9,lsl 3|w9,asr #31|x9,ror 7|w9,lsr 32|w9,sxtw|w9,uxtb #2|w9,sxth 5|eq|LT|hi";
const MEMORY: &str = "ldr ldrb ldrh ldrsb ldrsh ldrsw str strb strh ldur sturb ldp stp ldar ldarb stlr stlrh ldxr \
    ldaxr ldaxrb stxr stlxr stlxrh";
const MEMORY_STARTS: &str = "x1|w2|xzr|sp|b3|h4|s5|d6|q7|x1,x2|w1,w2|w1,x2|s1,s2|d8,d9|q0,q1|d1,x2";
const MEMORY_ENDS: &str = "[x10]|[sp]|[xzr]|[w3]|[x10,#1]|[x10, 16]|[sp,#-16]!|[x10],#32|[x10,-257]|[x10,#504]|[x10,512]|\
    [x10,#4095]|[x10,32760]|[x10,x11]|[x10,x11,lsl 3]|[x10,w11,uxtw]|[x10,w11,sxtw #2]|[x10,x11,lsl 4]";
const CONTROL: &str = "nop yield wfe sev sevl isb clrex ret svc brk udf br blr dmb dsb mrs msr";
const CONTROL_ENDS: &str = "|#0|0xb101|65536|x3|lr|w3|sy|ish|ishld|ishst|osh|oshld|oshst|ld|st|x1,tpidr_el0|x2,fpcr|x3,FPSR|\
    x4,cntvct_el0|x5,cntfrq_el0|x6,nzcv|tpidr_el0,x1|fpcr,xzr|fpsr,x2";

fn assembled(template: &str, operands: &[Operand]) -> Result<Encoder, String> {
    let mut decls = Decls::new(Target::Aarch64Linux);
    let symbols = vec![decls.declare("known", SymbolKind::Func, Linkage::Import)];
    let (asm, mut out) =
        (InlineAsm { template: template.into(), symbols, ..InlineAsm::default() }, Encoder::default());
    assemble(&mut out, &Bound { asm: &asm, operands, unique: 7, decls: &decls }).map(|_| out)
}

fn gnu(text: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.s"), format!("{text}\n")).unwrap();
    for (tool, arguments) in [("as", "in.s -o out.o"), ("objcopy", "-O binary -j .text out.o out")] {
        let mut command = Command::new(format!("aarch64-linux-gnu-{tool}"));
        let output = command.args(arguments.split(' ')).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    std::fs::read(folder.path().join("out")).unwrap()
}

/// Compares the lines that we accept, and gives them.
fn compare(lines: impl Iterator<Item = String>) -> Vec<String> {
    let (lines, words): (Vec<_>, Vec<_>) =
        lines.filter_map(|line| Some((line.clone(), assembled(&line, &[]).ok()?.bytes.clone()))).unzip();
    let theirs = gnu(&lines.join("\n"));
    let differing =
        lines.iter().zip(words).zip(theirs.chunks(4)).filter(|((_, ours), theirs)| ours != theirs);
    assert_eq!(differing.map(|((line, _), _)| line).collect::<Vec<_>>(), [""; 0]);
    lines
}

#[test]
fn instructions_match_gnu_as() {
    for (mnemonics, starts, ends) in
        [(DATA, DATA_STARTS, DATA_ENDS), (MEMORY, MEMORY_STARTS, MEMORY_ENDS), (CONTROL, "", CONTROL_ENDS)]
    {
        let lists =
            || starts.split('|').flat_map(|start| ends.split('|').map(move |end| format!("{start},{end}")));
        let lines = |mnemonic| lists().map(move |list| format!("{mnemonic} {}", list.trim_matches(',')));
        let accepted = compare(mnemonics.split_whitespace().flat_map(lines));
        let seen: BTreeSet<_> = accepted.iter().filter_map(|line| line.split(' ').next()).collect();
        assert_eq!(seen, mnemonics.split_whitespace().collect());
    }
}

#[test]
fn every_bitmask_and_float_immediate_matches_gnu_as() {
    let runs =
        [2, 4, 8, 16, 32, 64].into_iter().flat_map(|period| (1..period).map(move |ones| (period, ones)));
    let masks = runs.flat_map(|(period, ones)| {
        let repeated = (0..64).step_by(period).fold(0u64, |mask, at| mask | ((1 << ones) - 1) << at);
        (0..period as u32).map(move |turn| repeated.rotate_left(turn))
    });
    assert_eq!(compare(masks.clone().map(|mask| format!("eor x1, x2, #{mask:#x}"))).len(), 5334);
    compare(masks.flat_map(|mask| {
        [format!("and w1, w2, #{}", mask as u32), format!("orr x1, x2, #{:#x}", mask ^ 1 << 20)]
    }));
    for (ty, register) in [(Type::F32, "s0"), (Type::F64, "d0")] {
        let bits = |x: f64| if ty == Type::F32 { (x as f32).to_bits().into() } else { x.to_bits() };
        let floats = (-16384..16384)
            .map(|n| f64::from(n) / 256.0)
            .filter_map(|x| Some((x, float_immediate(ty, bits(x))?)));
        let (text, words): (String, Vec<_>) =
            floats.map(|(x, word)| (format!("fmov {register}, #{x:?}\n"), word.to_le_bytes())).unzip();
        assert_eq!((words.len(), words.concat()), (256, gnu(&text)));
    }
}

#[test]
fn labels_and_comments_match_gnu_as() {
    let text = "1: cbz x0, 1f; cbnz w1, 1b // b 1b; nop\n again: tbz x2, #40, 1f /* ; */\n tbnz w3, 0, again\n\
                b.ne 1b; bhs 1f; adr x4, again\n1: b 1b; bl again; b .+8; .inst 0xd503201f; ret\n\
                .p2align 5; b 2f; .align 6,,8; nop; .balign 16,7; 2: b again; .align 4";
    assert_eq!(assembled(text, &[]).unwrap().bytes, gnu(text));
}

#[test]
fn operands_and_symbols_are_filled_in() {
    let operands = [
        Operand::Register { reg: Reg(3), bytes: 8 },
        Operand::Register { reg: Reg::float(9), bytes: 8 },
        Operand::Memory(4),
        Operand::Number(0),
        Operand::Symbol(Sym(5), 8),
    ];
    let ours = assembled(
        "add %0, %0, %=; ldr %d1, %2; str %w3, %a0; adrp %0, %4; ldr %w0, [%0, :lo12:%4]; bl known",
        &operands,
    )
    .unwrap();
    assert_eq!(ours.bytes, gnu("add x3, x3, 7; ldr d9, [x4]; str wzr, [x3]; adrp x3, a; ldr w3, [x3]; bl a"));
    let relocs: Vec<_> = ours.relocs.iter().map(|it| (it.offset, it.kind, it.sym.0, it.addend)).collect();
    assert_eq!(relocs, [(12, reloc::PAGE, 5, 8), (16, reloc::low(2), 5, 8), (20, reloc::CALL, 0, 0)]);
}

#[test]
fn the_rest_is_refused_by_name() {
    for (text, message) in [
        ("aese v0.16b, v1.16b", "unsupported instruction `aese`"),
        (".section .data", "unsupported instruction `.section`"),
        ("add v0.4s, v0.4s, v1.4s", "invalid or unsupported operands in `add v0.4s, v0.4s, v1.4s`"),
        ("mrs x0, midr_el1", "invalid or unsupported operands in `mrs x0, midr_el1`"),
        ("cbz x0, 1f", "invalid or unsupported operands in `cbz x0, 1f`"),
        ("a: a: nop", "the label `a` is defined twice"),
    ] {
        assert_eq!(assembled(text, &[]).err().as_deref(), Some(message));
    }
}
