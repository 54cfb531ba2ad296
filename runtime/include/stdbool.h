/* The boolean type (C17 7.18). In C23 these names are keywords. */
#pragma once

#if __STDC_VERSION__ < 202311L
#define bool _Bool
#define true 1
#define false 0
#endif
#define __bool_true_false_are_defined 1
