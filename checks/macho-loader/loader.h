/* Between loader.c and linux.c. */
#pragma once
#include <stddef.h>

/* What each thread's thread-locals start as. */
extern const char *thread_template;
extern size_t thread_template_size;

/* Gives the calling thread its thread-locals. */
void make_thread_locals(void);

/* From a descriptor to the calling thread's variable, by the convention of macOS. */
void find_thread_local(void);
