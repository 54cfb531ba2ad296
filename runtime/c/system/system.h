/* What the portable runtime needs from a system layer beyond POSIX. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* Where the standard utilities are. */
#define DEFAULT_PATH "/bin:/usr/bin"

/* Opens as openat does, but fails with EXDEV if the path or a symbolic link leads out of `dir`.
   Fails with ENOSYS where the kernel cannot do that. */
int __open_beneath(int dir, const char *path, int flags, int mode);

/* Calls `function(argument)` on the stack that ends at `top`, which is aligned to 16 bytes. */
void __call_on_stack(void *top, void (*function)(void *), void *argument);

/* The registers of the code that a signal interrupted. */
struct __fault {
    uintptr_t pc, sp, fp;
};
struct __fault __fault_context(void *ucontext);

/* Tells the kernel that a jump to a frame at `destination` may leave a signal handler for good. */
#ifdef __APPLE__
void __leave_signal_stack(const void *destination);
#else
#define __leave_signal_stack(destination) ((void)0)
#endif

/* What getcwd does without a buffer. */
char *__allocate_working_directory(size_t size);

/* Looks for the user `name`, or for `user` if that is null. Answers as getpwnam_r does. */
struct passwd;
int __find_user(const char *name, unsigned user, struct passwd *entry, char *buffer, size_t size,
                struct passwd **result);

/* Called by exit after all handlers and destructors. stdio sets it when it first buffers something, so a
   program without stdio carries none of it. */
extern void (*__flush_at_exit)(void);

/* Called in the child of a fork. */
void __inherit_streams(void);

/* argv[0], which may be null. */
extern const char *__program_path;

/* On x86-64: ends the program unless the processor has all that it was compiled for. */
void __check_processor(void);

/* Learns what varies between machines of one architecture: the vector instructions, or the page size. */
void __examine_processor(void);

/* A zero byte in a stack protector's canary stops string functions from reading or forging it. */
static inline uintptr_t canary_from(uintptr_t random_bits) {
    return random_bits << 8;
}

/* Sets __stack_chk_guard on WASI. */
void __choose_canary(void);

/* Writes the message to standard error, without stdio, and aborts. */
_Noreturn void __abort_with(const char *message);
