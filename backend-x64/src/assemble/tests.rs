//! Every mnemonic is tried with every mix of operands. What we accept, GNU as must accept too, and both
//! encodings must decode to the same instruction.

use std::process::Command;

use codegen::asm::Bound;
use codegen::{Reg, Reloc, RelocKind};
use iced_x86::{Decoder, DecoderOptions, Formatter, GasFormatter};
use ir::{Decls, InlineAsm, Linkage, Sym, SymbolKind, Target};

use super::{Operand, assemble, register_number, template};
use crate::encode::{Address, Encoder};

const WITH_SUFFIXES: &str = "add or adc sbb and sub xor cmp test mov movabs movzx movsx movsxd movzb movzw \
    movsb movsw movsl lea xchg inc dec not neg mul div idiv imul rol ror rcl rcr shl sal shr sar shld shrd bt \
    bts btr btc bsf bsr popcnt tzcnt lzcnt adcx adox xadd cmpxchg crc32 bswap push pop ret nop movs cmps stos \
    lods scas andn mulx pdep pext bzhi shlx shrx sarx rorx sete cmovl cmovnbe";
const PLAIN: &str = "rdrand rdseed int cbtw cwtl cltq cwtd cltd cqto cbw cwde cdqe cwd cdq cqo pushf popfq sahf \
    lahf leave int3 hlt cmc clc stc cld std pause endbr64 xgetbv rdtscp syscall ud2 rdtsc rdpmc emms cpuid \
    lfence mfence sfence vzeroupper fwait fnclex fninit fchs fabs fld1 fldz fprem1 fprem fsqrt frndint fscale \
    prefetchnta prefetcht0 prefetcht1 prefetcht2 prefetchw ldmxcsr stmxcsr clflush cmpxchg8b cmpxchg16b flds \
    fldl fldt fstps fstpl fstpt fildl fildq fistpl fistpll fldenv fldcw fnstenv fnstcw fnstsw fld fstp fxch \
    seto setno setb setc setnae setae setnb setnc setz setne setbe setna seta sets setns setp setpe setpo \
    setnp setl setnge setge setnl setle setng setg setnle vpbroadcastb vpbroadcastd vpbroadcastq";
const WITH_VEX: &str = "movdqa movdqu movd movq pmovmskb pshufd pshuflw palignr pcmpistri pshufb ptest psrld \
    pslld psrlq psllq psrldq pslldq punpcklbw punpcklwd punpckldq pcmpgtb punpcklqdq pcmpeqb pcmpeqw pcmpeqd \
    paddq pminub pand pmaxub pandn por pxor psubb psubd psubq paddb paddd movups movupd movss movsd movaps \
    movapd movmskps movmskpd sqrtps sqrtss sqrtsd andpd orps xorps addps addsd mulss subpd minsd divsd maxss";
const OPERANDS: &str = "$1 $-3 $100 $200 $0x1234 $0xffffffff $0x123456789 %cl %sil %bh %r9b %dx %r10w %ebx %r11d \
    %rsi %r12 %xmm1 %xmm9 %ymm10 %st(2) 8(%rsp) -300(%r13,%r9,4)";
const OPERANDS_OF_THREE: &str = "$7 $1000 %cl %dx %r11d %rsi %xmm9 %ymm2 (%r8)";

fn assembled(template: &str, operands: &[Operand]) -> Result<Encoder, String> {
    let mut decls = Decls::new(Target::X86_64Linux);
    let symbols = vec![decls.declare("known", SymbolKind::Func, Linkage::Import)];
    let asm = InlineAsm { template: template.into(), symbols, ..InlineAsm::default() };
    let mut out = Encoder::default();
    assemble(&mut out, &Bound { asm: &asm, operands, unique: 7, decls: &decls }).map(|_| out)
}

fn ours(text: &str) -> Result<Vec<u8>, String> {
    assembled(&text.replace('%', "%%"), &[]).map(|out| out.bytes.clone())
}

fn gnu(text: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.s"), format!("{text}\n")).unwrap();
    let commands: [&[&str]; 2] =
        [&["as", "in.s", "-o", "out.o"], &["objcopy", "-O", "binary", "-j", ".text", "out.o", "out"]];
    for command in commands {
        let output = Command::new(command[0]).args(&command[1..]).current_dir(&folder).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        let source = |error: &str| text.lines().nth(error.split(':').nth(1)?.parse::<usize>().ok()? - 1);
        let shown: Vec<_> = errors.lines().take(40).map(|error| (source(error), error)).collect();
        assert!(output.status.success(), "{shown:#?}");
    }
    std::fs::read(folder.path().join("out")).unwrap()
}

