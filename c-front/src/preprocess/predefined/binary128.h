/* The precision of a long double that is IEEE binary128. */

#define __LDBL_MANT_DIG__ 113
#define __LDBL_DIG__ 33
#define __LDBL_DECIMAL_DIG__ 36
#define __LDBL_MAX__ 0x1.ffffffffffffffffffffffffffffp16383L
#define __LDBL_EPSILON__ 0x1p-112L
#define __LDBL_DENORM_MIN__ 0x1p-16494L
#define __DECIMAL_DIG__ 36

#define __FLT64X_MANT_DIG__ 113
#define __FLT64X_DIG__ 33
#define __FLT64X_MIN_EXP__ (-16381)
#define __FLT64X_MAX_EXP__ 16384
#define __FLT64X_MAX__ 0x1.ffffffffffffffffffffffffffffp16383F64x
#define __FLT64X_MIN__ 0x1p-16382F64x
#define __FLT64X_EPSILON__ 0x1p-112F64x
#define __FLT64X_DENORM_MIN__ 0x1p-16494F64x
