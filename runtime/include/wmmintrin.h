/* The header for AES and PCLMUL. One file serves all of these. */
#include <bits/x86_intrinsics.h>
