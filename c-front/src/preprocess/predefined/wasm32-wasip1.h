/* The macros that WebAssembly predefines, where pointers and long have 32 bits. */

#define __wasm__ 1
#define __wasm 1
#define __wasm32__ 1
#define __wasm32 1
#define __wasi__ 1
#define __ILP32__ 1
#define _ILP32 1
#define __STDC_NO_THREADS__ 1
#define __WCHAR_TYPE__ int
#define __WCHAR_MAX__ 0x7fffffff
#define __WCHAR_MIN__ (-__WCHAR_MAX__ - 1)
#define __USER_LABEL_PREFIX__
#define __REGISTER_PREFIX__
#define __BIGGEST_ALIGNMENT__ 16

#define __LONG_MAX__ 0x7fffffffL
#define __LONG_WIDTH__ 32
#define __SIZEOF_LONG__ 4
#define __SIZEOF_POINTER__ 4
#define __SIZEOF_SIZE_T__ 4
#define __SIZEOF_PTRDIFF_T__ 4
#define __SIZEOF_WCHAR_T__ 4
#define __SIZEOF_WINT_T__ 4
#define __SIZEOF_LONG_DOUBLE__ 16

#define __SIZE_TYPE__ long unsigned int
#define __SIZE_MAX__ 0xffffffffUL
#define __PTRDIFF_TYPE__ long int
#define __PTRDIFF_MAX__ 0x7fffffffL
#define __WINT_TYPE__ unsigned int
#define __WINT_MAX__ 0xffffffffU
#define __INT64_TYPE__ long long int
#define __INT64_MAX__ 0x7fffffffffffffffLL
#define __UINT64_TYPE__ long long unsigned int
#define __UINT64_MAX__ 0xffffffffffffffffULL
#define __INT_LEAST64_TYPE__ long long int
#define __INT_LEAST64_MAX__ 0x7fffffffffffffffLL
#define __UINT_LEAST64_TYPE__ long long unsigned int
#define __UINT_LEAST64_MAX__ 0xffffffffffffffffULL
#define __INT_FAST16_TYPE__ long int
#define __INT_FAST16_MAX__ 0x7fffffffL
#define __UINT_FAST16_TYPE__ long unsigned int
#define __UINT_FAST16_MAX__ 0xffffffffUL
#define __INT_FAST32_TYPE__ long int
#define __INT_FAST32_MAX__ 0x7fffffffL
#define __UINT_FAST32_TYPE__ long unsigned int
#define __UINT_FAST32_MAX__ 0xffffffffUL
#define __INT_FAST64_TYPE__ long long int
#define __INT_FAST64_MAX__ 0x7fffffffffffffffLL
#define __UINT_FAST64_TYPE__ long long unsigned int
#define __UINT_FAST64_MAX__ 0xffffffffffffffffULL
#define __INTPTR_TYPE__ long int
#define __INTPTR_MAX__ 0x7fffffffL
#define __UINTPTR_TYPE__ long unsigned int
#define __UINTPTR_MAX__ 0xffffffffUL
#define __INTMAX_TYPE__ long long int
#define __INTMAX_MAX__ 0x7fffffffffffffffLL
#define __UINTMAX_TYPE__ long long unsigned int
#define __UINTMAX_MAX__ 0xffffffffffffffffULL
#define __WINT_MIN__ 0U
#define __INT64_C(c) c ## LL
#define __UINT64_C(c) c ## ULL
#define __INTMAX_C(c) c ## LL
#define __UINTMAX_C(c) c ## ULL

#define __LDBL_MIN_EXP__ (-16381)
#define __LDBL_MIN_10_EXP__ (-4931)
#define __LDBL_MAX_EXP__ 16384
#define __LDBL_MAX_10_EXP__ 4932
#define __LDBL_MIN__ 0x1p-16382L
#define __LDBL_HAS_DENORM__ 1
#define __LDBL_HAS_INFINITY__ 1
#define __LDBL_HAS_QUIET_NAN__ 1
