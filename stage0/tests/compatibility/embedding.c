/* What <bootlift.h> has promised, on a 64-bit target. */
#include <bootlift.h>

#include "pin.h"

typedef enum bootlift_status status;
typedef union bootlift_value value;
typedef const struct bootlift_export export;
typedef const struct bootlift_tag tag;

TYPE(bootlift_instantiate, status(void));
TYPE(bootlift_find, export *(const char *, size_t));
TYPE(bootlift_call, status(export *, const value *, value *));
TYPE(bootlift_raise, void(status));
TYPE(bootlift_throw, void(tag *, const value *));
TYPE(bootlift_thrown, tag *(const value **));
TYPE(bootlift_memory, uint8_t *);
TYPE(bootlift_memory_size, uint64_t);
TYPE(bootlift_memory_range, void *(uint32_t, uint64_t));
TYPE(bootlift_table_get, status(export *, uint32_t, bootlift_ref *));
TYPE(bootlift_table_set, status(export *, uint32_t, bootlift_ref));
TYPE(bootlift_message, const char *(status));
TYPE(bootlift_report, void(status, int));
TYPE(bootlift_fail, void(status));
TYPE(bootlift_ref, uintptr_t);

MEMBER(value, 0, i32, uint32_t);
MEMBER(value, 0, i64, uint64_t);
MEMBER(value, 0, f32, float);
MEMBER(value, 0, f64, double);
MEMBER(value, 0, ref, bootlift_ref);
MEMBER(value, 0, v128, uint8_t[16]);
MEMBER(struct bootlift_export, 0, name, const char *);
MEMBER(struct bootlift_export, 8, name_length, uint32_t);
MEMBER(struct bootlift_export, 12, kind, uint32_t);
MEMBER(struct bootlift_export, 16, params, const char *);
MEMBER(struct bootlift_export, 24, results, const char *);
MEMBER(struct bootlift_export, 32, address, void *);
MEMBER(struct bootlift_limits, 0, size, uint64_t);
MEMBER(struct bootlift_limits, 8, maximum, uint64_t);
MEMBER(struct bootlift_bytes, 0, base, uint8_t *);
MEMBER(struct bootlift_bytes, 8, size, uint64_t);
MEMBER(struct bootlift_tag, 0, params, const char *);
MEMBER(struct bootlift_table, 0, limits, struct bootlift_limits);

/* A host's objects make room for these. */
static_assert(sizeof(value) == 16 && sizeof(tag) == 8 && sizeof(struct bootlift_table) == 32);

static_assert(BOOTLIFT_I32 == 'i' && BOOTLIFT_I64 == 'I' && BOOTLIFT_F32 == 'f' && BOOTLIFT_F64 == 'F');
static_assert(BOOTLIFT_V128 == 'v' && BOOTLIFT_FUNCREF == 'r');
static_assert(BOOTLIFT_EXTERNREF == 'e' && BOOTLIFT_EXNREF == 'x');
static_assert(BOOTLIFT_FUNCTION == 0 && BOOTLIFT_GLOBAL == 1 && BOOTLIFT_MEMORY == 2);
static_assert(BOOTLIFT_TABLE == 3 && BOOTLIFT_TAG == 4 && BOOTLIFT_UNLIMITED == UINT64_MAX);
