/* Alignment (C17 7.15). In C23 these names are keywords. */
#pragma once

#if __STDC_VERSION__ < 202311L
#define alignas _Alignas
#define alignof _Alignof
#endif
#define __alignas_is_defined 1
#define __alignof_is_defined 1
