// Uses each kind of symbol and section, together with `other.c`.

int puts(const char *);
#define CHECK(condition) puts((condition) ? "ok: " #condition : "FAILED: " #condition)

extern int variable, add_thread_locals(void);
extern _Thread_local int shared_tls;
static _Thread_local volatile long first_tls = 5, second_tls = 6;
static _Thread_local _Alignas(64) char aligned_tls[3];
static _Alignas(8192) char aligned_data[2] = {1};
static char zeros[100000];

__attribute__((weak)) extern int absent(void);
__attribute__((weak)) int replaced(void) { return 1; }
__attribute__((weak)) int both_weak(void) { return 1; }
__attribute__((common)) int common[2];
__attribute__((common)) int common_and_defined;
int fill_common(void), from_group(void);
int (*const volatile table[])(void) = {replaced, both_weak, absent};

__attribute__((used, section("numbers"))) static int one = 1;
extern int __start_numbers[], __stop_numbers[];

#ifdef __aarch64__
#define SET_RESULT "mov w0, #1"
#else
#define SET_RESULT "mov $1, %eax"
#endif
__asm__(".pushsection .text.from_group,\"axG\",@progbits,from_group,comdat\n"
        ".globl from_group\n.p2align 2\nfrom_group: " SET_RESULT "\nret\n.popsection");

__attribute__((constructor)) static void init(void) { puts("init"); }
__attribute__((constructor(300))) static void init_300(void) { puts("init 300"); }
__attribute__((destructor)) static void fini(void) { puts("fini"); }
__attribute__((destructor(300))) static void fini_300(void) { puts("fini 300"); }

static unsigned long address_of(void *volatile pointer) { return (unsigned long)pointer; }

int main(void) {
    CHECK(variable == 7);
    CHECK(shared_tls++ == 9 && first_tls + second_tls == 11 && add_thread_locals() == 13);
    CHECK(address_of(aligned_tls) % 64 == 0 && aligned_tls[2] == 0);
    CHECK(address_of(aligned_data) % 8192 == 0 && aligned_data[0] == 1);
    CHECK(address_of(zeros) && zeros[0] == 0 && zeros[sizeof zeros - 1] == 0);
    CHECK(!absent && !table[2]);
    CHECK(table[0]() == 2 && table[1]() == 1);
    CHECK(fill_common() && common[1] == -1 && common_and_defined == 4 && zeros[0] == 0);
    CHECK(from_group() == 1);
    CHECK(__stop_numbers - __start_numbers == 2 && __start_numbers[0] + __start_numbers[1] == 3);
    return 42;
}
