/* The registers of a context. They lie where a signal puts them, but for the two words that control floating
   point, which lie in the reserve behind `fpregs`. */
#define _GNU_SOURCE
#include <stddef.h>

#include "system/linux/context.h"

_Static_assert(offsetof(ucontext_t, uc_mcontext.gregs) == 40, "GREG counts on this");
_Static_assert(offsetof(ucontext_t, uc_mcontext.__reserved) == 232, "MXCSR counts on this");

#define TEXT(number) #number
#define GREG(index) "40 + 8 * " TEXT(index) "(%rdi)"
#define MXCSR "232(%rdi)"
#define X87_CONTROL "236(%rdi)"

#define SAVE(name, index) "mov %" name ", " GREG(index) "\n"
#define LOAD(name, index) "mov " GREG(index) ", %" name "\n"
#define PRESERVED(move) \
    move("rbx", REG_RBX) move("rbp", REG_RBP) move("r12", REG_R12) move("r13", REG_R13) move("r14", REG_R14) \
    move("r15", REG_R15)

#define SAVE_CONTEXT \
    PRESERVED(SAVE) \
    "mov (%rsp), %rax\n" SAVE("rax", REG_RIP) \
    "lea 8(%rsp), %rax\n" SAVE("rax", REG_RSP) \
    "stmxcsr " MXCSR "\n" \
    "fnstcw " X87_CONTROL "\n"

__attribute__((naked)) int getcontext(ucontext_t *context) {
    __asm__(SAVE_CONTEXT "jmp __finish_getcontext");
}

__attribute__((naked)) int swapcontext(ucontext_t *old, const ucontext_t *next) {
    __asm__(SAVE_CONTEXT "jmp __finish_swapcontext");
}

__attribute__((naked)) void __load_context(const ucontext_t *context) {
    __asm__("ldmxcsr " MXCSR "\n"
            "fldcw " X87_CONTROL "\n"
            PRESERVED(LOAD)
            LOAD("rsi", REG_RSI) LOAD("rdx", REG_RDX) LOAD("rcx", REG_RCX) LOAD("r8", REG_R8) LOAD("r9", REG_R9)
            LOAD("r11", REG_RIP) LOAD("rax", REG_RSP) LOAD("rdi", REG_RDI)
            "mov %rax, %rsp\n"
            "xor %eax, %eax\n"
            "jmp *%r11");
}

__attribute__((naked)) void __start_context(void) {
    __asm__("xor %ebp, %ebp\n" /* ends the chain of frames */
            "call *%r12\n"
            "mov %rbx, %rdi\n"
            "call __end_context\n"
            "hlt");
}

void __prepare_context(ucontext_t *context, long *top, void (*function)(void), int count, va_list arguments) {
    static const char places[] = {REG_RDI, REG_RSI, REG_RDX, REG_RCX, REG_R8, REG_R9};
    enum { IN_REGISTERS = sizeof places };
    greg_t *registers = context->uc_mcontext.gregs;
    long *stack = room_for_arguments(top, count - IN_REGISTERS);
    for (int i = 0; i < count; i++) {
        if (i < IN_REGISTERS)
            registers[places[i]] = va_arg(arguments, long);
        else
            stack[i - IN_REGISTERS] = va_arg(arguments, long);
    }
    registers[REG_R12] = (long)function;
    registers[REG_RBX] = (long)context->uc_link;
    registers[REG_RSP] = (long)stack;
    registers[REG_RIP] = (long)__start_context;
}
