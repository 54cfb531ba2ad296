/* The header for Intel's extensions. One file serves all of these. */
#include <bits/x86_intrinsics.h>
