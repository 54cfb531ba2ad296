/* A name server for a private machine, in a child process, on UDP and TCP. */
#pragma once
#include "private.h"

#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { A = 1, CNAME = 5, PTR = 12, TXT = 16, AAAA = 28, SERVER_FAILURE = 2, NO_SUCH_NAME = 3, REFUSAL = 5 };

/* The bytes start as a response without records. */
struct reply {
    char name[256];
    int type, is_on_stream, fd;
    struct sockaddr_in client;
    size_t size;
    unsigned char bytes[8192];
};

/* Returns whether the reply is to be sent. */
typedef int responder(struct reply *reply);

static inline void put(struct reply *reply, const void *bytes, size_t size) {
    memcpy(reply->bytes + reply->size, bytes, size);
    reply->size += size;
}

static inline size_t encode_name(unsigned char *to, const char *name) {
    size_t size = 0;
    for (size_t length; (length = strcspn(name, ".")); name += length + !!name[length], size += length) {
        to[size++] = length;
        memcpy(to + size, name, length);
    }
    to[size] = 0;
    return size + 1;
}

/* Without an owner, the record points to the name in the question. */
static inline void put_record(struct reply *reply, const char *owner, int type, const void *data, size_t size) {
    if (owner)
        reply->size += encode_name(reply->bytes + reply->size, owner);
    else
        put(reply, "\xc0\x0c", 2);
    put(reply, (unsigned char[]){0, type, 0, 1, 0, 0, 0, 60, size >> 8, size}, 10);
    put(reply, data, size);
    reply->bytes[7]++;
}

/* An address is left out unless its type was asked for. */
static inline void add(struct reply *reply, const char *owner, int type, const char *text) {
    unsigned char data[256];
    if (type != A && type != AAAA)
        put_record(reply, owner, type, data, encode_name(data, text));
    else if (type == reply->type && inet_pton(type == A ? AF_INET : AF_INET6, text, data))
        put_record(reply, owner, type, data, type == A ? 4 : 16);
}

static inline void send_reply(const struct reply *reply) {
    if (reply->is_on_stream) {
        /* In two parts, as a stream may deliver it. */
        write(reply->fd, (unsigned char[]){reply->size >> 8, reply->size}, 2);
        write(reply->fd, reply->bytes, reply->size);
    } else {
        sendto(reply->fd, reply->bytes, reply->size, 0, (const void *)&reply->client, sizeof reply->client);
    }
}

static inline void respond(struct reply *reply, responder *fill) {
    unsigned char *label = reply->bytes + 12;
    for (char *to = reply->name; *label; label += *label + 1)
        to += sprintf(to, "%s%.*s", to == reply->name ? "" : ".", *label, label + 1);
    reply->type = label[2];
    reply->size = label + 5 - reply->bytes;
    reply->bytes[2] = 0x81, reply->bytes[3] = 0x80;
    if (fill(reply))
        send_reply(reply);
}

static inline void serve(int datagrams, int listener, responder *fill) {
    static struct reply reply;
    for (struct pollfd fds[] = {{datagrams, POLLIN}, {listener, POLLIN}}; poll(fds, 2, -1) > 0;) {
        socklen_t size = sizeof reply.client;
        reply.is_on_stream = !fds[0].revents;
        reply.fd = reply.is_on_stream ? accept(listener, NULL, NULL) : datagrams;
        if (!reply.is_on_stream) {
            recvfrom(datagrams, reply.bytes, 512, 0, (void *)&reply.client, &size);
            respond(&reply, fill);
            continue;
        }
        for (uint16_t length; recv(reply.fd, &length, 2, MSG_WAITALL) == 2; respond(&reply, fill))
            recv(reply.fd, reply.bytes, ntohs(length), MSG_WAITALL);
        close(reply.fd);
    }
}

/* The server ends with its parent. */
static inline void start_name_server(const char *address, responder *fill) {
    struct sockaddr_in place = {AF_INET, htons(53), {inet_addr(address)}};
    int datagrams = socket(AF_INET, SOCK_DGRAM, 0), listener = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(bind(datagrams, (void *)&place, sizeof place) == 0);
    REQUIRE(bind(listener, (void *)&place, sizeof place) == 0 && listen(listener, 8) == 0);
    pid_t parent = getpid(), child = fork();
    REQUIRE(child >= 0);
    if (!child) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
            serve(datagrams, listener, fill);
        _exit(0);
    }
    close(datagrams);
    close(listener);
}
