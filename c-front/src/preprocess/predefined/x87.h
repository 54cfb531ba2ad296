/* The other names of the x87's format, and of binary128 beside it. */

#define __SIZEOF_FLOAT80__ 16
#define __SIZEOF_FLOAT128__ 16
#define __FLT64X_MANT_DIG__ 64
#define __FLT64X_DIG__ 18
#define __FLT64X_MIN_EXP__ (-16381)
#define __FLT64X_MAX_EXP__ 16384
#define __FLT64X_MAX__ 0x1.fffffffffffffffep16383F64x
#define __FLT64X_MIN__ 0x1p-16382F64x
#define __FLT64X_EPSILON__ 0x1p-63F64x
#define __FLT64X_DENORM_MIN__ 0x1p-16445F64x
