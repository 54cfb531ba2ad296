/* Stands in for the header that cmark's CMake writes. */
#define CMARK_GFM_VERSION 0
#define CMARK_GFM_VERSION_STRING "0"
