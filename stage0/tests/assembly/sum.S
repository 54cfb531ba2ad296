/* Assembly that goes through the preprocessor. It's got apostrophes in comments. */
#include "sum.h"
# A comment of the assembler's, which isn't a directive.
#ifdef __APPLE__
#define NAME(name) _##name
#else
#define NAME(name) name
#endif
#define LOCAL(name) .L##name
#define ADD(to, number) add to, to, #(number)

    .text
    .globl NAME(sum)
NAME(sum):
#ifdef __x86_64__
    mov $START, %eax
    lea NAME(table)(%rip), %rdx
LOCAL(again):
    add -4(%rdx,%rdi,4), %eax
    dec %rdi
    jnz LOCAL(again)
    mov %eax, %edi
    jmp NAME(twice)
#else
    mov w1, wzr
    ADD(w1, START)
#ifdef __APPLE__
    adrp x2, _table@PAGE
    add x2, x2, _table@PAGEOFF
#else
    adrp x2, table
    add x2, x2, :lo12:table
#endif
LOCAL(again):
    ldr w3, [x2], #4
    add w1, w1, w3
    subs x0, x0, #1
    b.ne LOCAL(again)
    mov w0, w1
    b NAME(twice)
#endif

    .data
    .p2align 2
NAME(table):
    .long 1, 20, 300
    .globl NAME(text)
NAME(text):
    .incbin "sum.h"
    .byte 0
