/* The operands and constraints of inline assembly, register variables and naked functions. */
#include <sys/syscall.h>

#include "show.h"

static inline void never_emitted(void) { __asm__ goto("no such instruction" : : : : out); out:; }

#ifdef __x86_64__

static __attribute__((naked)) long twice(long value) { __asm__("lea (%rdi,%rdi), %rax\n\tret"); }

int main(void) {
    int sum = HIDE(5), other = 7, array[2] = {1, 2}, index = 0;
    __asm__("addl %1, %0" : "+r"(sum) : "g"(other) : "cc");
    SHOW(sum);
    __asm__("addl %[amount], %[total]" : [total] "=r"(sum) : "0"(other), [amount] "i"(10));
    SHOW(sum);
    __asm__("incl %0" : "+m"(array[index++]));
    __asm__("negl %0" : "+r"(array[index++]));
    SHOW(array[0]); SHOW(array[1]); SHOW(index);

    unsigned long low, high;
    __asm__("mulq %3" : "=a"(low), "=d"(high) : "a"(HIDE(-1ul)), "rm"(HIDE(5ul)));
    SHOW(low); SHOW(high);
    signed char narrow;
    __asm__("movl $0x1280, %k0" : "=&q"(narrow));
    SHOW(narrow);
    register long fourth __asm__("r10") = 99;
    __asm__("movq %%r10, %0" : "=r"(low) : "r"(fourth));
    SHOW(low); SHOW(twice(21));

    fflush(stdout);
    __asm__ volatile("syscall" : "=a"(low) : "0"(SYS_write), "D"(1l), "S"("raw\n"), "d"(4l) : "rcx", "r11", "memory");
    __asm__ volatile("" ::: "memory");
    SHOW(low);
}

#else

int main(void) {
    int sum = HIDE(5), other = 7, array[2] = {1, 2}, index = 0;
    __asm__("add %w0, %w0, %w1" : "+r"(sum) : "rI"(100000));
    SHOW(sum);
    __asm__("add %w[total], %w[total], %[amount]" : [total] "=r"(sum) : "0"(other), [amount] "I"(10));
    SHOW(sum);
    __asm__("str %w1, %0" : "=Q"(array[index++]) : "rZ"(0));
    __asm__("ldr %w0, %1" : "=r"(sum) : "m"(array[index++]));
    SHOW(array[0]); SHOW(sum); SHOW(index);

    long bits;
    __asm__("fmov %0, %d1" : "=r"(bits) : "w"(HIDE(1.5)));
    SHOW(bits);
    signed char narrow;
    __asm__("mov %w0, #0x1280" : "=&r"(narrow));
    SHOW(narrow);

    fflush(stdout);
    register long number __asm__("x8") = SYS_write, result __asm__("x0") = 1, size __asm__("x2") = 4;
    register const char *text __asm__("x1") = "raw\n";
    __asm__ volatile("svc #0" : "+r"(result) : "r"(number), "r"(text), "r"(size) : "memory");
    bits = result;
    SHOW(bits);
}

#endif
