/* The IR's operations on integers and lanes that C has no operator for. Each is named after its operation. */

static inline bl_u32 bl_rotl_i32(bl_u32 x, bl_u32 count) {
    return x << (count & 31) | x >> (-count & 31);
}

static inline bl_u32 bl_rotr_i32(bl_u32 x, bl_u32 count) {
    return x >> (count & 31) | x << (-count & 31);
}

static inline bl_u64 bl_rotl_i64(bl_u64 x, bl_u64 count) {
    return x << (count & 63) | x >> (-count & 63);
}

static inline bl_u64 bl_rotr_i64(bl_u64 x, bl_u64 count) {
    return x >> (count & 63) | x << (-count & 63);
}

/* The number of the highest bit of a magnitude that is not zero, which a double must hold exactly. */
static inline bl_u32 bl_highest_bit(bl_s64 x) {
    bl_cell64 cell;
    cell.f = (double)x;
    return (bl_u32)(cell.u >> 52 & 0x7ff) - 1023;
}

static inline bl_u32 bl_clz_i32(bl_u32 x) {
    return 32 - bl_highest_bit(2 * (bl_s64)x + 1);
}

static inline bl_u64 bl_clz_i64(bl_u64 x) {
    return x >> 32 ? bl_clz_i32((bl_u32)(x >> 32)) : 32 + bl_clz_i32((bl_u32)x);
}

static inline bl_u32 bl_ctz_i32(bl_u32 x) {
    bl_u64 capped = x | 1ul << 32;
    return bl_highest_bit((bl_s64)(capped & -capped));
}

static inline bl_u64 bl_ctz_i64(bl_u64 x) {
    return x ? bl_highest_bit((bl_s64)(x & -x)) : 64;
}

static inline bl_u64 bl_popcnt_i64(bl_u64 x) {
    x -= x >> 1 & 0x5555555555555555;
    x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
    return ((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

static inline bl_u32 bl_popcnt_i32(bl_u32 x) {
    return (bl_u32)bl_popcnt_i64(x);
}

static inline bl_u32 bl_bswap_i32(bl_u32 x) {
    return x << 24 | (x << 8 & 0xff0000) | (x >> 8 & 0xff00) | x >> 24;
}

static inline bl_u64 bl_bswap_i64(bl_u64 x) {
    return (bl_u64)bl_bswap_i32((bl_u32)x) << 32 | bl_bswap_i32((bl_u32)(x >> 32));
}

static inline bl_u32 bl_mulhi_u_i32(bl_u32 a, bl_u32 b) {
    return (bl_u32)((bl_u64)a * b >> 32);
}

static inline bl_u32 bl_mulhi_s_i32(bl_u32 a, bl_u32 b) {
    return (bl_u32)((bl_s64)(bl_s32)a * (bl_s32)b >> 32);
}

static inline bl_u64 bl_mulhi_u_i64(bl_u64 a, bl_u64 b) {
    bl_u64 a_low = a & 0xffffffff, b_low = b & 0xffffffff;
    bl_u64 first = (a >> 32) * b_low + (a_low * b_low >> 32);
    bl_u64 second = a_low * (b >> 32) + (first & 0xffffffff);
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

static inline bl_u64 bl_mulhi_s_i64(bl_u64 a, bl_u64 b) {
    return bl_mulhi_u_i64(a, b) - (a >> 63) * b - (b >> 63) * a;
}

/* The quotient must fit, so `high` is less than `divisor`. */
static bl_u64 bl_divide_wide(bl_u64 low, bl_u64 high, bl_u64 divisor, bl_u64 *remainder) {
    for (int bit = 0; bit < 64; bit++) {
        bl_u64 carry = high >> 63;
        high = high << 1 | low >> 63;
        low <<= 1;
        if (carry || high >= divisor) {
            high -= divisor;
            low |= 1;
        }
    }
    *remainder = high;
    return low;
}

static inline int bl_saturate_s(int x, int bits) {
    int greatest = (1 << (bits - 1)) - 1;
    return x > greatest ? greatest : x < ~greatest ? ~greatest : x;
}

static inline int bl_saturate_u(int x, int bits) {
    int greatest = (1 << bits) - 1;
    return x > greatest ? greatest : x < 0 ? 0 : x;
}

/* Makes the lanes of `v` all the same as the first. */
static inline void bl_repeat_lane(bl_v128 *v, int bytes) {
    for (int i = bytes; i < 16; i++)
        v->u8[i] = v->u8[i % bytes];
}

#define bl_splat(v, lanes, x) (v.lanes[0] = x, bl_repeat_lane(&v, sizeof v.lanes[0]))

static inline void bl_shuffle(bl_v128 *to, const bl_v128 *a, const bl_v128 *b, const bl_v128 *picks) {
    bl_v128 r;
    for (int i = 0; i < 16; i++)
        r.u8[i] = (picks->u8[i] < 16 ? a : b)->u8[picks->u8[i] % 16];
    *to = r;
}
