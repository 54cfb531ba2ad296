/* The instructions of Linux on x86-64 that C cannot say, and that are short enough to inline. */
#pragma once

enum { PAGE_SIZE = 4096 };

static inline long call_kernel_3(long number, long a, long b, long c) {
    long result;
    __asm__ volatile("syscall" : "=a"(result) : "a"(number), "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
    return result;
}

static inline long call_kernel_6(long number, long a, long b, long c, long d, long e, long f) {
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    long result;
    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "a"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return result;
}

static inline void *thread_pointer(void) {
    void *pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

/* Tells the processor that this is a loop that waits for another one. */
static inline void spin_hint(void) {
    __asm__ volatile("pause");
}

/* The rest is in machine.c. */

void __set_thread_pointer(void *pointer);

/* Where a signal handler returns to. */
void __return_from_signal(void);

/* Runs `entry`, which must not return, in a new thread. The kernel stores the thread's id in `id` and clears
   it when the thread ends. Returns the id, or a negated error number. */
int __clone_thread(long flags, void *stack_top, int *id, void *pointer, void (*entry)(void));

/* Ends the calling thread after unmapping memory that may hold its stack. */
_Noreturn void __unmap_and_exit(void *mapping, unsigned long size);
