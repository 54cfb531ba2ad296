/* The questions that sysconf and pathconf answer on macOS. Part of <unistd.h>. */
#pragma once

#define _SC_ARG_MAX 1
#define _SC_CLK_TCK 3
#define _SC_NGROUPS_MAX 4
#define _SC_OPEN_MAX 5
#define _SC_VERSION 8
#define _SC_LINE_MAX 15
#define _SC_PAGESIZE 29
#define _SC_PAGE_SIZE _SC_PAGESIZE
#define _SC_IOV_MAX 56
#define _SC_NPROCESSORS_CONF 57
#define _SC_NPROCESSORS_ONLN 58
#define _SC_GETPW_R_SIZE_MAX 71
#define _SC_HOST_NAME_MAX 72
#define _SC_THREAD_STACK_MIN 93
#define _SC_PHYS_PAGES 200

#define _PC_NAME_MAX 4
#define _PC_PATH_MAX 5
#define _PC_PIPE_BUF 6

#define _CS_PATH 1
