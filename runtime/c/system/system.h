/* What the portable runtime needs from a system layer beyond POSIX. */
#pragma once
#include <stdint.h>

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

/* Called by exit after all handlers and destructors. stdio sets it when it first buffers something, so a
   program without stdio carries none of it. */
extern void (*__flush_at_exit)(void);

/* argv[0], which may be null. */
extern const char *__program_path;

/* Learns what varies between machines of one architecture: the vector instructions, or the page size. */
void __examine_processor(void);

/* Writes the message to standard error, without stdio, and aborts. */
_Noreturn void __abort_with(const char *message);
