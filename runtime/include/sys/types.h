/* The data types of POSIX, with the system's sizes. */
#pragma once
#include <bits/size.h>
#include <bits/timespec.h>

typedef long ssize_t;
#ifdef __wasm__
typedef long long off_t, off64_t, blkcnt_t;
typedef unsigned long long ino_t;
#else
typedef long off_t, off64_t, blkcnt_t;
typedef unsigned long ino_t;
#endif
typedef unsigned useconds_t;
typedef unsigned long pthread_t;
typedef unsigned uid_t;
typedef unsigned gid_t;
typedef unsigned id_t;
typedef int pid_t;
typedef int key_t;
#ifdef __APPLE__
typedef int suseconds_t, dev_t, blksize_t;
typedef unsigned fsblkcnt_t, fsfilcnt_t;
typedef unsigned short mode_t, nlink_t;
#else
typedef long suseconds_t;
typedef __UINT64_TYPE__ dev_t, fsblkcnt_t, fsfilcnt_t;
typedef unsigned mode_t;
#ifdef __aarch64__
typedef int blksize_t;
typedef unsigned nlink_t;
#else
typedef long blksize_t;
typedef unsigned long nlink_t;
#endif
#endif

typedef __INT8_TYPE__ int8_t;
typedef __INT16_TYPE__ int16_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT8_TYPE__ u_int8_t;
typedef __UINT16_TYPE__ u_int16_t;
typedef __UINT32_TYPE__ u_int32_t;
typedef __UINT64_TYPE__ u_int64_t;

#if !defined __STRICT_ANSI__ || defined _GNU_SOURCE || defined _DEFAULT_SOURCE || defined _BSD_SOURCE
typedef unsigned char u_char;
typedef unsigned short u_short, ushort;
typedef unsigned u_int, uint;
typedef unsigned long u_long, ulong;
typedef char *caddr_t;
typedef off_t loff_t;
typedef __INT64_TYPE__ quad_t;
typedef __UINT64_TYPE__ u_quad_t;
#endif

/* Nearly every program reads this file, so only one that asks gets what follows. */
#if defined _GNU_SOURCE || defined _DEFAULT_SOURCE || defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE
#include <bits/pthread_types.h>
#endif
#if defined _GNU_SOURCE || defined _DEFAULT_SOURCE || defined _BSD_SOURCE
struct timeval;
#include <endian.h>
#include <sys/select.h>
#endif
