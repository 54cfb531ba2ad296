/* Stands in for the header that cmark's CMake writes. */
#define CMARK_GFM_EXPORT
