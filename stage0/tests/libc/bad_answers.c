/* Name lookup on a private machine that has no files, against a server that sends malformed and misleading
   answers. Here glibc is no reference. */
#include "name_server.h"

#include <assert.h>
#include <netdb.h>

static void put_raw_owner(struct reply *reply, unsigned pointer) {
    size_t start = reply->size;
    add(reply, NULL, A, "192.0.2.66");
    reply->bytes[start] = 0xc0 | pointer >> 8, reply->bytes[start + 1] = pointer;
}

/* Spoils a good answer a little, differently each time. */
static void spoil(struct reply *reply) {
    size_t start = reply->size;
    add(reply, NULL, CNAME, "b.test"), add(reply, "b.test", CNAME, "c.test");
    add(reply, "c.test", A, "192.0.2.1");
    for (int i = rand() % 4; i > 0; i--)
        reply->bytes[start + rand() % (reply->size - start)] = rand() % 2 ? rand() : rand() % 2 ? 0xc0 : rand() % 64;
    reply->size -= rand() % 4 ? 0 : rand() % (reply->size - start);
}

static int answer(struct reply *reply) {
    static unsigned last_id, steps_of_one;
    const char *name = reply->name;
    unsigned id = reply->bytes[0] << 8 | reply->bytes[1];
    steps_of_one += id - last_id <= 1, last_id = id;
    if (!strcmp(name, "stranger"))
        add(reply, "other.test", A, "192.0.2.66");
    else if (!strcmp(name, "looping-name"))
        put_raw_owner(reply, reply->size);
    else if (!strcmp(name, "outside"))
        put_raw_owner(reply, 0x3fff);
    else if (!strcmp(name, "wide"))
        put_record(reply, NULL, A, "0123456789abcdef", 16);
    else if (!strcmp(name, "short"))
        add(reply, NULL, A, "192.0.2.66"), reply->size--;
    else if (!strcmp(name, "looping-alias"))
        for (int i = 0; i < 30; i++)
            add(reply, NULL, CNAME, name);
    else if (!strcmp(name, "shell"))
        add(reply, NULL, CNAME, "`id`.test"), add(reply, "`id`.test", A, "192.0.2.66");
    else if (reply->type == PTR)
        add(reply, NULL, PTR, "two\nlines");
    else if (!strcmp(name, "crowd") && !reply->is_on_stream)
        reply->bytes[2] |= 2;
    else if (!strcmp(name, "crowd"))
        for (int i = 0; i < 200; i++)
            put_record(reply, NULL, A, (char[]){192, 0, 2, i}, 4);
    else if (!strcmp(name, "spoilt"))
        spoil(reply);
    else if (!strcmp(name, "random-ids") && steps_of_one < 10)
        add(reply, NULL, A, "192.0.2.1");
    return 1;
}

/* The count of addresses, or an error. */
static int find(const char *name, const char *port) {
    struct addrinfo *list;
    int count = getaddrinfo(name, port, &(struct addrinfo){0, AF_INET, SOCK_STREAM}, &list);
    if (count)
        return count;
    for (struct addrinfo *it = list; it; it = it->ai_next)
        count++;
    freeaddrinfo(list);
    return count;
}

int main(void) {
    enter_private_machine();
    assert(find("localhost", "65535") == 1 && find("localhost", "65536") == EAI_SERVICE);
    assert(getprotobyname("tcp")->p_proto == IPPROTO_TCP);

    start_name_server("127.0.0.1", answer);
    int lowest_free = dup(0);
    close(lowest_free);
    assert(find("stranger", NULL) == EAI_NODATA && find("wide", NULL) == EAI_NODATA);
    assert(find("looping-name", NULL) == EAI_NODATA && find("outside", NULL) == EAI_NODATA);
    assert(find("short", NULL) == EAI_FAIL && find("looping-alias", NULL) == EAI_FAIL && find("shell", NULL) == EAI_FAIL);
    assert(!gethostbyaddr("\300\0\2\1", 4, AF_INET) && find("crowd", NULL) == 64);
    int found = 0;
    for (int i = 0; i < 1000; i++)
        found += find("spoilt", NULL) > 0;
    assert(found > 100 && found < 900 && find("random-ids", NULL) == 1);
    assert(dup(0) == lowest_free);
}
