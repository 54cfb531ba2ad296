/* The header for SSSE3. One file serves all of these. */
#include <bits/x86_intrinsics.h>
