/* The macros that only x86-64 predefines. */

#define __x86_64__ 1
#define __x86_64 1
#define __amd64__ 1
#define __amd64 1

#define __LDBL_MANT_DIG__ 64
#define __LDBL_DIG__ 18
#define __LDBL_DECIMAL_DIG__ 21
#define __LDBL_MAX__ 0x1.fffffffffffffffep16383L
#define __LDBL_EPSILON__ 0x1p-63L
#define __LDBL_DENORM_MIN__ 0x1p-16445L
#define __DECIMAL_DIG__ 21
