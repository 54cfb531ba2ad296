/* The precision of a long double that is IEEE binary128. */

#define __LDBL_MANT_DIG__ 113
#define __LDBL_DIG__ 33
#define __LDBL_DECIMAL_DIG__ 36
#define __LDBL_MAX__ 0x1.ffffffffffffffffffffffffffffp16383L
#define __LDBL_EPSILON__ 0x1p-112L
#define __LDBL_DENORM_MIN__ 0x1p-16494L
#define __DECIMAL_DIG__ 36
