// The other half of `features.c`.

int puts(const char *);

int variable = 7;
_Thread_local int shared_tls = 9;
_Thread_local int zero_tls;
int add_thread_locals(void) { return shared_tls + (zero_tls += 3); }

int replaced(void) { return 2; }
__attribute__((weak)) int both_weak(void) { return 2; }
__attribute__((common)) int common[100];
int common_and_defined = 4;

int fill_common(void) {
    for (volatile int i = 0; i < 100; i++)
        common[i] = -1;
    return 1;
}

__attribute__((used, section("numbers"))) static int two = 2;

#ifdef __aarch64__
#define SET_RESULT "mov w0, #2"
#else
#define SET_RESULT "mov $2, %eax"
#endif
__asm__(".pushsection .text.from_group,\"axG\",@progbits,from_group,comdat\n"
        ".globl from_group\n.p2align 2\nfrom_group: " SET_RESULT "\nret\n.popsection");

__attribute__((constructor(200))) static void init_200(void) { puts("init 200"); }
__attribute__((destructor(200))) static void fini_200(void) { puts("fini 200"); }
