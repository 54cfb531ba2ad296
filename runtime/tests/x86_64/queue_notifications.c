/* A message queue's notifications, which qemu does not pass on. */
#include <fcntl.h>
#include <mqueue.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "../system/show.h"

static sem_t was_called;

static void notified(union sigval value) {
    SHOW(value.sival_int);
    sem_post(&was_called);
}

int main(void) {
    char name[64], message[8];
    sprintf(name, "/bootlift-test-%d", getpid());
    mqd_t queue = mq_open(name, O_RDWR | O_CREAT, 0600, &(struct mq_attr){.mq_maxmsg = 1, .mq_msgsize = 8});
    mq_unlink(name), sem_init(&was_called, 0, 0);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_int = 1};
    event.sigev_notify_function = notified;
    SHOW(mq_notify(queue, &event)), SHOW(mq_notify(queue, &event)), SHOW(mq_notify(queue, NULL));
    event.sigev_value.sival_int = 2;
    SHOW(mq_notify(queue, &event));
    mq_send(queue, "a", 1, 0), sem_wait(&was_called);
    SHOW(mq_receive(queue, message, sizeof message, NULL));
}
