/* glibc's headers ask for the type alone, under a name of its own. */
#ifdef __need___va_list
#undef __need___va_list
typedef __builtin_va_list __gnuc_va_list;
#define __GNUC_VA_LIST 1
#else
#include_next <stdarg.h>
#endif
