/* The types that <wchar.h>, <wctype.h> and <uchar.h> share. */
#pragma once
#include <stddef.h>

typedef unsigned int wint_t;
#define WEOF 0xffffffffu

typedef struct {
    unsigned __value;        /* the bits of an unfinished character, or a pending surrogate */
    unsigned char __missing; /* how many bytes the character still lacks */
    unsigned char __length;  /* how many it has in all */
} mbstate_t;
