/* The header for SSE4.2. One file serves all of these. */
#include <bits/x86_intrinsics.h>