fn decoded(bytes: &[u8]) -> Vec<String> {
    let mut formatter = GasFormatter::new();
    formatter.options_mut().set_gas_show_mnemonic_size_suffix(true);
    formatter.options_mut().set_rip_relative_addresses(true);
    let text = |instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        text
    };
    Decoder::new(64, bytes, DecoderOptions::NONE).into_iter().map(text).collect()
}

fn assert_same_instructions(lines: &[String]) {
    let theirs = decoded(&gnu(&lines.join("\n")));
    assert_eq!(theirs.len(), lines.len());
    for (line, theirs) in lines.iter().zip(theirs) {
        assert_eq!(decoded(&ours(line).unwrap()), [theirs], "{line}");
    }
}

fn operand_lists() -> Vec<String> {
    let mut lists = vec![String::new()];
    for first in OPERANDS.split_whitespace() {
        lists.push(first.into());
        lists.extend(OPERANDS.split_whitespace().map(|second| format!("{first}, {second}")));
    }
    for first in OPERANDS_OF_THREE.split_whitespace() {
        for second in OPERANDS_OF_THREE.split_whitespace() {
            lists.extend(
                OPERANDS_OF_THREE.split_whitespace().map(|third| format!("{first},{second},{third}")),
            );
        }
    }
    lists.push("$3, (%rax), %ymm11, %ymm2".into());
    lists
}

#[test]
fn all_accepted_forms_match_gnu_as() {
    let spellings = |names: &str, affixes: &[(&str, &str)]| -> Vec<Vec<String>> {
        let spell = |name| affixes.iter().map(|(before, after)| format!("{before}{name}{after}")).collect();
        names.split_whitespace().map(spell).collect()
    };
    let groups = [
        spellings(WITH_SUFFIXES, &[("", ""), ("", "b"), ("", "w"), ("", "l"), ("", "q")]),
        spellings(PLAIN, &[("", "")]),
        spellings(WITH_VEX, &[("", "")]),
        spellings(WITH_VEX, &[("v", "")]),
    ];
    let lists = operand_lists();
    let mut accepted = Vec::new();
    for mnemonics in groups.iter().flatten() {
        let before = accepted.len();
        for mnemonic in mnemonics {
            let lines = lists.iter().map(|list| format!("{mnemonic} {list}"));
            accepted.extend(lines.filter(|line| ours(line).is_ok()));
        }
        assert!(accepted.len() > before, "no form of {mnemonics:?}");
    }
    assert_same_instructions(&accepted);
}

#[test]
fn addresses_prefixes_and_expressions_match_gnu_as() {
    let lines = "mov %fs:0, %rax|mov %gs:8(%rbx), %ecx|mov (%rbp), %al|mov (%r12), %al|lea (,%rax,8), %rdx|\
        lea 1(%eax, %r8d), %eax|mov 4096, %ecx|mov 8(%rip), %eax|addl $1, -8(%rip)|lock; cmpxchgq %rdx, (%rdi)|\
        lock xaddl %eax, (%rsi)|rep movsb|rep; stosq|repne scasb|rep; nop|call *%r9|jmp *8(%rax,%rcx,8)|\
        callq *(%rax)|fnstsw %ax|MOV %EAX, %EBX # comment; nop|add $(1<<4)*3-~2, %eax|\
        mov $010+0b11+7/2, %eax|mov (4*2)(%rax), %eax|shlq $1, (%rax) /* ; */|xchg %eax, %eax|cmp $1000, %eax";
    assert_same_instructions(&lines.split('|').map(String::from).collect::<Vec<_>>());
}

