/* With -fexceptions, only an unwinder that finds each frame's record runs these cleanups. */
#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>

static void report(int *depth) { printf("left %d\n", *depth); }

__attribute__((noinline)) void descend(int depth) {
    __attribute__((cleanup(report))) int mine = depth;
    void *frames[32];
    if (depth == 3) {
        printf("%d frames\n", backtrace(frames, 32));
        pthread_exit(NULL);
    }
    descend(depth + 1);
}

void unreached(void) { puts("unreached"); }

static void *work(void *unused) {
    descend(1);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    return pthread_join(thread, NULL);
}
