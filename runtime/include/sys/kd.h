/* The console's requests. They need the kernel's headers. */
#include <linux/kd.h>
