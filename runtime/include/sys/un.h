/* The addresses of local sockets. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif
#include <bits/size.h>

typedef unsigned short sa_family_t;

struct sockaddr_un {
    sa_family_t sun_family;
    char sun_path[108];
} __attribute__((__may_alias__));

#define SUN_LEN(address) (sizeof(sa_family_t) + __builtin_strlen((address)->sun_path))
