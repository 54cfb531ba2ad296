// Branches, relocations, literals, the spellings that people use, and the table for unwinders.
.text
.globl entry
.type entry, %function
entry:
    .cfi_startproc
    stp fp, lr, [sp, #-32]!
    .cfi_def_cfa_offset 32
    .cfi_offset x29, -32
    .cfi_offset 30, -24
    .cfi_offset d8, -16
1:  b.ne 2f; bhs 1b; B.EQ 1b
    cbz w0, 2f; tbnz x1, #40, 1b; tbz x1, 3, 1b
    bl entry; b elsewhere; bl d0; b.lt elsewhere
2:  adr x0, 1b
    adrp x0, table + 8
    add x0, x0, :lo12:table + 8
    ldr x1, [x0, #:lo12:table]; ldrb w1, [x0, :lo12:table]; str q1, [x0, :lo12:table]
    adrp x0, :got:elsewhere; ldr x0, [x0, :got_lo12:elsewhere]
    movz x0, #:abs_g1:elsewhere; movk x0, #:abs_g0_nc:elsewhere
    add x0, x0, #:tprel_hi12:mine, lsl #12; add x0, x0, #:tprel_lo12_nc:mine
    adrp x0, :tlsdesc:mine; ldr x1, [x0, #:tlsdesc_lo12:mine]; add x0, x0, :tlsdesc_lo12:mine
    .tlsdesccall mine
    blr x1
    ldr x0, =0x123456789; ldr x2, =elsewhere; ldr x3, =0x123456789
    ldr q0, 3f
    mov x0, #(3f - 1b); ldr x0, [x1, #LATER]
    .cfi_restore 29
    .cfi_endproc
    .ltorg
    .p2align 4
3:  .word 1, 2
    .inst 0xd503201f
count .req x5
state .req v7
    add count, count, 1; eor state.16b, state.16b, v1.16b; mov w0, state.s[1]
    .unreq count
    add x0, x1, #-4; cmp w0, -1; sub sp, sp, 0x3000; add x0, sp, x1; mov sp, x0; bic x0, x1, #15
    mov w0, -2; mov x0, 0xffff0000; mov w0, 0x55555555; mov x0, xzr; uxtw x0, w1
    ldr x0, [x1, -8]; ldr w0, [x1, w2, sxtw 2]; ldxr x0, [x1, #0]; ld1 {v30.4s-v31.4s}, [x0], 32
    fmov d0, 1.0; fmov s0, #-2.5e-1; fcmp d0, #0.0; movi v0.2d, 0xff00ff00ff00ff00; movi v0.4s, 0; movi d0, 0
    mrs x0, tpidr_el0; msr fpcr, x0; mrs x0, CNTVCT_EL0; mrs x0, s3_3_c13_c0_2; msr daifset, #2
    dc zva, x0; ic ivau, x0; dmb ish; dsb sy; isb; hint #34; prfm pldl1keep, [x0, 64]
LATER = 16
.data
table: .xword 3b
