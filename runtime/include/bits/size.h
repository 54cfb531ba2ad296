/* size_t and NULL, which many headers define without the rest of <stddef.h>. */
#pragma once

typedef __SIZE_TYPE__ size_t;
#undef NULL
#define NULL ((void *)0)
