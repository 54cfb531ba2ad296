/* The parts of the system layer that are macOS's own. Each check states what POSIX asks for. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <pwd.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(holds) ((holds) || printf("line %d: not %s\n", __LINE__, #holds))

static void files(void) {
    struct stat status;
    umask(022);
    int fd = open("file", O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0660);
    CHECK(write(fd, "12345", 5) == 5 && fcntl(fd, F_GETFD) == FD_CLOEXEC);
    CHECK(futimens(fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {1000, 7}}) == 0);
    CHECK(stat("file", &status) == 0 && status.st_mode == (S_IFREG | 0640) && status.st_size == 5);
    CHECK(status.st_mtim.tv_sec == 1000 && status.st_mtim.tv_nsec == 7 && status.st_atime > 1000);
    CHECK(lockf(fd, F_TLOCK, 0) == 0);
    pid_t child = fork();
    if (child == 0)
        _exit(lockf(fd, F_TEST, 0) < 0 && errno == EACCES ? 3 : 0);
    int result;
    CHECK(waitpid(child, &result, 0) == child && WIFEXITED(result) && WEXITSTATUS(result) == 3);

    CHECK(mkdir("folder", 0700) == 0 && symlink("loop", "folder/loop") == 0);
    CHECK(open("folder/loop", O_RDONLY) < 0 && errno == ELOOP);
    CHECK(rmdir("folder") < 0 && strcmp(strerror(errno), "Directory not empty") == 0);
    struct dirent **entries;
    CHECK(scandir("folder", &entries, NULL, alphasort) == 3);
    CHECK(strcmp(entries[2]->d_name, "loop") == 0 && entries[2]->d_type == DT_LNK);
    CHECK(chdir("folder") == 0 && strcmp(strrchr(getcwd(NULL, 0), '/'), "/folder") == 0);

    struct pollfd device = {open("/dev/null", O_WRONLY), POLLOUT}, closed = {99, POLLIN};
    CHECK(poll(&device, 1, 0) == 1 && device.revents == POLLOUT);
    CHECK(poll(&closed, 1, 0) == 1 && closed.revents == POLLNVAL);

    char line[8];
    FILE *command = popen("echo hello", "r");
    CHECK(fgets(line, sizeof line, command) && strcmp(line, "hello\n") == 0 && pclose(command) == 0);
    CHECK(strcmp(getpwuid(0)->pw_name, "root") == 0 && getpwnam("root")->pw_dir[0] == '/');
}

/* The kernel takes no more than INT_MAX bytes at once. No page of this buffer but the first is touched. */
static void large_transfers(void) {
    size_t size = (size_t)3 << 30;
    char *buffer = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    struct iovec one[] = {{buffer, 0}, {buffer, size}}, two[] = {{buffer, INT_MAX - 1}, {buffer, 2}};
    int file = open("../file", O_RDONLY), sink = open("/dev/null", O_WRONLY);
    CHECK(read(file, buffer, size) == 5 && pread(file, buffer, size, 1) == 4);
    CHECK(readv(file, one, 2) == 0 && preadv(file, one, 2, 2) == 3 && preadv(file, two, 2, 3) == 2);
    CHECK(write(sink, buffer, size) > 0 && pwrite(sink, buffer, size, 0) > 0);
    CHECK(writev(sink, one, 2) > 0 && pwritev(sink, two, 2, 0) > 0);
    CHECK(fwrite(buffer, 1, size, fdopen(sink, "w")) == size);
    CHECK(fread(buffer, 1, size, fopen("../file", "r")) == 5 && memcmp(buffer, "12345", 5) == 0);
    munmap(buffer, size);
}

static sigjmp_buf recovery;
static void *volatile fault_address;
static volatile int caught;

static void catch_signal(int number, siginfo_t *info, void *context) {
    caught = number;
    fault_address = info->si_addr;
    if (number == SIGBUS)
        siglongjmp(recovery, 1);
}

