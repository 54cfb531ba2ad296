/* What a program of loops shares with harness.c. It includes nothing, which keeps each compile short. */
typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;
typedef __SIZE_TYPE__ size_t;

#ifdef __TINYC__
/* tcc subtracts from zero, which gives a zero the wrong sign. */
#define NEGATE(x) ((x) * -1)
#else
#define NEGATE(x) (-(x))
typedef __int128 i128;
typedef unsigned __int128 u128;
#endif

double fabs(double), sqrt(double), floor(double), ceil(double), trunc(double);
float fabsf(float), sqrtf(float), floorf(float), ceilf(float), truncf(float);

/* As in calls.py. */
enum { ARRAYS = 4, ZONES = 4, ZONE_BYTES = 8192, POOL_WORDS = 32 };

struct pool {
    int float_size;
    u64 words[POOL_WORDS];
};

struct call {
    const char *name;
    u64 (*kernel)(void **arrays, const struct call *);
    int n, m;
    i64 x;
    struct {
        int zone, offset;
    } places[ARRAYS];
    const struct pool *pools[ZONES];
};

/* The last has no name. */
extern const struct call calls[];

/* The same for every NaN. */
u64 bits_of(double);
