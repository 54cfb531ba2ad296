/* Without these two, glibc declares plain functions where it would pass `...` on in line. */
#ifndef _SYS_CDEFS_H
#include_next <sys/cdefs.h>
#undef __va_arg_pack
#undef __va_arg_pack_len
#endif
