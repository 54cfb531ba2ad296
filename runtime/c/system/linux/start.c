/* From the kernel's initial stack to main: the environment, the first thread, and the constructors. */
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "system/linux/elf.h"
#include "system/system.h"
#include "system/unix/start.h"
#include "system/unix/thread.h"

enum { THREAD_ALIGNMENT = 64, CANNOT_START = 127 };
/* Where the variables lie above the thread pointer, the ABI keeps this many bytes before them. */
enum { CONTROL_BLOCK_SIZE = 16 };

extern const Elf64_Ehdr __ehdr_start;

char **environ;
const char *__program_path;
const struct elf_pair *__auxiliary_vector;

/* The pattern of every thread's variables. All zero if the program has none. */
static struct {
    const char *image;
    size_t image_size, alignment;
    size_t size;  /* from the thread pointer to their far end */
    size_t start; /* above the thread pointer, if that is where they lie */
} variables;

static void find_thread_variables(void) {
    const Elf64_Phdr *segment = find_segment(&__ehdr_start, PT_TLS);
    if (!segment)
        return;
    variables.image = (const char *)segment->p_vaddr;
    variables.image_size = segment->p_filesz;
    variables.alignment = segment->p_align;
    /* The linker's offsets assume this padding beside the thread pointer. */
    variables.size = segment->p_memsz;
    if (VARIABLES_LIE_ABOVE) {
        variables.start = round_up(CONTROL_BLOCK_SIZE, segment->p_align ? segment->p_align : 1);
        variables.size += variables.start;
    } else if (segment->p_align) {
        variables.size += -(segment->p_vaddr + segment->p_memsz) & (segment->p_align - 1);
    }
}

size_t __thread_area_size(void) {
    return variables.size + variables.alignment + THREAD_ALIGNMENT + sizeof(struct thread);
}

struct thread *__place_thread(char *area) {
    size_t alignment = variables.alignment > THREAD_ALIGNMENT ? variables.alignment : THREAD_ALIGNMENT;
    size_t below = VARIABLES_LIE_ABOVE ? sizeof(struct thread) : variables.size;
    char *pointer = (char *)round_up((uintptr_t)area + below, alignment);
    struct thread *thread = (struct thread *)pointer - VARIABLES_LIE_ABOVE;
    char *copy = VARIABLES_LIE_ABOVE ? pointer + variables.start : pointer - variables.size;
    for (size_t i = 0; i < variables.image_size; i++)
        copy[i] = variables.image[i];
    thread->self = thread;
    return thread;
}

static void start_first_thread(void) {
    /* Enough for most programs, which then start without a mapping. */
    static char small_area[sizeof(struct thread) + 1024];
    char *area = small_area;
    find_thread_variables();
    size_t size = __thread_area_size();
    if (size > sizeof small_area) {
        area = (char *)KERNEL(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (is_failure((long)area))
            _Exit(CANNOT_START);
    }
    struct thread *thread = __place_thread(area);
    thread->id = KERNEL(set_tid_address, &thread->id);
    thread->canary = canary_from(*(const uintptr_t *)find_pair(__auxiliary_vector, AT_RANDOM));
    __set_thread_pointer(thread_pointer_of(thread));
}

/* The stack holds argc, the arguments, a null, the environment, a null, and the auxiliary vector. */
_Noreturn void __start_program(long *stack) {
    int argc = stack[0];
    char **argv = (char **)(stack + 1);
    __program_path = argv[0];
    char **variable = environ = argv + argc + 1;
    while (*variable)
        variable++;
    __auxiliary_vector = (const struct elf_pair *)(variable + 1);
    start_first_thread();
    __examine_processor();
    run_program(argc, argv);
}

unsigned long getauxval(unsigned long tag) {
    unsigned long value = find_pair(__auxiliary_vector, tag);
    if (!value)
        errno = ENOENT;
    return value;
}
