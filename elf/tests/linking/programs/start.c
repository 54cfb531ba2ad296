// The least start-up code that the tests' programs need: thread-locals, constructors and output.

typedef unsigned long word;
typedef void (*hook)(void);

enum { PT_TLS = 7 };

struct file_header {
    char before[32];
    word segments_offset;
    char between[16];
    unsigned short segment_count;
};

struct segment {
    unsigned type, flags;
    word offset, address, physical_address, file_size, size, align;
};

extern const struct file_header __ehdr_start;
extern hook __init_array_start[], __init_array_end[], __fini_array_start[], __fini_array_end[];
int main(void);

#ifdef __aarch64__

enum { SYS_WRITE = 64, SYS_EXIT = 93, THREAD_CONTROL_BLOCK = 16 };
#define ALIGNS_STACK

static long system_call(long number, long a, long b, long c) {
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
    return x0;
}

static long block_offset(const struct segment *tls) {
    return (THREAD_CONTROL_BLOCK + tls->align - 1) & -tls->align;
}

static void set_thread_pointer(char *pointer) { __asm__ volatile("msr tpidr_el0, %0" : : "r"(pointer)); }

#else

enum { SYS_WRITE = 1, SYS_EXIT = 60, SYS_ARCH_PRCTL = 158, ARCH_SET_FS = 0x1002 };
#define ALIGNS_STACK __attribute__((force_align_arg_pointer))

static long system_call(long number, long a, long b, long c) {
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
    return number;
}

static long block_offset(const struct segment *tls) { return -((tls->size + tls->align - 1) & -tls->align); }

static void set_thread_pointer(char *pointer) { system_call(SYS_ARCH_PRCTL, ARCH_SET_FS, (long)pointer, 0); }

#endif

int puts(const char *text) {
    while (*text)
        system_call(SYS_WRITE, 1, (long)text++, 1);
    return system_call(SYS_WRITE, 1, (long)"\n", 1);
}

static void set_up_thread_locals(void) {
    static _Alignas(4096) char area[2 * 4096];
    char *thread_pointer = area + 4096;
    *(char **)thread_pointer = thread_pointer;
    const struct segment *segment = (const void *)((word)&__ehdr_start + __ehdr_start.segments_offset);
    for (int left = __ehdr_start.segment_count; left > 0; left--, segment++) {
        char *block = thread_pointer + block_offset(segment);
        for (word i = 0; segment->type == PT_TLS && i < segment->file_size; i++)
            block[i] = ((const char *)segment->address)[i];
    }
    set_thread_pointer(thread_pointer);
}

ALIGNS_STACK void _start(void) {
    set_up_thread_locals();
    for (hook *next = __init_array_start; next != __init_array_end; next++)
        (*next)();
    int status = main();
    for (hook *next = __fini_array_end; next != __fini_array_start;)
        (*--next)();
    system_call(SYS_EXIT, status, 0, 0);
}
