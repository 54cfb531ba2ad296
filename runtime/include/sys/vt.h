/* The requests of virtual terminals. They need the kernel's headers. */
#include <linux/vt.h>
