/* Timers, queued signals, message queues and transfers in the background. */
#define _GNU_SOURCE
#include <aio.h>
#include <fcntl.h>
#include <mqueue.h>
#include <semaphore.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "show.h"

static sem_t was_called;
static sigset_t awaited;

static void post(union sigval value) {
    sem_post(value.sival_ptr);
}

static void post_mask(union sigval value) {
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    SHOW(sigismember(&mask, SIGUSR1));
    post(value);
}

static struct sigevent by_thread(void) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_ptr = &was_called};
    event.sigev_notify_function = post;
    return event;
}

static void await_signal(void) {
    siginfo_t info;
    SHOW(sigwaitinfo(&awaited, &info)), SHOW(info.si_code), SHOW(info.si_value.sival_int);
}

static void signals(void) {
    sigset_t all;
    sigfillset(&all), SHOW(sigismember(&all, 32)), SHOW(sigismember(&all, SIGRTMIN)), SHOW(sigaddset(&all, 33));
    SHOW(sigaction(32, &(struct sigaction){.sa_handler = SIG_IGN}, NULL));
    SHOW(sigqueue(getpid(), SIGUSR1, (union sigval){7})), await_signal();
    SHOW(sighold(SIGUSR2)), SHOW(sigset(SIGUSR2, SIG_IGN) == SIG_HOLD), SHOW(sigset(SIGUSR2, SIG_HOLD) == SIG_IGN);
    SHOW(sigrelse(SIGUSR2)), SHOW(sigignore(SIGKILL)), SHOW(siginterrupt(SIGUSR2, 0));
    SHOW(sigandset(&all, &all, &awaited)), SHOW(sigisemptyset(&all)), SHOW(sigismember(&all, SIGUSR2));
    dup2(STDOUT_FILENO, STDERR_FILENO), psignal(SIGINT, "prefix"), psignal(SIGTERM, "");
}

static void timers(void) {
    timer_t timer;
    struct itimerspec soon = {.it_value.tv_nsec = 1000000}, often = {soon.it_value, soon.it_value}, left;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1, .sigev_value.sival_int = 8};
    SHOW(timer_create(CLOCK_MONOTONIC, &event, &timer)), SHOW(timer_settime(timer, 0, &soon, NULL)), await_signal();
    SHOW(timer_getoverrun(timer)), SHOW(timer_gettime(timer, &left)), SHOW(left.it_value.tv_nsec);
    SHOW(timer_delete(timer));
    event = by_thread();
    SHOW(timer_create(1234, &event, &timer)), SHOW(timer_create(CLOCK_REALTIME, &event, &timer));
    SHOW(timer_settime(timer, 0, &often, NULL));
    for (int i = 0; i < 3; i++)
        SHOW(sem_wait(&was_called));
    SHOW(timer_delete(timer));

    /* The function's thread must not take the signals that the program waits for. */
    static sem_t has_looked;
    sem_init(&has_looked, 0, 0);
    event.sigev_notify_function = post_mask, event.sigev_value.sival_ptr = &has_looked;
    timer_create(CLOCK_REALTIME, &event, &timer), timer_settime(timer, 0, &soon, NULL), sem_wait(&has_looked);
}

static void queues(void) {
    char name[64], message[8] = "";
    unsigned priority;
    struct mq_attr attributes = {.mq_maxmsg = 2, .mq_msgsize = sizeof message};
    sprintf(name, "/bootlift-test-%d", getpid());
    mqd_t queue = mq_open(name, O_RDWR | O_CREAT, 0600, &attributes);
    SHOW(mq_open("no slash", O_RDWR)), SHOW(mq_unlink(name)), SHOW(mq_unlink(name));
    SHOW(mq_send(queue, "low", 4, 1)), SHOW(mq_send(queue, "high", 5, 9));
    SHOW(mq_timedsend(queue, "more", 5, 0, &(struct timespec){1}));
    SHOW(mq_getattr(queue, &attributes)), SHOW(attributes.mq_curmsgs);
    SHOW(mq_receive(queue, message, sizeof message, &priority)), SHOW_TEXT(message), SHOW(priority);
    SHOW(mq_close(queue));
}

static void transfers(void) {
    int fd = fileno(tmpfile()), ends[2];
    char text[8] = "";
    struct aiocb first = {.aio_fildes = fd, .aio_lio_opcode = LIO_WRITE, .aio_buf = "abc", .aio_nbytes = 3};
    first.aio_sigevent.sigev_notify = SIGEV_NONE;
    struct aiocb second = first, third = first, *both[] = {&first, NULL, &second};
    second.aio_offset = 3, second.aio_buf = "def";
    SHOW(lio_listio(LIO_WAIT, both, 3, NULL)), SHOW(aio_return(&second));
    struct sigevent event = by_thread();
    SHOW(lio_listio(LIO_NOWAIT, both, 3, &event)), SHOW(sem_wait(&was_called));
    third.aio_sigevent = (struct sigevent){{9}, SIGUSR1, SIGEV_SIGNAL};
    SHOW(aio_fsync(O_SYNC, &third)), await_signal(), SHOW(aio_error(&third)), SHOW(aio_fsync(0, &third));
    first.aio_buf = text, first.aio_offset = 2, first.aio_nbytes = 7;
    SHOW(aio_read(&first)), SHOW(aio_suspend((void *)both, 1, NULL)), SHOW(aio_return(&first)), SHOW_TEXT(text);

    pipe(ends), first.aio_fildes = ends[0], second = first;
    SHOW(aio_read(&first)), SHOW(aio_read(&second)), SHOW(aio_suspend((void *)both, 3, &(struct timespec){0, 2000000}));
    SHOW(aio_cancel(ends[0], &second)), SHOW(aio_error(&second)), SHOW(aio_error(&first));
    SHOW(write(ends[1], "xy", 2)), SHOW(aio_suspend((void *)both, 1, NULL)), SHOW(aio_return(&first));
}

int main(void) {
    sem_init(&was_called, 0, 0);
    sigemptyset(&awaited), sigaddset(&awaited, SIGUSR1), sigprocmask(SIG_BLOCK, &awaited, NULL);
    signals(), queues(), transfers(), timers();
}
