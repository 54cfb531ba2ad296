/* Constant offsets on either side of what an address can hold. */
#include <stdint.h>

#include "show.h"

struct small { char bytes[11]; };
struct large { long words[32]; };

static struct small small_from = {"0123456789"}, small_to;
static struct large large_from = {{1, [15] = 2, [31] = 3}}, large_to;

/* The pointer that lies `offset` bytes before the object. */
#define BEFORE(object, offset) ((char *)HIDE((uintptr_t)&object - (offset)))

#define COPY(size, offset) \
    *(struct size *)(BEFORE(size##_to, offset) + (offset)) = *(struct size *)(BEFORE(size##_from, offset) + (offset))
#define CLEAR(size, offset) __builtin_memset(BEFORE(size##_to, offset) + (offset), 0, sizeof(struct size))

#define AT(offset) \
    do { \
        printf("at %s\n", #offset); \
        COPY(small, offset), COPY(large, offset); \
        SHOW_TEXT(small_to.bytes); SHOW(large_to.words[0] + large_to.words[15] + large_to.words[31]); \
        CLEAR(small, offset), CLEAR(large, offset); \
        SHOW(small_to.bytes[9]); SHOW(large_to.words[31]); \
        SHOW(*(long *)(BEFORE(large_from, offset) + (offset))); \
    } while (0)

int main(void) {
    AT(-257); AT(-256); AT(255); AT(4095); AT(32760); AT(65520); AT(0xfff000); AT(0xffffff);
    AT(0x7ffffeffL); AT(0x7fffff00L); AT(0x7ffffff0L); AT(0x7fffffffL); AT(0x80000000L);
    AT(-0x80000000L); AT(-0x80000001L);
}