static void signals(void) {
    CHECK(sigaltstack(&(stack_t){.ss_sp = malloc(SIGSTKSZ), .ss_size = SIGSTKSZ}, NULL) == 0);
    struct sigaction action = {.sa_sigaction = catch_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    CHECK(sigaction(SIGBUS, &action, NULL) == 0 && sigaction(SIGUSR1, &action, NULL) == 0);
    volatile char *page = mmap(NULL, getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    /* The second fault finds out whether the kernel knows that the first handler was left. */
    for (volatile int offset = 0; offset < 2; offset++) {
        if (sigsetjmp(recovery, 1) == 0)
            page[offset] = 1;
        CHECK(caught == SIGBUS && fault_address == page + offset);
    }
    sigset_t set, pending;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    CHECK(sigprocmask(SIG_BLOCK, &set, NULL) == 0 && raise(SIGUSR1) == 0 && caught == SIGBUS);
    CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGUSR1) && !sigismember(&pending, SIGUSR2));
    CHECK(sigprocmask(SIG_UNBLOCK, &set, NULL) == 0 && caught == SIGUSR1);
}

enum { THREADS = 4, ROUNDS = 20000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static pthread_key_t key;
static sem_t finished;
static long total;
static _Thread_local long own = 100;

static void post(void *semaphore) {
    sem_post(semaphore);
}

static void *count(void *exits) {
    pthread_setspecific(key, &finished);
    pthread_barrier_wait(&barrier);
    for (int round = 0; round < ROUNDS; round++, own++) {
        void *volatile block = malloc(round % 2000);
        pthread_mutex_lock(&mutex);
        total++;
        pthread_mutex_unlock(&mutex);
        free(block);
    }
    if (exits)
        pthread_exit((void *)own);
    return (void *)own;
}

static void threads(void) {
    pthread_t handles[THREADS];
    pthread_attr_t detached;
    pthread_attr_init(&detached);
    pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&detached, 300001);
    pthread_key_create(&key, post);
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (long i = 0; i < THREADS; i++)
        CHECK(pthread_create(&handles[i], i ? NULL : &detached, count, (void *)(i % 2)) == 0);
    for (int i = 0; i < THREADS; i++) {
        void *result;
        CHECK(sem_wait(&finished) == 0);
        CHECK(i == 0 || (pthread_join(handles[i], &result) == 0 && (long)result == 100 + ROUNDS));
    }
    CHECK(total == THREADS * ROUNDS && own == 100);

    struct timespec deadline, now;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + 20000000) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + 20000000) % 1000000000;
    CHECK(sem_timedwait(&finished, &deadline) < 0 && errno == ETIMEDOUT);
    clock_gettime(CLOCK_REALTIME, &now);
    CHECK(now.tv_sec > deadline.tv_sec || (now.tv_sec == deadline.tv_sec && now.tv_nsec >= deadline.tv_nsec));
    CHECK(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &deadline, NULL) == 0);
}

static void memory_and_numbers(void) {
    char *volatile block = strcpy(malloc(1 << 20), "kept");
    for (size_t size = 3 << 20; size < 100 << 20; size *= 3) {
        block = realloc(block, size);
        block[size - 1] = 1;
    }
    CHECK(strcmp(realloc(block, 1 << 19), "kept") == 0);

    char text[32];
    volatile long double third = strtold("1", NULL) / 3;
    snprintf(text, sizeof text, "%.5Lf %.3Lf", powl(third, 2), fmal(third, 3, 0.125L));
    CHECK(strcmp(text, "0.11111 1.125") == 0);
    CHECK(strlcpy(text, "abcdef", 4) == 6 && strlcat(text, "xyz", 6) == 6 && strcmp(text, "abcxy") == 0);
}

int main(void) {
    files();
    large_transfers();
    signals();
    threads();
    memory_and_numbers();
    puts("checked");
}
