# A record that is written by hand may have any length. The unwinder must get past it.
cat >through.S <<'END'
    .text
    .globl through
through:
1:
#ifdef __aarch64__
#define COMMON 30, 1, 0x1b, 0x0c, 31, 0
#define RULES 0x44, 0x0e, 16, 0x9e, 2
    str x30, [sp, -16]!
    bl depth
    ldr x30, [sp], 16
#else
#define COMMON 16, 1, 0x1b, 0x0c, 7, 8, 0x90, 1
#define RULES 0x41, 0x0e, 16, 0, 0
    push %rax
    call depth
    pop %rcx
#endif
    ret
2:  .section .eh_frame, "a", %progbits
3:  .long 4f - 3b - 4, 0
    .byte 1, 'z', 'R', 0, 1, 0x78, COMMON
4:  .long 5f - 4b - 4, 4b - 3b + 4, 1b - ., 2b - 1b
    .byte 0, RULES
5:  .section .note.GNU-stack, "", %progbits
END
cat >main.c <<'END'
int printf(const char *, ...), backtrace(void **, int), through(void);
int depth(void) { void *frames[20]; return backtrace(frames, 20); }
int main(void) { printf("%d\n", through() - depth()); }
END
$GCC -c through.S main.c
$CC through.o main.o -o p && $RUN ./p
$LD -r through.o main.o -o both.o && $CC both.o -o p && $RUN ./p
