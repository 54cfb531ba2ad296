/* Read as by an early gcc, which has no __float128 and no complex form of it. */
#include <features.h>
#pragma push_macro("__GNUC_PREREQ")
#undef __GNUC_PREREQ
#define __GNUC_PREREQ(major, minor) ((major) < 4)
#include_next <bits/floatn.h>
#pragma pop_macro("__GNUC_PREREQ")
