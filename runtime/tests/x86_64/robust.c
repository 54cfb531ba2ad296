/* Robust mutexes, whose owner ends as a thread or is killed as a process. qemu keeps no list of them. */
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../system/show.h"

enum { COUNT = 3 };

static pthread_mutex_t *mutexes;
static int ends[2];

/* Leaves the first and the last locked, and gives the other side time to fall asleep. */
static void *take(void *unused) {
    for (int i = 0; i < COUNT; i++)
        pthread_mutex_lock(&mutexes[i]);
    pthread_mutex_unlock(&mutexes[1]);
    write(ends[1], "", 1), usleep(5000);
    return NULL;
}

static void check(int protocol, int in_process) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes), pthread_mutexattr_setpshared(&attributes, in_process);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST), pthread_mutexattr_setprotocol(&attributes, protocol);
    for (int i = 0; i < COUNT; i++)
        pthread_mutex_init(&mutexes[i], &attributes);
    pthread_t thread;
    if (!in_process)
        pthread_create(&thread, NULL, take, NULL);
    else if (fork() == 0)
        take(NULL), raise(SIGKILL);
    read(ends[0], &(char){0}, 1);
    SHOW(pthread_mutex_unlock(&mutexes[0])), SHOW(pthread_mutex_lock(&mutexes[0]));
    SHOW(pthread_mutex_consistent(&mutexes[0])), SHOW(pthread_mutex_consistent(&mutexes[0]));
    SHOW(pthread_mutex_unlock(&mutexes[0])), SHOW(pthread_mutex_lock(&mutexes[0])), SHOW(pthread_mutex_unlock(&mutexes[0]));
    in_process ? wait(NULL) : pthread_join(thread, NULL);
    SHOW(pthread_mutex_trylock(&mutexes[1])), SHOW(pthread_mutex_unlock(&mutexes[1]));
    SHOW(pthread_mutex_trylock(&mutexes[2])), SHOW(pthread_mutex_unlock(&mutexes[2])), SHOW(pthread_mutex_lock(&mutexes[2]));
}

int main(void) {
    mutexes = mmap(NULL, COUNT * sizeof *mutexes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pipe(ends);
    for (int in_process = 0; in_process < 2; in_process++)
        check(PTHREAD_PRIO_NONE, in_process), check(PTHREAD_PRIO_INHERIT, in_process);
}
