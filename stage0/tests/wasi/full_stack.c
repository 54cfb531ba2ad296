/* Lets full_stack.wat exhaust its stack in each kind of WASI call that allocates or opens something, and prints
 * what that has damaged.
 */
#include <bootlift.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { STEPS = 5, CLOSING_STEP = 4, MAX_DESCRIPTORS = 512, HEADER = 16 };

static _Alignas(HEADER) char heap[16 << 20];
static size_t used;
static volatile int is_allocating;

/* An allocator that needs much stack, so that this is where an unchecked call runs out of it. */
static void use_stack(void) {
    volatile char room[8 << 10];
    room[0] = 0;
}

void free(void *block) {
    static void (*volatile work)(void) = use_stack;
    is_allocating++;
    work();
    is_allocating--;
}

void *realloc(void *old, size_t size) {
    char *block = heap + used + HEADER;
    free(old);
    used += (size + 2 * HEADER - 1) / HEADER * HEADER;
    if (used > sizeof heap)
        _exit(2);
    ((size_t *)block)[-1] = size;
    return old ? memcpy(block, old, ((size_t *)old)[-1]) : block;
}

void *malloc(size_t size) {
    return realloc(NULL, size);
}

void *calloc(size_t count, size_t size) {
    return malloc(count * size);
}

static void expect(int holds, const char *otherwise) {
    if (!holds)
        write(STDOUT_FILENO, otherwise, strlen(otherwise));
}

static void call(const char *name, int argument, enum bootlift_status expected) {
    union bootlift_value value = {.i32 = argument};
    expect(bootlift_call(bootlift_find(name, strlen(name)), &value, NULL) == expected, name);
}

static int open_descriptors(void) {
    int count = 0;
    for (int descriptor = 0; descriptor < MAX_DESCRIPTORS; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

int main(void) {
    expect(bootlift_instantiate() == BOOTLIFT_OK, "no instance\n");
    call("measure", 0, BOOTLIFT_TRAP_STACK_EXHAUSTED);
    call("aim", 0, BOOTLIFT_OK);
    for (int step = 0; step < STEPS; step++) {
        int before = open_descriptors();
        if (step == CLOSING_STEP)
            call("open_many", 0, BOOTLIFT_OK);
        call("exhaust", step, BOOTLIFT_TRAP_STACK_EXHAUSTED);
        call("close_all", 0, BOOTLIFT_OK);
        expect(!is_allocating, "a trap in the allocator\n");
        expect(open_descriptors() == before, "a leaked descriptor\n");
        is_allocating = 0;
    }
    return 0;
}
