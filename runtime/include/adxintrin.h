/* The header for ADX. One file serves all of these. */
#include <bits/x86_intrinsics.h>
