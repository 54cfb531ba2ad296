/* Old BSD names and helper macros. */
#pragma once
#include <endian.h>
#include <limits.h>
#include <sys/types.h>

#define MAXPATHLEN PATH_MAX
#define MAXHOSTNAMELEN HOST_NAME_MAX
#define NBBY CHAR_BIT
#define MIN(a, b) (((a) < (b)) ? (a) : (b))
#define MAX(a, b) (((a) > (b)) ? (a) : (b))
#define howmany(count, unit) (((count) + (unit) - 1) / (unit))
#define roundup(count, unit) (howmany(count, unit) * (unit))
