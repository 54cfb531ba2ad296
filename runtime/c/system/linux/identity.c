/* Changing user and groups. The kernel changes only the calling thread, so each of the others is interrupted by
   a signal, and makes the same call. */
#define _GNU_SOURCE
#include <grp.h>
#include <signal.h>
#include <unistd.h>

#include "system/lock.h"
#include "system/unix/futex.h"

/* Guarded by THREADS_LOCK. */
static struct {
    long number, a, b, c;
    int turn; /* the id of the thread that is to make the call now, or 0 */
} change;

static void follow_change(int signal, siginfo_t *info, void *context) {
    if (load_word(&change.turn) != current_thread()->id)
        return;
    /* A thread that kept its privileges would be a danger, and nothing can be undone. */
    if (call_kernel_3(change.number, change.a, change.b, change.c) < 0)
        KERNEL(kill, getpid(), SIGKILL);
    __atomic_store_n(&change.turn, 0, __ATOMIC_SEQ_CST);
    __futex_wake(&change.turn, 1, PRIVATE_WORD);
}

static void change_other_threads(void) {
    struct thread *self = current_thread();
    __handle_library_signal(IDENTITY_SIGNAL, follow_change);
    for (struct thread *other = self->next; other && other != self; other = other->next) {
        __atomic_store_n(&change.turn, other->id, __ATOMIC_SEQ_CST);
        int error;
        while ((error = pthread_kill((pthread_t)other, IDENTITY_SIGNAL)) == EAGAIN) /* too many are queued */
            sched_yield();
        /* A child of clone has its parent's ring, but none of those threads. */
        while (!error && load_word(&change.turn))
            futex_wait(&change.turn, other->id);
    }
}

static int change_identity(long number, long a, long b, long c) {
    if (!__threads_started)
        return __posix_result(call_kernel_3(number, a, b, c));
    unsigned long blocked = block_signals();
    __lock(THREADS_LOCK);
    long answer = call_kernel_3(number, a, b, c);
    if (answer == 0) {
        change.number = number, change.a = a, change.b = b, change.c = c;
        change_other_threads();
    }
    __unlock(THREADS_LOCK);
    set_blocked_signals(blocked);
    return __posix_result(answer);
}

int setuid(uid_t user) {
    return change_identity(__NR_setuid, user, 0, 0);
}

int setreuid(uid_t real, uid_t effective) {
    return change_identity(__NR_setreuid, real, effective, 0);
}

int setresuid(uid_t real, uid_t effective, uid_t saved) {
    return change_identity(__NR_setresuid, real, effective, saved);
}

int seteuid(uid_t user) {
    return user == (uid_t)-1 ? fail(EINVAL) : setresuid(-1, user, -1);
}

int setgid(gid_t group) {
    return change_identity(__NR_setgid, group, 0, 0);
}

int setregid(gid_t real, gid_t effective) {
    return change_identity(__NR_setregid, real, effective, 0);
}

int setresgid(gid_t real, gid_t effective, gid_t saved) {
    return change_identity(__NR_setresgid, real, effective, saved);
}

int setegid(gid_t group) {
    return group == (gid_t)-1 ? fail(EINVAL) : setresgid(-1, group, -1);
}

int setgroups(size_t count, const gid_t *groups) {
    return change_identity(__NR_setgroups, count, (long)groups, 0);
}

int getresuid(uid_t *real, uid_t *effective, uid_t *saved) {
    return POSIX(getresuid, real, effective, saved);
}

int getresgid(gid_t *real, gid_t *effective, gid_t *saved) {
    return POSIX(getresgid, real, effective, saved);
}
