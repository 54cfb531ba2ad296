/* locale_t, which every header with an _l function defines. */
#pragma once

typedef struct __locale *locale_t;
