/* Transfers in the background. Each descriptor that has requests has a thread, which serves them in order. */
#include <aio.h>
#include <stdlib.h>

#include "system/linux/notify.h"
#include "system/lock.h"
#include "system/unix/futex.h"

enum { SYNC = LIO_NOP + 1, SYNC_DATA, NANOS_PER_SECOND = 1000000000 };

/* The requests of one lio_listio that wants to hear of their end. */
struct __batch {
    int unfinished;
    struct sigevent event;
};

/* Guarded by TRANSFERS_LOCK. The first request for each descriptor is running, and the others wait. */
static struct aiocb *requests;
static unsigned requests_fork_depth;

/* Counts the requests that have ended, for aio_suspend to sleep on. */
static int endings;

static void lock_requests(void) {
    __lock(TRANSFERS_LOCK);
    if (requests_fork_depth != __fork_depth) /* they are the parent's */
        requests = NULL;
    requests_fork_depth = __fork_depth;
}

static struct aiocb *first_request(int fd) {
    struct aiocb *request = requests;
    while (request && request->aio_fildes != fd)
        request = request->__next;
    return request;
}

/* With null, this finds the end. */
static struct aiocb **place_of(const struct aiocb *request) {
    struct aiocb **place = &requests;
    while (*place != request)
        place = &(*place)->__next;
    return place;
}

static void leave_batch(struct __batch *batch) {
    if (batch && __atomic_sub_fetch(&batch->unfinished, 1, __ATOMIC_SEQ_CST) == 0) {
        __notify(&batch->event);
        free(batch);
    }
}

/* The request is the program's again from the moment that it has its outcome. */
static void set_outcome(struct aiocb *request, long answer) {
    request->__result = answer < 0 ? -1 : answer;
    __atomic_store_n(&request->__error, answer < 0 ? -answer : 0, __ATOMIC_SEQ_CST);
}

/* Releases the lock, since a handler may run, and a batch's end may start a thread. */
static void end_and_unlock(struct aiocb *request, long answer) {
    struct sigevent event = request->aio_sigevent;
    struct __batch *batch = request->__batch;
    set_outcome(request, answer);
    __unlock(TRANSFERS_LOCK);
    __atomic_fetch_add(&endings, 1, __ATOMIC_SEQ_CST);
    __futex_wake(&endings, EVERY_WAITER, PRIVATE_WORD);
    __notify(&event);
    leave_batch(batch);
}

static long perform(const struct aiocb *request) {
    int fd = request->aio_fildes, reads = request->__operation == LIO_READ;
    if (request->__operation >= SYNC)
        return request->__operation == SYNC ? KERNEL(fsync, fd) : KERNEL(fdatasync, fd);
    long buffer = (long)request->aio_buf, size = request->aio_nbytes;
    long answer = call_kernel_6(reads ? __NR_pread : __NR_pwrite, fd, buffer, size, request->aio_offset, 0, 0);
    if (answer == -ESPIPE)
        answer = call_kernel_3(reads ? __NR_read : __NR_write, fd, buffer, size);
    return answer;
}

static void *serve(void *first) {
    for (struct aiocb *request = first, *next; request; request = next) {
        long answer = perform(request);
        lock_requests();
        *place_of(request) = request->__next;
        if ((next = first_request(request->aio_fildes)))
            next->__is_running = 1;
        end_and_unlock(request, answer);
    }
    return NULL;
}

static int submit(struct aiocb *request, int operation, struct __batch *batch) {
    request->__next = NULL;
    request->__operation = operation;
    request->__batch = batch;
    request->__error = EINPROGRESS;
    __prepare_for_threads(); /* before the lock, which is held while the first one starts */
    lock_requests();
    request->__is_running = !first_request(request->aio_fildes);
    int error = request->aio_reqprio < 0 ? EINVAL : 0;
    if (!error && request->__is_running)
        error = __start_helper(&(pthread_t){0}, NULL, 0, serve, request);
    if (error) {
        set_outcome(request, -error);
    } else {
        *place_of(NULL) = request;
        if (batch)
            __atomic_fetch_add(&batch->unfinished, 1, __ATOMIC_SEQ_CST);
    }
    __unlock(TRANSFERS_LOCK);
    return error ? fail(error) : 0;
}

