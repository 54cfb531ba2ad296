/* The _FloatN types that are the same on every target. */

#define __FLT16_MANT_DIG__ 11
#define __FLT16_DIG__ 3
#define __FLT16_MIN_EXP__ (-13)
#define __FLT16_MAX_EXP__ 16
#define __FLT16_MAX__ 0x1.ffcp15F16
#define __FLT16_MIN__ 0x1p-14F16
#define __FLT16_EPSILON__ 0x1p-10F16
#define __FLT16_DENORM_MIN__ 0x1p-24F16

#define __FLT32_MANT_DIG__ 24
#define __FLT32_DIG__ 6
#define __FLT32_MIN_EXP__ (-125)
#define __FLT32_MAX_EXP__ 128
#define __FLT32_MAX__ 0x1.fffffep127F32
#define __FLT32_MIN__ 0x1p-126F32
#define __FLT32_EPSILON__ 0x1p-23F32
#define __FLT32_DENORM_MIN__ 0x1p-149F32

#define __FLT32X_MANT_DIG__ 53
#define __FLT32X_DIG__ 15
#define __FLT32X_MIN_EXP__ (-1021)
#define __FLT32X_MAX_EXP__ 1024
#define __FLT32X_MAX__ 0x1.fffffffffffffp1023F32x
#define __FLT32X_MIN__ 0x1p-1022F32x
#define __FLT32X_EPSILON__ 0x1p-52F32x
#define __FLT32X_DENORM_MIN__ 0x1p-1074F32x

#define __FLT64_MANT_DIG__ 53
#define __FLT64_DIG__ 15
#define __FLT64_MIN_EXP__ (-1021)
#define __FLT64_MAX_EXP__ 1024
#define __FLT64_MAX__ 0x1.fffffffffffffp1023F64
#define __FLT64_MIN__ 0x1p-1022F64
#define __FLT64_EPSILON__ 0x1p-52F64
#define __FLT64_DENORM_MIN__ 0x1p-1074F64

#define __FLT128_MANT_DIG__ 113
#define __FLT128_DIG__ 33
#define __FLT128_MIN_EXP__ (-16381)
#define __FLT128_MAX_EXP__ 16384
#define __FLT128_MAX__ 0x1.ffffffffffffffffffffffffffffp16383F128
#define __FLT128_MIN__ 0x1p-16382F128
#define __FLT128_EPSILON__ 0x1p-112F128
#define __FLT128_DENORM_MIN__ 0x1p-16494F128
