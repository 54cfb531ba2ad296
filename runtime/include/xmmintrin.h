/* The header for SSE. One file serves all of these. */
#include <bits/x86_intrinsics.h>