int aio_read(struct aiocb *request) {
    return submit(request, LIO_READ, NULL);
}

int aio_write(struct aiocb *request) {
    return submit(request, LIO_WRITE, NULL);
}

int aio_fsync(int kind, struct aiocb *request) {
    if (kind != O_SYNC && kind != O_DSYNC)
        return fail(EINVAL);
    if (POSIX(fcntl, request->aio_fildes, F_GETFD) < 0)
        return -1;
    return submit(request, kind == O_SYNC ? SYNC : SYNC_DATA, NULL);
}

int aio_error(const struct aiocb *request) {
    return load_word(&request->__error);
}

ssize_t aio_return(struct aiocb *request) {
    return request->__result;
}

/* A list without any request has nothing to wait for. */
static int has_any_ended(const struct aiocb *const list[], int count) {
    int is_empty = 1;
    for (int i = 0; i < count; i++) {
        if (list[i] && aio_error(list[i]) != EINPROGRESS)
            return 1;
        is_empty &= !list[i];
    }
    return is_empty;
}

int aio_suspend(const struct aiocb *const list[], int count, const struct timespec *timeout) {
    struct timespec deadline;
    if (timeout) {
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        long nanos = deadline.tv_nsec + timeout->tv_nsec;
        deadline.tv_nsec = nanos % NANOS_PER_SECOND;
        deadline.tv_sec += nanos / NANOS_PER_SECOND;
        if (__builtin_add_overflow(deadline.tv_sec, timeout->tv_sec, &deadline.tv_sec))
            timeout = NULL;
    }
    test_cancellation();
    for (int seen; seen = load_word(&endings), !has_any_ended(list, count);) {
        int error = __futex_wait_until(&endings, seen, CLOCK_MONOTONIC, timeout ? &deadline : NULL, CANCELLABLE);
        if (error)
            return fail(error == ETIMEDOUT ? EAGAIN : error);
    }
    return 0;
}

int aio_cancel(int fd, struct aiocb *only) {
    if (POSIX(fcntl, fd, F_GETFD) < 0)
        return -1;
    if (only && only->aio_fildes != fd)
        return fail(EINVAL);
    int result = AIO_ALLDONE;
    lock_requests();
    for (struct aiocb *request = requests; request;) {
        int is_meant = only ? request == only : request->aio_fildes == fd;
        if (is_meant && result != AIO_NOTCANCELED)
            result = request->__is_running ? AIO_NOTCANCELED : AIO_CANCELED;
        if (is_meant && !request->__is_running) {
            *place_of(request) = request->__next;
            end_and_unlock(request, -ECANCELED);
            lock_requests();
            request = requests;
        } else {
            request = request->__next;
        }
    }
    __unlock(TRANSFERS_LOCK);
    return result;
}

static int is_transfer(const struct aiocb *request) {
    return request && (request->aio_lio_opcode == LIO_READ || request->aio_lio_opcode == LIO_WRITE);
}

static int await_all(struct aiocb *const list[], int count) {
    int has_failed = 0;
    for (int i = 0; i < count; i++) {
        if (!is_transfer(list[i]))
            continue;
        if (aio_suspend((const struct aiocb *const *)&list[i], 1, NULL) < 0)
            return -1;
        has_failed |= aio_error(list[i]);
    }
    return has_failed ? fail(EIO) : 0;
}

int lio_listio(int mode, struct aiocb *const list[], int count, struct sigevent *event) {
    if ((mode != LIO_WAIT && mode != LIO_NOWAIT) || count < 0)
        return fail(EINVAL);
    struct __batch *batch = NULL;
    if (mode == LIO_NOWAIT && event) {
        if (!(batch = malloc(sizeof *batch)))
            return fail(EAGAIN);
        *batch = (struct __batch){1, *event}; /* this call counts, so that the batch cannot end early */
    }
    int has_failed = 0;
    for (int i = 0; i < count; i++)
        if (is_transfer(list[i]))
            has_failed |= submit(list[i], list[i]->aio_lio_opcode, batch);
    leave_batch(batch);
    if (mode == LIO_WAIT)
        return await_all(list, count);
    return has_failed ? fail(EIO) : 0;
}
