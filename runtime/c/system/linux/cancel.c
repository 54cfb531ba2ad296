/* Cancelling threads. pthread_cancel sets the thread's flag and sends it a signal.

   A cancellation point looks at the flag and then makes its system call. If the signal comes between the two,
   or while a call sleeps that the kernel will start again, the handler goes back to the look. So a thread is
   cancelled only in place of a call that has had no effect, and never sleeps on a flag that is set. */
#include "libc/stdio/stream.h"
#include "system/lock.h"
#include "system/unix/thread.h"

static int is_mine(void *const *owner) {
    return __atomic_load_n(owner, __ATOMIC_RELAXED) == thread_pointer();
}

/* The library calls cancellation points under its locks, which nobody would release. */
static int holds_lock(void) {
    for (enum lock_name name = 0; name < LOCK_COUNT; name++)
        if (is_mine(&__locks[name].owner))
            return 1;
    return 0;
}

/* Any stream that the calling thread has locked. The list lacks the standard ones until they are written to. */
static FILE *held_stream(void) {
    FILE *standard[] = {stdin, stdout, stderr};
    for (size_t i = 0; i < sizeof standard / sizeof *standard; i++)
        if (is_mine(&standard[i]->owner))
            return standard[i];
    FILE *stream = __atomic_load_n(&__known_streams, __ATOMIC_ACQUIRE);
    while (stream && !is_mine(&stream->owner))
        stream = stream->next_known;
    return stream;
}

static void release_streams(void *unused) {
    for (FILE *stream; (stream = held_stream());)
        funlockfile(stream);
}

static int is_due(struct thread *self) {
    return __atomic_load_n(&self->is_cancelled, __ATOMIC_SEQ_CST) &&
           self->cancel.state == PTHREAD_CANCEL_ENABLE && !holds_lock();
}

/* The streams are released last, since the program's handlers may release those that it locked itself. */
static _Noreturn void exit_cancelled(void) {
    struct __cleanup outermost = {release_streams}, **place = &current_thread()->cleanup;
    while (*place)
        place = &(*place)->__outer;
    *place = &outermost;
    pthread_exit(PTHREAD_CANCELED);
}

static void exit_if_due(void) {
    if (is_due(current_thread()) && !held_stream())
        exit_cancelled();
}

static long call_or_exit(long number, const long words[6]) {
    static const char never;
    struct thread *self = current_thread();
    const char *flag = self->cancel.state == PTHREAD_CANCEL_ENABLE ? &self->is_cancelled : &never;
    long answer = __call_unless(flag, &self->window, number, words);
    if (answer != -EINTR || !__atomic_load_n(flag, __ATOMIC_SEQ_CST))
        return answer;
    /* A stream that waits for input can be left as it is. One that writes may be half flushed. */
    if (is_due(self) && (number == __NR_read || !held_stream()))
        exit_cancelled();
    return __call_unless(&never, &self->window, number, words);
}

struct cancellation __cancellation = {call_or_exit, exit_if_due};

static void handle_request(int number, siginfo_t *info, void *argument) {
    struct thread *self = current_thread();
    ucontext_t *context = argument;
    if (!is_due(self))
        return;
    if (self->cancel.type == PTHREAD_CANCEL_ASYNCHRONOUS)
        exit_if_due();
    uintptr_t *address = __resumption_address(context);
    if (*address >= self->window.start && *address < self->window.end) {
        *address = self->window.start;
    } else {
        /* This may be another signal's handler, with the window beneath it. Come again when that returns. */
        context->uc_sigmask.__words[0] |= 1UL << (CANCEL_SIGNAL - 1);
        pthread_kill((pthread_t)self, CANCEL_SIGNAL);
    }
}

int pthread_cancel(pthread_t handle) {
    struct thread *thread = (struct thread *)handle;
    if (!__atomic_load_n(&__cancellation.has_handler, __ATOMIC_ACQUIRE)) {
        __handle_library_signal(CANCEL_SIGNAL, handle_request);
        __atomic_store_n(&__cancellation.has_handler, 1, __ATOMIC_RELEASE);
    }
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    /* A detached thread may see the flag and be gone at once, but not while this lock is held. */
    __lock(THREADS_LOCK);
    int was_cancelled = __atomic_exchange_n(&thread->is_cancelled, 1, __ATOMIC_SEQ_CST);
    if (!was_cancelled && __atomic_load_n(&thread->cancel.state, __ATOMIC_SEQ_CST) == PTHREAD_CANCEL_ENABLE)
        pthread_kill(handle, CANCEL_SIGNAL);
    __unlock(THREADS_LOCK);
    return pthread_setcancelstate(state, NULL);
}
