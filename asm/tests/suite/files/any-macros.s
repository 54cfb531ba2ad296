/* Macros, repeats, conditionals and expressions. */
.data
.include "included.inc"
.macro pair a, b=7
    .byte \a, \b
.endm
pair 1
pair 2 3
PAIR b=4, a=5
pair 1 + 2, (3 * 4)
pair "1, 2", 3
.macro all first:req, rest:vararg
    .byte \first
    .ifnb \rest
        all \rest
    .endif
.endm
all 9, 8, 7, 6
.macro named stem
\stem\()_start: .long \@
.L\stem\@: .ascii "\stem"
    .ifc \stem, two
        .exitm
    .endif
    .byte 0xff
.endm
named one
named two
.macro outer name
    .macro \name value
        .short \value * 2
    .endm
.endm
outer inner
inner 21
.purgem inner
i = 0
.rept 3
    .irp k, 1, 2
        .byte i * \k
    .endr
    i = i + 1
.endr
.irpc digit, 123
    .byte \digit
.endr
.if FROM_FILE < 10
    .if 1
        nonsense
    .else
        more nonsense
    .endif
.elseif FROM_FILE == 77 && i
    .byte 'a, 'b', '\n', ';
.else
    .byte 0
.endif
.ifdef later
    .byte 1
.endif
.ifndef i ; .byte 2 ; .else ; .byte 3 ; .endif
.ifeqs "a", "a" ; .byte 4 ; .endif
.ifle -1 ; .byte 5 ; .endif
.altmacro
.macro worked n
    label_\n: .byte n
.endm
worked %i*2
.noaltmacro
.quad 1 + 2 * 3, 1 << 4 | 1, 6 - 2 & 1, -7 / 2, -7 % 2, ~0 >> 60, 3 > 2, 2 > 3, !5, !0, 1 || 0, 5 ^ 1, 010, 0b101, 0x1F
.long later - ., (later - one_start) / 4
.set before, i
.set i, 100
.byte before, i
later:
