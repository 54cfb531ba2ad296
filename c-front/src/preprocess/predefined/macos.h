/* The macros that only macOS predefines. */

#define __APPLE__ 1
#define __MACH__ 1
#define __USER_LABEL_PREFIX__ _
