/* Types and limits that must be those of the Linux ABI, since objects from gcc share them. */
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <float.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <pwd.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <termios.h>

#include "show.h"

#define TYPE(type) printf(#type ": %zu aligned to %zu\n", sizeof(type), _Alignof(type))
#define FIELD(type, field) printf(#type "." #field ": at %zu\n", offsetof(type, field))
#define LIMIT(name) printf(#name ": %llx in %zu, signed %d\n", (long long)name, sizeof name, name * 0 - 1 < 0)
#define REAL(name) printf(#name ": %La\n", (long double)name)

int main(void) {
    TYPE(struct stat); TYPE(struct dirent); TYPE(struct flock); TYPE(struct pollfd); TYPE(struct sigaction);
    TYPE(struct rusage); TYPE(struct statvfs); TYPE(struct termios); TYPE(struct utsname); TYPE(struct tm);
    TYPE(struct passwd); TYPE(max_align_t); TYPE(int_fast16_t); TYPE(jmp_buf); TYPE(sigset_t);
    TYPE(siginfo_t); TYPE(stack_t); TYPE(mcontext_t); TYPE(fd_set); TYPE(sem_t); TYPE(posix_spawnattr_t);
    TYPE(posix_spawn_file_actions_t); TYPE(pthread_attr_t); TYPE(pthread_mutex_t); TYPE(pthread_mutexattr_t);
    TYPE(pthread_cond_t); TYPE(pthread_condattr_t); TYPE(pthread_rwlock_t); TYPE(pthread_rwlockattr_t);
    TYPE(pthread_barrier_t); TYPE(pthread_once_t); TYPE(pthread_key_t);

    FIELD(struct stat, st_mode); FIELD(struct stat, st_rdev); FIELD(struct stat, st_ctim);
    FIELD(struct dirent, d_name); FIELD(struct sigaction, sa_flags); FIELD(struct termios, c_cc);
    FIELD(siginfo_t, si_status); FIELD(siginfo_t, si_addr); FIELD(ucontext_t, uc_sigmask);

    LIMIT(CHAR_MIN); LIMIT(USHRT_MAX); LIMIT(UINT_MAX); LIMIT(LONG_MIN); LIMIT(ULONG_MAX); LIMIT(LLONG_MIN);
    LIMIT(INT32_MIN); LIMIT(UINT16_MAX); LIMIT(UINT32_MAX); LIMIT(INT64_MIN); LIMIT(UINT64_MAX);
    LIMIT(INT_FAST16_MAX); LIMIT(SIZE_MAX); LIMIT(PTRDIFF_MIN); LIMIT(WCHAR_MIN); LIMIT(WINT_MAX);

    REAL(FLT_EPSILON); REAL(FLT_MAX); REAL(DBL_TRUE_MIN); REAL(DBL_MAX); REAL(LDBL_MIN); REAL(LDBL_EPSILON);
    REAL(DECIMAL_DIG);
}
