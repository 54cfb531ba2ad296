//! Bad input is refused at its line, and each limit by name.

use platform::Target::{self, Aarch64Linux, X86_64Linux};

use crate::gnu::ours;

#[track_caller]
fn refused(target: Target, cases: &[(&str, &str)]) {
    for (text, wanted) in cases {
        let message = ours(target, text).err().unwrap_or_else(|| panic!("{text} is accepted"));
        assert!(message.contains(wanted), "{text}: {message}");
    }
}

#[test]
fn messages_name_the_line() {
    refused(
        X86_64Linux,
        &[
            ("nop\n/* a\n b */ nop\nfrob %rax", "in.s:4: error: unknown instruction `frob %rax`"),
            ("# 40 \"real.S\"\nnop\nmov %rax, %ebx", "real.S:41: error: invalid operands"),
            (".macro m\nnop\nfrob\n.endm\n\nm", "in.s:6:"),
            ("nop\njmp 1f\nnop", "in.s:2: error: there is no label `1` behind"),
            ("nop\n.byte end - .\n.zero 300\nend:", "in.s:2: error: 301 does not fit in 8 bits"),
            ("nop\n.rept 2\nnop", "in.s:2: error: `.endr` is missing"),
        ],
    );
}

#[test]
fn directives_are_checked() {
    refused(
        X86_64Linux,
        &[
            ("a:\na:", "`a` is defined twice"),
            (".long 1/0", "division by zero"),
            (".long a - b", "not in one section"),
            (".long a * 2", "an address may only"),
            (".word a", "no such relocation"),
            (".if later\n.endif\nlater = 1", "`later` is not a constant here"),
            (".if 1", "no `.endif`"),
            (".else", "no `.if`"),
            (".popsection", "no `.pushsection`"),
            (".code16", "`.code16` is not supported"),
            (".bss\n.byte 1", "can hold only zeros"),
            (".bss\n.quad a", "can hold only zeros"),
            ("nop\nnop\n.org 1", "cannot go back"),
            (".cfi_def_cfa_offset 16", "not behind a `.cfi_startproc`"),
            (".cfi_startproc", "no `.cfi_endproc`"),
            (".loc 3 1", "no `.file`"),
            (".incbin \"none\"", "cannot read `none`"),
            (".ascii \"abc", "no end"),
            (".error \"why\"", "error: why"),
            (".macro m a:req\n.endm\nm", "needs a value for `a`"),
            (".macro m\n.endm\nm 1", "no parameter for `1`"),
            ("a = b\nb = a\n.long a", "depends on itself"),
        ],
    );
}

#[test]
fn operands_are_checked() {
    let invalid = "mov %ah, %r8b; movb $256, %al; addq $0x80000000, %rax; mov 0x100000000(%rax), %rax; paddd %xmm16, %xmm0; \
        vaddps %ymm0, %ymm1, %ymm2{z}; vaddps (%rax){1to4}, %ymm1, %ymm2; movl %rax, %rbx; push %eax";
    invalid.split("; ").for_each(|text| refused(X86_64Linux, &[(text, "invalid operands")]));
    refused(
        X86_64Linux,
        &[
            ("mov (%rax,%rsp), %eax", "do not make an address"),
            ("mov (%rax,%rbx,3), %eax", "1, 2, 4 or 8"),
            ("fld (%rax)", "not clear"),
            (".intel_syntax noprefix\ninc [rax]", "not clear"),
            (".intel_syntax noprefix\nmov eax, [rax-rbx]", "must be added"),
            ("jrcxz 1f; .zero 200; 1:", "does not fit"),
        ],
    );
    let invalid = "add x0, x1, #4097; and x0, x1, #5; mov x0, #0x12345; ldr x0, [x1, #257]; ldp x0, x1, [sp, #4]; add x0, w1, w2; \
        orr sp, x0, x1; mul v0.8h, v1.8h, v16.h[0]; ld1 {v0.4s}, [x0], #8; shl v0.4s, v1.4s, #32; add x0, x1, undefined";
    invalid.split("; ").for_each(|text| refused(Aarch64Linux, &[(text, "invalid operands")]));
    refused(
        Aarch64Linux,
        &[("tbz w0, #1, 1f; .zero 40000; 1:", "out of reach"), ("ptrue p0.b", "unknown instruction")],
    );
}

#[test]
fn limits_hold_from_both_sides() {
    let brackets = |count| format!(".long {}1{}", "(".repeat(count), ")".repeat(count));
    let nested = |count| format!(".macro m n\n.if \\n\n.set k, \\n-1\nm k\n.endif\n.endm\nm {count}");
    let chain = |count| {
        (0..count).map(|n| format!("a{n} = a{}\n", n + 1)).collect::<String>()
            + &format!("a{count} = 1\n.long a0")
    };
    for text in
        [brackets(64), nested(250), chain(990), ".bss\n.zero 1 << 40".into(), ".bss\n.p2align 28".into()]
    {
        ours(X86_64Linux, &text).unwrap();
    }
    refused(
        X86_64Linux,
        &[
            (&brackets(65), "limit of 64"),
            (&nested(300), "limit of 256"),
            (&chain(1100), "limit of 1000"),
            (".rept 1 << 40\n.endr", "limit of 256 MiB"),
            (
                ".macro m a\nm \\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\n.endm\nm x",
                "limit of 256 MiB",
            ),
            (".zero 1 << 31", "limit of 1 GiB"),
            (".zero size\nsize = 1 << 31", "limit of 1 GiB"),
            (".p2align 29", "limit of 268435456"),
        ],
    );
}
