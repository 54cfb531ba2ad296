/* Is linked with library.c. */
#include <pthread.h>
#include <stdio.h>

extern int counter;
extern const char *const words[];
extern _Thread_local int shared_local;
_Thread_local int own_local = 3;
int bump(void), (*address_of_bump(void))(void);

int from_host(int x) { return x * own_local; }
int replaceable(void) { return puts("host's"); }

static void *work(void *unused) {
    shared_local += 10;
    counter++;
    int bumped = bump();
    printf("%d %d %d %s %d\n", bumped, counter, shared_local, words[1], address_of_bump() == bump);
    return unused;
}

int main(void) {
    pthread_t thread;
    work(NULL);
    work(NULL);
    pthread_create(&thread, NULL, work, NULL);
    return pthread_join(thread, NULL);
}
