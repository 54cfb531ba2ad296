/* Serves one module's exports over stdin and stdout, and forwards its imports' calls the other way.
 *
 * A message is a row of 64-bit words: its kind, a number, a count and that many values of two words each. A
 * request that names an export has the name's length as its number, and the name's bytes after its values.
 */
#include <bootlift.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum kind { CALL, GET, DONE, IMPORT };
enum { MAX_VALUES = 1000, MAX_NAME = 4096, MAX_TAGS = 100, CPU_SECONDS = 60, PROTOCOL_ERROR = 3 };
enum { PAGE_BYTES = 65536 };

struct message {
    uint64_t kind, number, count;
    union bootlift_value values[MAX_VALUES];
};

/* The imported tags, each with its address in the process that exports it. */
static struct {
    const struct bootlift_tag *own;
    uint64_t exported;
} tags[MAX_TAGS];
static size_t tag_count;

void link_tag(const struct bootlift_tag *own, uint64_t exported) {
    if (tag_count == MAX_TAGS)
        exit(PROTOCOL_ERROR);
    tags[tag_count].own = own;
    tags[tag_count++].exported = exported;
}

/* An uncaught exception travels as its tag's address, and then its values. */
static void describe_exception(struct message *reply) {
    const union bootlift_value *values;
    const struct bootlift_tag *tag = bootlift_thrown(&values);
    reply->count = 1 + strlen(tag->params);
    reply->values[0] = (union bootlift_value){.i64 = (uintptr_t)tag};
    memcpy(reply->values + 1, values, (reply->count - 1) * sizeof *values);
}

static void throw_exception(const struct message *reply) {
    static const struct bootlift_tag unknown = {""};
    const struct bootlift_tag *tag = &unknown;
    for (size_t nth = 0; nth < tag_count; nth++)
        if (tags[nth].exported == reply->values[0].i64)
            tag = tags[nth].own;
    bootlift_throw(tag, reply->values + 1);
}

static void receive(void *to, size_t size) {
    static char buffer[4096];
    static size_t start, end;
    for (size_t done = 0; done < size; done++) {
        if (start == end) {
            ssize_t count = read(STDIN_FILENO, buffer, sizeof buffer);
            if (count <= 0)
                exit(0);
            start = 0;
            end = (size_t)count;
        }
        ((char *)to)[done] = buffer[start++];
    }
}

static void send_message(const struct message *message) {
    size_t size = offsetof(struct message, values) + message->count * sizeof *message->values;
    if (write(STDOUT_FILENO, message, size) != (ssize_t)size)
        exit(PROTOCOL_ERROR);
}

static void answer(const struct message *request) {
    static char name[MAX_NAME];
    if (request->number > MAX_NAME)
        exit(PROTOCOL_ERROR);
    receive(name, request->number);
    const struct bootlift_export *export = bootlift_find(name, request->number);
    if (!export)
        exit(PROTOCOL_ERROR);

    struct message reply;
    reply.kind = DONE;
    reply.number = BOOTLIFT_OK;
    reply.count = strlen(export->results);
    memset(reply.values, 0, reply.count * sizeof *reply.values);
    if (request->kind == CALL) {
        reply.number = bootlift_call(export, request->values, reply.values);
        if (reply.number == BOOTLIFT_TRAP_UNCAUGHT_EXCEPTION)
            describe_exception(&reply);
    } else if (export->kind == BOOTLIFT_MEMORY || export->kind == BOOTLIFT_TABLE) {
        const struct bootlift_bytes *memory = export->address;
        const struct bootlift_table *table = export->address;
        reply.count = 1;
        reply.values[0] = (union bootlift_value){0};
        reply.values[0].i64 = export->kind == BOOTLIFT_TABLE ? table->limits.size : memory->size / PAGE_BYTES;
    } else if (export->kind == BOOTLIFT_TAG) {
        reply.count = 1;
        reply.values[0] = (union bootlift_value){.i64 = (uintptr_t)export->address};
    } else {
        bool is_narrow = export->results[0] == BOOTLIFT_I32 || export->results[0] == BOOTLIFT_F32;
        size_t size = is_narrow ? sizeof(uint32_t) : sizeof(uint64_t);
        memcpy(reply.values, export->address,
               export->results[0] == BOOTLIFT_V128 ? sizeof *reply.values : size);
    }
    send_message(&reply);
}

/* Answers requests until a message says that the runner is done with an import's call. */
static void serve(struct message *message) {
    for (;;) {
        receive(message, offsetof(struct message, values));
        receive(message->values, message->count * sizeof *message->values);
        if (message->kind == DONE)
            return;
        answer(message);
    }
}

/* The body of each imported function. `values` holds the arguments, and then the results. */
void forward_import(uint32_t index, uint32_t count, union bootlift_value *values) {
    struct message message = {.kind = IMPORT, .number = index, .count = count};
    memcpy(message.values, values, count * sizeof *values);
    send_message(&message);
    serve(&message);
    if (message.number == BOOTLIFT_TRAP_UNCAUGHT_EXCEPTION)
        throw_exception(&message);
    else if (message.number != BOOTLIFT_OK)
        bootlift_raise((enum bootlift_status)message.number);
    else
        memcpy(values, message.values, message.count * sizeof *values);
}

int main(void) {
    setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS});
    struct message message = {.kind = DONE, .number = bootlift_instantiate()};
    send_message(&message);
    serve(&message);
    return PROTOCOL_ERROR;
}
