/* Memory with the alignment of a vector. */
#pragma once

#if __STDC_HOSTED__
#include <stdlib.h>

int posix_memalign(void **, size_t, size_t);

static __inline__ __attribute__((__unused__)) void *_mm_malloc(size_t __size, size_t __alignment) {
    void *__block;
    return posix_memalign(&__block, __alignment < sizeof __block ? sizeof __block : __alignment, __size) ? NULL : __block;
}

static __inline__ __attribute__((__unused__)) void _mm_free(void *__block) { free(__block); }
#endif
