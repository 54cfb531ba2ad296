/* The macros that only macOS on AArch64 predefines. A long double is a double there. */

#define __arm64__ 1
#define __arm64 1

#define __SIZEOF_LONG_DOUBLE__ 8
#define __LDBL_MANT_DIG__ 53
#define __LDBL_DIG__ 15
#define __LDBL_DECIMAL_DIG__ 17
#define __LDBL_MIN_EXP__ (-1021)
#define __LDBL_MIN_10_EXP__ (-307)
#define __LDBL_MAX_EXP__ 1024
#define __LDBL_MAX_10_EXP__ 308
#define __LDBL_MAX__ 0x1.fffffffffffffp1023L
#define __LDBL_MIN__ 0x1p-1022L
#define __LDBL_EPSILON__ 0x1p-52L
#define __LDBL_DENORM_MIN__ 0x1p-1074L
#define __DECIMAL_DIG__ 17
