/* The two parts of a device's number. From the top it has 20 bits of the major, 24 of the minor, 12 of the
   major and 8 of the minor. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif

static __inline unsigned __device_major(unsigned long __device) {
    return (unsigned)(__device >> 44 << 12 | (__device >> 8 & 0xfff));
}

static __inline unsigned __device_minor(unsigned long __device) {
    return (unsigned)(__device >> 20 << 8 | (__device & 0xff));
}

static __inline unsigned long __device_number(unsigned __major, unsigned __minor) {
    return (__major & ~0xfffUL) << 32 | (__minor & ~0xffUL) << 12 | (__major & 0xfff) << 8 | (__minor & 0xff);
}

#define major(device) __device_major(device)
#define minor(device) __device_minor(device)
#define makedev(major, minor) __device_number(major, minor)
