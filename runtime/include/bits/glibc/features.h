/* _FORTIFY_SOURCE compares lengths with the sizes of objects. bootlift never knows one, so the checking
   functions would only be slower, and glibc is not told of the request. */
#ifndef _FEATURES_H
#pragma push_macro("_FORTIFY_SOURCE")
#undef _FORTIFY_SOURCE
#include_next <features.h>
#pragma pop_macro("_FORTIFY_SOURCE")
#endif
