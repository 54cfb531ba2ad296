/* Common definitions (C17 7.19). */
#pragma once
#include <bits/size.h>

typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef __WCHAR_TYPE__ wchar_t;
typedef struct {
    long long __integer;
    long double __floating;
} max_align_t;

#define offsetof(type, member) __builtin_offsetof(type, member)

#if __STDC_VERSION__ > 201710L
typedef __typeof__(nullptr) nullptr_t;
#define unreachable() __builtin_unreachable()
#endif
