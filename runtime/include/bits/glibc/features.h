/* glibc gives the third level of _FORTIFY_SOURCE only to a newer gcc than bootlift claims to be. */
#ifndef _FEATURES_H
#if defined _FORTIFY_SOURCE && _FORTIFY_SOURCE > 2 && defined __OPTIMIZE__
#pragma push_macro("_FORTIFY_SOURCE")
#undef _FORTIFY_SOURCE
#define _FORTIFY_SOURCE 2
#include_next <features.h>
#pragma pop_macro("_FORTIFY_SOURCE")
#undef __glibc_objsize0
#undef __glibc_objsize
#define __glibc_objsize0(object) __builtin_dynamic_object_size(object, 0)
#define __glibc_objsize(object) __builtin_dynamic_object_size(object, 1)
#else
#include_next <features.h>
#endif
#endif
