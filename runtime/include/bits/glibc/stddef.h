/* glibc's headers ask for single names of <stddef.h>, and the rest must then stay free. */
#if !defined __need_size_t && !defined __need_NULL && !defined __need_wchar_t && !defined __need_ptrdiff_t
#include_next <stddef.h>
#else
#include <bits/size.h>
#ifdef __need_wchar_t
typedef __WCHAR_TYPE__ wchar_t;
#endif
#ifdef __need_ptrdiff_t
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#endif
#endif

#undef __need_size_t
#undef __need_NULL
#undef __need_wchar_t
#undef __need_ptrdiff_t
