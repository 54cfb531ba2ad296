/* `asm` outside functions, `asm goto`, flag outputs, other sections, and operands of vectors and the x87. */
#include <stdio.h>

typedef int ints __attribute__((vector_size(16)));

__attribute__((used)) static int helper(int n) { return n + 100; }
int outside(int), entry_count;
extern const char greeting[];
extern const struct entry { int distance, value; } __start_entries[], __stop_entries[];

__asm__(".pushsection .rodata\n greeting: .asciz \"hello; # there\"\n .popsection\n"
        ".macro note value\n 1: .pushsection entries, \"a\"\n .balign 4\n .long 1b - ., \\value\n .popsection\n .endm\n"
        ".set SEVEN, 7");

#ifdef __x86_64__
__asm__(".text\n .globl outside\n .type outside, @function\n outside: add $SEVEN, %edi\n jmp helper");
#define JUMP_IF_LESS "cmp %2, %1\n mov $5, %0\n jl %l[less]\n je %l4"
#define SUBTRACT "sub %3, %0"
#define BORROWED "=@ccc"
#define EQUAL "=@ccz"
#define DOUBLE(v) __asm__("paddd %0, %0" : "+x"(v))
#else
__asm__(".text\n .globl outside\n .type outside, %function\n outside: add w0, w0, SEVEN\n b helper");
#define JUMP_IF_LESS "cmp %w1, %w2\n mov %w0, 5\n b.lt %l[less]\n b.eq %l4"
#define SUBTRACT "subs %w0, %w0, %w3"
#define BORROWED "=@cclo"
#define EQUAL "=@cceq"
#define DOUBLE(v) __asm__("add %0.4s, %0.4s, %0.4s" : "+w"(v))
#endif

static int compare(int a, int b)
{
    int five;
    __asm__ goto(JUMP_IF_LESS : "=r"(five) : "r"(a), "r"(b) : "cc" : less, equal);
    return five;
less:
    return -five;
equal:
    return 0;
}

static void flags(unsigned a, unsigned b)
{
    _Bool borrowed;
    long equal;
    __asm__(SUBTRACT : "+r"(a), BORROWED(borrowed), EQUAL(equal) : "r"(b));
    printf("%u %d %ld\n", a, borrowed, equal);
}

static void x87(void)
{
#ifdef __x86_64__
    register long double root = 6.25L, sine, cosine, rest = 17;
    double angle, product;
    long rounded;
    unsigned short status;
    __asm__("fsqrt" : "+t"(root));
    __asm__("fsincos" : "=t"(cosine), "=u"(sine) : "0"(0.5L));
    __asm__("fpatan" : "=t"(angle) : "0"(1.0), "u"(1.0) : "st(1)");
    __asm__("fprem; fnstsw %%ax" : "+t"(rest), "=a"(status) : "u"(5.0L));
    __asm__("fmul %2, %0" : "=&t"(product) : "0"(3.0), "f"(2.5f));
    /* More than the stack holds, if one were left on it each time. */
    for (int i = 0; i < 20; i++) {
        __asm__ volatile("fistpll %0" : "=m"(rounded) : "t"(i + 0.75L) : "st");
        __asm__ volatile("fld %1; fadd %1, %0" : "=&t"(angle) : "f"(angle));
    }
    /* A clobber may give a register by gcc's number. */
    __asm__("mov $2, %%eax; add %%rax, %0" : "+r"(rounded) : : "cc", "0");
    printf("%Lg %Lg %Lg %Lg %g %g %ld\n", root, sine, cosine, rest, angle, product, rounded);
#endif
}

int main(void)
{
    ints lanes = {1, 2, 3, 4};
    int sum = 0;
    printf("%s %d\n", greeting, outside(1));
    printf("%d %d %d\n", compare(1, 2), compare(2, 2), compare(3, 2));
    flags(1, 2);
    flags(2, 2);
    DOUBLE(lanes);
    printf("%d %d\n", lanes[0], lanes[3]);
    x87();
    __asm__ volatile("note 30\n nop");
    __asm__ volatile(".globl marked\n marked: note 12\n nop");
    extern const char marked[];
    for (const struct entry *it = __start_entries; it < __stop_entries; it++)
        sum += it->value + 1000 * ((const char *)it + it->distance == marked);
    printf("%d\n", sum);
}
