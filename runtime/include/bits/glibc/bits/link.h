/* On x86-64 this describes vector registers to auditing libraries. Read as by an early gcc, it has only those of
   16 bytes, and here they are integers. Every structure keeps its layout. */
#ifdef __x86_64__
#pragma push_macro("__GNUC_PREREQ")
#undef __GNUC_PREREQ
#define __GNUC_PREREQ(major, minor) 0
#define float __int128
#define __V4SF__ __TI__
#include_next <bits/link.h>
#undef float
#undef __V4SF__
#pragma pop_macro("__GNUC_PREREQ")
#else
#include_next <bits/link.h>
#endif
