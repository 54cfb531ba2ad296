/* Old BSD names and helper macros. */
#pragma once
#include <endian.h>
#include <limits.h>
#include <sys/types.h>

#define MAXPATHLEN PATH_MAX
#define MAXHOSTNAMELEN HOST_NAME_MAX
#ifdef __linux__
#define MAXSYMLINKS 20
#define NOFILE 256
#define NGROUPS NGROUPS_MAX
#define HZ 100
#endif
#define DEV_BSIZE 512
#define NODEV ((dev_t)-1)
#define NBBY CHAR_BIT
#define MIN(a, b) (((a) < (b)) ? (a) : (b))
#define MAX(a, b) (((a) > (b)) ? (a) : (b))
#define howmany(count, unit) (((count) + (unit) - 1) / (unit))
#define roundup(count, unit) (howmany(count, unit) * (unit))
#define powerof2(value) (((value) & ((value) - 1)) == 0)

#define setbit(bytes, nth) ((bytes)[(nth) / NBBY] |= 1 << (nth) % NBBY)
#define clrbit(bytes, nth) ((bytes)[(nth) / NBBY] &= ~(1 << (nth) % NBBY))
#define isset(bytes, nth) ((bytes)[(nth) / NBBY] & 1 << (nth) % NBBY)
#define isclr(bytes, nth) (!isset(bytes, nth))
