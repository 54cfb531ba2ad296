/* How generated code reaches memory. An address is a pointer into linear memory, or else an integer. */
#include <stdarg.h>

#define bl_m8(p) (*(bl_u8 *)(p))
#define bl_ms8(p) (*(bl_s8 *)(p))
#define bl_m16(p) ((bl_cell16 *)(p))->u
#define bl_ms16(p) ((bl_cell16 *)(p))->s
#define bl_m32(p) ((bl_cell32 *)(p))->u
#define bl_ms32(p) ((bl_cell32 *)(p))->s
#define bl_m64(p) ((bl_cell64 *)(p))->u
#define bl_mf32(p) ((bl_cell32 *)(p))->f
#define bl_mf64(p) ((bl_cell64 *)(p))->f
#define bl_mld(p) ((bl_cell128 *)(p))->f

#define bl_v8(p) (*(volatile bl_u8 *)(p))
#define bl_vs8(p) (*(volatile bl_s8 *)(p))
#define bl_v16(p) ((volatile bl_cell16 *)(p))->u
#define bl_vs16(p) ((volatile bl_cell16 *)(p))->s
#define bl_v32(p) ((volatile bl_cell32 *)(p))->u
#define bl_vs32(p) ((volatile bl_cell32 *)(p))->s
#define bl_v64(p) ((volatile bl_cell64 *)(p))->u
#define bl_vf32(p) ((volatile bl_cell32 *)(p))->f
#define bl_vf64(p) ((volatile bl_cell64 *)(p))->f
#define bl_vld(p) ((volatile bl_cell128 *)(p))->f

/* For x86-64, clang merges even a volatile load into a conditional move that alone uses it, and then turns that
   into a branch around the load. A second use prevents it. Bytes have no such move. */
#if defined __clang__ && defined __x86_64__ && defined __OPTIMIZE__
static volatile bl_v128 bl_pinned;
#define bl_pin(lanes, x) (bl_pinned.lanes[0] = x)
#else
#define bl_pin(lanes, x) x
#endif

#define bl_p8(p) bl_v8(p)
#define bl_ps8(p) bl_vs8(p)
#define bl_p16(p) bl_pin(u16, bl_v16(p))
#define bl_ps16(p) bl_pin(s16, bl_vs16(p))
#define bl_p32(p) bl_pin(u32, bl_v32(p))
#define bl_ps32(p) bl_pin(s32, bl_vs32(p))
#define bl_p64(p) bl_pin(u64, bl_v64(p))
#define bl_pf32(p) bl_pin(f32, bl_vf32(p))
#define bl_pf64(p) bl_pin(f64, bl_vf64(p))

#define bl_load128(cell, v, p) (v.u64[0] = cell(p), v.u64[1] = cell(p + 8))
/* The high half goes first, so that a trap comes before any write. */
#define bl_store128(cell, v, p) (cell(p + 8) = v.u64[1], cell(p) = v.u64[0])

/* The two may be the same. */
#define bl_copy_bytes(to, from, size) memmove((void *)(to), (void *)(from), size)
#define bl_zero_bytes(to, size) memset((void *)(to), 0, size)

/* The compiler must compute the value, and assume that anything may use it as an address. */
static BL_THREAD_LOCAL volatile bl_u64 bl_escaped;
#define bl_escape(x) (bl_escaped = (x))

#define bl_va_start(list, last) va_start(*(va_list *)(list), last)

/* Standard C cannot grow a frame, so such storage is a chain of blocks from malloc. Each starts with the
   address of the one before. */
#define BL_BLOCK_HEADER 16

static bl_u64 bl_alloca(bl_u64 last, bl_u64 size) {
    bl_u64 *block = size < size + BL_BLOCK_HEADER ? malloc(size + BL_BLOCK_HEADER) : NULL;
    if (!block)
        abort();
    *block = last;
    return (bl_u64)block + BL_BLOCK_HEADER;
}

/* Frees the blocks that came after `kept`. */
static bl_u64 bl_release(bl_u64 last, bl_u64 kept) {
    while (last != kept) {
        bl_u64 *block = (bl_u64 *)(last - BL_BLOCK_HEADER);
        last = *block;
        free(block);
    }
    return kept;
}
