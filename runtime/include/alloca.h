/* Allocation in the caller's frame. */
#pragma once
#include <bits/size.h>

#undef alloca
#define alloca(size) __builtin_alloca(size)
