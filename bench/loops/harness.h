/* Runs the loop that the argument names, many times over data that fits the cache, and prints a checksum.
   A file of loops includes this and defines `run_chosen`. */
#include "../programs/common.h"

#define LOOP __attribute__((noinline))

enum { CAPACITY = 8192 };

/* Integers take their whole range but for the signed ones of 32 and 64 bits, whose sums must not overflow. */
typedef struct {
    uint8_t u8[CAPACITY];
    int8_t i8[CAPACITY];
    uint16_t u16[CAPACITY];
    int16_t i16[CAPACITY];
    uint32_t u32[CAPACITY];
    int32_t i32[CAPACITY];
    uint64_t u64[CAPACITY];
    int64_t i64[CAPACITY];
    float f32[CAPACITY];
    double f64[CAPACITY];
    /* Keeps like elements of two sets from sharing the low bits of their addresses. */
    char gap[1088];
} Arrays;

/* Loops read any of these, and write only `OUT`. */
static _Alignas(64) Arrays sets[3];
#define A sets[0]
#define B sets[1]
#define OUT sets[2]

/* The usual count of elements, and the side of a matrix. Both leave a remainder at any vector's width. */
enum { COUNT = 2003, SIDE = 61 };

static const char *chosen;
static uint64_t result;

/* The call through a volatile pointer hides the arguments from the loop, and the loop from the repetition. */
#define REPEAT(rounds, loop, statement)                  \
    if (strcmp(chosen, #loop) == 0) {                    \
        __typeof__(loop) *volatile call = loop;          \
        for (int round = 0; round < (rounds); round++) { \
            statement;                                   \
        }                                                \
        return 1;                                        \
    }

/* For a loop that writes to `OUT`, and for one that returns its result. */
#define WRITES(rounds, loop, ...) REPEAT(rounds, loop, call(__VA_ARGS__))
#define RETURNS(rounds, loop, ...) \
    REPEAT(rounds, loop, __typeof__(loop(__VA_ARGS__)) value = call(__VA_ARGS__); memcpy(&result, &value, sizeof value))

/* Returns whether there is such a loop. */
static int run_chosen(void);

static void fill(Arrays *set)
{
    for (int i = 0; i < CAPACITY; i++) {
        uint32_t bits = rng_next();
        int32_t small = (int32_t)(bits >> 14) - (1 << 17);
        set->u8[i] = (uint8_t)bits;
        set->i8[i] = (int8_t)(bits >> 8);
        set->u16[i] = (uint16_t)(bits >> 4);
        set->i16[i] = (int16_t)(bits >> 12);
        set->u32[i] = bits;
        set->i32[i] = small;
        set->u64[i] = bits * 0x9e3779b97f4a7c15u;
        set->i64[i] = (int64_t)small * 1000003;
        set->f32[i] = (float)small / (1 << 17);
        set->f64[i] = (double)small / 131101;
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    chosen = argv[1];
    for (int i = 0; i < 3; i++)
        fill(&sets[i]);
    CHECK(run_chosen());
    printf("%s %08x\n", chosen, (unsigned)hash_bytes(hash_bytes(HASH_INIT, &result, sizeof result), &OUT, sizeof OUT));
    return 0;
}
