/* The requests of tape drives. They need the kernel's headers. */
#include <sys/ioctl.h>
#include <linux/mtio.h>
