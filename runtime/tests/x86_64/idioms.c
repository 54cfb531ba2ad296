/* Inline assembly as portable libraries write it. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static int counter = 5;

static void processor(void) {
    unsigned highest, vendor[4] = {0}, low, high;
    __asm__("xchg{q}\t{%%}rbx, %q1; cpuid; xchg{q}\t{%%}rbx, %q1"
            : "=a"(highest), "=&r"(vendor[0]), "=c"(vendor[2]), "=d"(vendor[1])
            : "0"(0));
    __asm__ volatile("lfence; rdtsc" : "=a"(low), "=d"(high) : : "memory");
    __asm__ volatile(".p2align 4\n\trep; nop\n\tpause\n\t.byte 0x90\n\tmfence" : : : "memory");
    long written;
    __asm__ volatile("syscall"
                     : "=a"(written)
                     : "a"(1), "D"(1), "S"("raw\n"), "d"(4)
                     : "rcx", "r11", "memory");
    printf("%s %d %d %ld\n", (char *)vendor, highest > 0, (low | high) != 0, written);
}

static void arithmetic(uint64_t a, uint64_t b) {
    uint64_t low, high, sum = a, carry = 0, chosen = a;
    __asm__("mulq %3" : "=a"(low), "=d"(high) : "%0"(a), "rm"(b) : "cc");
    __asm__("addq %2, %0; adcq $0, %1" : "+&r"(sum), "+r"(carry) : "g"(b) : "cc");
    __asm__("cmp %[b], %[a]\n\tcmovb %[b], %[a]" : [a] "+r"(chosen) : [b] "r"(b) : "cc");
    uint32_t word = a, top;
    uint16_t half = a;
    unsigned char below;
    __asm__("bswap %0; roll %1, %0; rorl %b2, %0" : "+r"(word) : "I"(7), "c"(3) : "cc");
    __asm__("bsrl %1, %0" : "=r"(top) : "rm"(word) : "cc");
    __asm__("xchgb %b0, %h0" : "+Q"(half));
    __asm__("cmpq %2, %1; setb %0" : "=qm"(below) : "r"(a), "re"(b) : "cc");
    printf("%lx %lx %lx %lx %lx %x %u %x %d\n", low, high, sum, carry, chosen, word, top, half, below);
}

static void memory(void) {
    int old = 2, seen;
    __asm__ volatile("lock; xaddl %0, %1" : "+r"(old), "+m"(counter) : : "memory");
    __asm__ volatile("lock cmpxchg %2, %1" : "=a"(seen), "+m"(counter) : "r"(20), "0"(7) : "memory");
    char copy[8], *to = copy;
    const char *from = "copied";
    size_t size = strlen(from) + 1;
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
    double root = 2;
    __asm__("sqrtsd %0, %0" : "+x"(root));
    printf("%d %d %d %s %f\n", old, seen, counter, copy, root);
}

static int table[4] = {1, 2, 3, 4};

/* Memory operands in each form of address: a global, an indexed one, a local, and through pointers. */
static __attribute__((noinline)) void addresses(int *pointer, long index) {
    static _Thread_local int own = 9;
    int local[2] = {7, 8};
    __asm__("incl %0; incl %1; incl %2" : "+m"(table[3]), "+m"(table[index]), "+m"(own) : : "cc");
    __asm__("addl $10, %0; negl %1" : "+m"(local[index]), "+m"(pointer[index + 1]) : : "cc");
    __asm__("shll $4, 4+%0" : "+m"(*(int(*)[2])pointer) : : "cc");
    printf("%d %d %d %d %d\n", table[1], table[2], table[3], local[1], own);
}

static inline int triangle(int n) {
    int sum;
    __asm__("xor %0, %0; jmp .Ltest%=; 1: add %1, %0; dec %1; .Ltest%=: test %1, %1; jg 1b"
            : "=&r"(sum), "+r"(n)
            :
            : "cc");
    return sum;
}

int main(void) {
    processor();
    arithmetic(0xfedcba9876543210, 0x123456789abcdef);
    arithmetic(3, UINT64_MAX);
    memory();
    addresses(table, 1);
    printf("%d %d\n", triangle(10), triangle(0));
}
