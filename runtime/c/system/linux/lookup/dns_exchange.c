/* Sending questions to name servers, by UDP and, when an answer is cut short, by TCP.

   To be believed, a forger must send from the server's address and guess both the port, which the kernel
   chooses at random for each exchange, and the query's random id. */
#include <ctype.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "system/linux/lookup/dns.h"
#include "system/unix/kernel.h"

enum { LENGTH_SIZE = 2, LARGEST_DATAGRAM = 1500, NANOSECONDS = 1000000000 };

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * NANOSECONDS + time.tv_nsec;
}

/* A server may change the case of the name. */
static bool responds_to(const struct query *query, const unsigned char *message, int size) {
    const unsigned char *question = query->question;
    if (size < query->question_size || ns_get16(message) != ns_get16(question) ||
        (ns_get16(message + FLAGS_AT) & (IS_RESPONSE | OPERATION)) != IS_RESPONSE ||
        ns_get16(message + COUNTS_AT) != 1)
        return false;
    size_t name_end = query->question_size - NS_QFIXEDSZ;
    for (size_t i = NS_HFIXEDSZ; i < name_end; i++)
        if (tolower(message[i]) != tolower(question[i]))
            return false;
    return !memcmp(message + name_end, question + name_end, NS_QFIXEDSZ);
}

/* After any other outcome the next server is asked. */
static void keep_if_final(struct query *query, const unsigned char *message, size_t size) {
    int outcome = ns_get16(message + FLAGS_AT) & OUTCOME;
    if ((outcome == ns_r_noerror || outcome == ns_r_nxdomain) && (query->answer = malloc(size)))
        memcpy(query->answer, message, query->answer_size = size);
}

static bool await(int fd, short event, long deadline) {
    for (long left; (left = deadline - now()) > 0;) {
        struct pollfd wanted = {fd, event};
        struct timespec timeout = {left / NANOSECONDS, left % NANOSECONDS};
        long ready = KERNEL(ppoll, &wanted, 1, &timeout, NULL, KERNEL_SIGSET_SIZE);
        if (ready != -EINTR)
            return ready > 0;
    }
    return false;
}

static int connect_to(const union address *server, int type) {
    long fd = KERNEL(socket, server->any.sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    long answer = fd < 0 ? 0 : KERNEL(connect, fd, server, socket_address_size(server));
    if (answer == 0 || answer == -EINPROGRESS)
        return fd;
    KERNEL(close, fd);
    return -1;
}

static bool send_whole(int fd, const unsigned char *bytes, size_t size) {
    return KERNEL(sendto, fd, bytes, size, MSG_NOSIGNAL, NULL, 0) == (long)size;
}

/* Returns the size of what came next, or a negative number if nothing will. */
static long receive(int fd, unsigned char *to, size_t size, long deadline) {
    long answer = -EAGAIN;
    while (answer == -EAGAIN && await(fd, POLLIN, deadline))
        answer = KERNEL(read, fd, to, size);
    return answer;
}

static bool receive_whole(int fd, unsigned char *to, size_t size, long deadline) {
    for (long part; size; to += part, size -= part)
        if ((part = receive(fd, to, size, deadline)) <= 0)
            return false;
    return true;
}

/* On a stream each message follows its length. */
static void ask_by_stream(const union address *server, struct query *query, long deadline) {
    unsigned char framed[LENGTH_SIZE + sizeof query->question], length[LENGTH_SIZE];
    memcpy(write_16(framed, query->question_size), query->question, query->question_size);
    int fd = connect_to(server, SOCK_STREAM);
    if (fd < 0)
        return;
    if (await(fd, POLLOUT, deadline) && send_whole(fd, framed, LENGTH_SIZE + query->question_size) &&
        receive_whole(fd, length, LENGTH_SIZE, deadline)) {
        size_t size = ns_get16(length);
        unsigned char *message = malloc(size);
        if (message && receive_whole(fd, message, size, deadline) && responds_to(query, message, size))
            keep_if_final(query, message, size);
        free(message);
    }
    KERNEL(close, fd);
}

static bool ask_server(const union address *server, struct query *queries, int count, long timeout) {
    unsigned char message[LARGEST_DATAGRAM];
    unsigned awaited = 0;
    int fd = connect_to(server, SOCK_DGRAM);
    if (fd < 0)
        return false;
    /* That nobody listens may be reported by the next send, and then by no receive. */
    bool is_open = true, has_responded = false;
    for (int i = 0; i < count; i++) {
        awaited |= !queries[i].answer << i;
        is_open &= queries[i].answer || send_whole(fd, queries[i].question, queries[i].question_size);
    }
    long deadline = now() + timeout, size;
    while (is_open && awaited && (size = receive(fd, message, sizeof message, deadline)) >= 0) {
        for (int i = 0; i < count; i++) {
            if (!(awaited >> i & 1) || !responds_to(&queries[i], message, size))
                continue;
            awaited ^= 1 << i;
            has_responded = true;
            if (ns_get16(message + FLAGS_AT) & IS_TRUNCATED || size == sizeof message)
                ask_by_stream(server, &queries[i], now() + timeout);
            else
                keep_if_final(&queries[i], message, size);
        }
    }
    KERNEL(close, fd);
    return has_responded;
}

bool __ask_servers(const struct resolver *resolver, struct query *queries, int count) {
    bool has_response = false;
    for (int turn = 0, answered = 0; turn < resolver->attempts * resolver->server_count; turn++) {
        has_response |= ask_server(&resolver->servers[turn % resolver->server_count], queries, count,
                                   (long)resolver->timeout_seconds * NANOSECONDS);
        while (queries[answered].answer)
            if (++answered == count)
                return true;
    }
    return has_response;
}