#[test]
fn labels_and_data_match_gnu_as_byte_for_byte() {
    let padding = |count| "nop\n".repeat(count);
    let mut texts = vec![
        "fstcw (%r8); 1: dec %ecx; jnz 1b; jmp 1f; 1: 2: jc 2b; call 3f; 3: lea 3b+2(%rip), %rax; loop 1b; jrcxz 2b"
            .into(),
        ".Lstart: cmpl $1, done(%rip); je done; jmp .Lstart; done: .byte 1, -1; .word 2; .long 3; .quad -4"
            .into(),
    ];
    texts.push(
        "1: ret; .p2align 4,1,10; jmp 2f; .balign 8,2; ret; .align 256,3; 2: jmp 1b; .p2align 3,4,3".into(),
    );
    for count in 120..130 {
        texts.push(format!("1: jne 2f\n jmp 3f\n{}2: jg 1b\n{}3:", padding(count), padding(2)));
    }
    for text in texts {
        assert_eq!(ours(&text).unwrap(), gnu(&text), "{text}");
    }
}

#[test]
fn symbols_become_relocations() {
    let template = "call known; jmp %P0; cmpl $1, known+8(%%rip); mov %0, %%ecx; movabs %0, %%rax";
    let out = assembled(template, &[Operand::Symbol(Sym(5), 2)]).unwrap();
    let reloc = |offset, kind, sym, addend| Reloc { offset, kind, sym: Sym(sym), addend };
    let expected = [
        reloc(1, RelocKind::Call32, 0, -4),
        reloc(6, RelocKind::Call32, 5, -2),
        reloc(12, RelocKind::Rel32, 0, 3),
        reloc(19, RelocKind::Abs32Signed, 5, 2),
        reloc(25, RelocKind::Abs64, 5, 2),
    ];
    assert_eq!(out.relocs, expected);
}

#[test]
fn templates_print_operands_as_gcc_does() {
    let operands = [
        Operand::Register { reg: Reg(3), bytes: 4 },
        Operand::Memory(Address::at(5, -8)),
        Operand::Number(-5),
        Operand::Register { reg: Reg::float(12), bytes: 8 },
    ];
    let text = "%0 %b0 %h0 %w0 %q0 %a0 add%z0 %1 %H1 %k1 %2 %c2 %n2 %3 %t3 %%rax x%= mov{l|} {a|b} %{1|2%}";
    let expected = "%ebx %bl %bh %bx %rbx (%rbx) addl -8(%rbp) (%rbp) -8(%rbp) $-5 -5 5 %xmm12 %ymm12 %rax x7 \
        movl a {1|2}";
    let (asm, decls) =
        (InlineAsm { template: text.into(), ..InlineAsm::default() }, Decls::new(Target::X86_64Linux));
    let bound = Bound { asm: &asm, operands: &operands, unique: 7, decls: &decls };
    assert_eq!(bound.text(template::print, true).unwrap(), expected);
    let numbers = ["rax", "%r10d", "bh", "sil", "xmm3", "ymm15", "memory"].map(register_number);
    assert_eq!(numbers, [Some(0), Some(10), Some(3), Some(6), Some(35), Some(47), None]);
}

#[test]
fn errors_say_what_is_wrong() {
    let cases = [
        ("nop; aesenc %%xmm0, %%xmm1", "unsupported instruction `aesenc`"),
        (".section .data", "unsupported directive `.section`"),
        (".balign 24", "`.balign 24` does not ask for a power of two up to the limit of 65536 bytes"),
        (".att_syntax noprefix", "unsupported directive `.att_syntax`"),
        ("mov %%eax, %%rbx", "operands of different sizes in `mov %eax, %rbx`"),
        ("inc (%%rax)", "operands of unknown size in `inc (%rax)`"),
        ("addb $256, %%al", "a constant out of range in `addb $256, %al`"),
        ("mov (%%rax,%%rsp), %%eax", "invalid operand `(%rax,%rsp)` in `mov (%rax,%rsp), %eax`"),
        ("jmp 1f", "unknown label or symbol `1f` in `jmp 1f`"),
        ("a: a:", "the label `a` is defined twice"),
        ("a: mov a, %%eax", "a label that is not relative to %rip in `mov a, %eax`"),
        ("mov %1, %%eax", "`%1` names no operand"),
        ("mov %h0, %%al", "the modifier of `%h0` does not suit its operand"),
    ];
    for (template, message) in cases {
        assert_eq!(
            assembled(template, &[Operand::Register { reg: Reg(6), bytes: 4 }]).err().unwrap(),
            message
        );
    }
    assert!(ours(&format!("push ${}1", "(".repeat(100_000))).is_err());
}
