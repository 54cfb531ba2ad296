/* The header for all extensions. One file serves all of these. */
#include <bits/x86_intrinsics.h>
