/* Data, sections and symbols. */
.section .rodata.str1.1, "aMS", @progbits, 1
.Lfirst: .string "tab\t\"quote\" \101\x42 ; # /* */"
.Lsecond: .asciz "a", "b"
.data
.globl table, hidden_one, alias
.hidden hidden_one
.weak maybe, soft
.protected table
.type table, %object
table: .quad .Lfirst, .Lsecond + 1, elsewhere + 8, maybe, local, table + 4, soft, renamed
.long elsewhere - ., local - table
.size table, . - table
local: .float 1.5, -2e10
hidden_one: .double 0.1
soft: .octa 0x0123456789abcdef0011223344556677
.set alias, table + 8
.set renamed, other_file
.globl answer
answer = 42
.uleb128 300, 2f - 1f
1: .sleb128 -200, 1b - 2f
.fill 50, 3, 0x112233
2: .balign 16, 0xaa
.byte 1
.p2align 4, 0xbb, 3
.skip 3f - 2b - (3f - 2b) + 2, 7
3: .org table + 300, 0xee
.incbin "included.inc", 5, 9
.subsection 2
.byte 22
.subsection 1
sub: .byte 11
.p2align 2
.previous
.byte 23
.pushsection plain, "aw"
    .quad sub
    .section .note.example, "a", %note
    .p2align 2
    .long 4, 0, 1
    .asciz "abc"
.popsection
.byte 24
.section .init_array.00100, "aw"
.quad elsewhere
.section .data.once, "awG", %progbits, once, comdat
.weak once
once: .quad table
.section .tbss, "awT", %nobits
.globl per_thread
per_thread: .zero 8
.section .comment.extra
.ascii "kept"
.bss
.zero 5
.p2align 5
big: .space 100000
.comm shared, 24, 8
.local own
.comm own, 10, 4
.symver table, versioned@@V2
.symver old, old@V1
.data
.quad old
