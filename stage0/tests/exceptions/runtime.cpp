// Just enough of a C++ runtime for program.cpp: a handler's type must be exactly the exception's.
#include <stdint.h>
#include <stdlib.h>

namespace {

struct alignas(16) Header {
    const void *type;
    void (*destroy)(void *);
    Header *caught_before;
    int handlers;
    bool is_rethrown;
};

Header *caught;

Header *header_of(void *object) {
    return static_cast<Header *>(object) - 1;
}

int32_t read_number(const uint8_t *&at, bool is_signed = false) {
    uint32_t number = 0, shift = 0;
    do {
        number |= (*at & 0x7fu) << shift;
        shift += 7;
    } while (*at++ & 0x80);
    return is_signed && at[-1] & 0x40 ? number | ~0u << shift : number;
}

} // namespace

namespace std {
void terminate() noexcept {
    abort();
}
} // namespace std

extern "C" {

// Each type's description points into this, the table of virtual functions of its own class.
void *_ZTVN10__cxxabiv117__class_type_infoE[4];

// A landing pad fills in the first two, and reads which of its handlers to run.
struct {
    int32_t pad;
    const uint8_t *table;
    int32_t selector;
} __wasm_lpad_context;

int _Unwind_CallPersonality(void *object) {
    const uint8_t *at = __wasm_lpad_context.table + 2;
    int32_t distance = read_number(at);
    auto types_end = reinterpret_cast<const void *const *>(at + distance);
    at++;
    int32_t length = read_number(at), action = 0;
    const uint8_t *actions = at + length;
    for (int32_t pad = 0; pad <= __wasm_lpad_context.pad; pad++) {
        read_number(at);
        action = read_number(at);
    }
    __wasm_lpad_context.selector = 0;
    for (at = actions + action - 1; action;) {
        int32_t type = read_number(at, true);
        if (type > 0 && (!types_end[-type] || types_end[-type] == header_of(object)->type)) {
            __wasm_lpad_context.selector = type;
            break;
        }
        const uint8_t *link = at;
        action = read_number(link, true);
        at += action;
    }
    return 0;
}

void *__cxa_allocate_exception(size_t size) noexcept {
    return static_cast<Header *>(calloc(1, sizeof(Header) + size)) + 1;
}

void __cxa_throw(void *object, void *type, void (*destroy)(void *)) {
    header_of(object)->type = type;
    header_of(object)->destroy = destroy;
    __builtin_wasm_throw(0, object);
}

void *__cxa_begin_catch(void *object) noexcept {
    Header *header = header_of(object);
    if (header->handlers++ == 0) {
        header->caught_before = caught;
        caught = header;
    }
    header->is_rethrown = false;
    return object;
}

void __cxa_end_catch() {
    Header *header = caught;
    if (--header->handlers > 0)
        return;
    caught = header->caught_before;
    if (!header->is_rethrown)
        free(header);
}

void __cxa_rethrow() {
    caught->is_rethrown = true;
    __builtin_wasm_throw(0, caught + 1);
}
}
