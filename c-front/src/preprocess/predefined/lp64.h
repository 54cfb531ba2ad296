/* The macros of every 64-bit target. */

#define __LP64__ 1
#define _LP64 1
#define __REGISTER_PREFIX__
#define __BIGGEST_ALIGNMENT__ 16

#define __LONG_MAX__ 0x7fffffffffffffffL
#define __LONG_WIDTH__ 64
#define __SIZEOF_LONG__ 8
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_SIZE_T__ 8
#define __SIZEOF_PTRDIFF_T__ 8
#define __SIZEOF_WCHAR_T__ 4
#define __SIZEOF_WINT_T__ 4

#define __SIZE_TYPE__ long unsigned int
#define __SIZE_MAX__ 0xffffffffffffffffUL
#define __PTRDIFF_TYPE__ long int
#define __PTRDIFF_MAX__ 0x7fffffffffffffffL
#define __WINT_TYPE__ unsigned int
#define __WINT_MAX__ 0xffffffffU
#define __INT64_TYPE__ long int
#define __INT64_MAX__ 0x7fffffffffffffffL
#define __UINT64_TYPE__ long unsigned int
#define __UINT64_MAX__ 0xffffffffffffffffUL
#define __INT_LEAST64_TYPE__ long int
#define __INT_LEAST64_MAX__ 0x7fffffffffffffffL
#define __UINT_LEAST64_TYPE__ long unsigned int
#define __UINT_LEAST64_MAX__ 0xffffffffffffffffUL
#define __INT_FAST16_TYPE__ long int
#define __INT_FAST16_MAX__ 0x7fffffffffffffffL
#define __UINT_FAST16_TYPE__ long unsigned int
#define __UINT_FAST16_MAX__ 0xffffffffffffffffUL
#define __INT_FAST32_TYPE__ long int
#define __INT_FAST32_MAX__ 0x7fffffffffffffffL
#define __UINT_FAST32_TYPE__ long unsigned int
#define __UINT_FAST32_MAX__ 0xffffffffffffffffUL
#define __INT_FAST64_TYPE__ long int
#define __INT_FAST64_MAX__ 0x7fffffffffffffffL
#define __UINT_FAST64_TYPE__ long unsigned int
#define __UINT_FAST64_MAX__ 0xffffffffffffffffUL
#define __INTPTR_TYPE__ long int
#define __INTPTR_MAX__ 0x7fffffffffffffffL
#define __UINTPTR_TYPE__ long unsigned int
#define __UINTPTR_MAX__ 0xffffffffffffffffUL
#define __INTMAX_TYPE__ long int
#define __INTMAX_MAX__ 0x7fffffffffffffffL
#define __UINTMAX_TYPE__ long unsigned int
#define __UINTMAX_MAX__ 0xffffffffffffffffUL
#define __WINT_MIN__ 0U
#define __INT64_C(c) c ## L
#define __UINT64_C(c) c ## UL
#define __INTMAX_C(c) c ## L
#define __UINTMAX_C(c) c ## UL

#define __LDBL_HAS_DENORM__ 1
#define __LDBL_HAS_INFINITY__ 1
#define __LDBL_HAS_QUIET_NAN__ 1
