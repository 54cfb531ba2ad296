/* The header for MMX. One file serves all of these. */
#include <bits/x86_intrinsics.h>
