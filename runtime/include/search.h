/* Hash tables, binary trees, linear search and queues. */
#pragma once
#include <bits/size.h>

typedef struct entry {
    char *key;
    void *data;
} ENTRY;
typedef enum { FIND, ENTER } ACTION;
typedef enum { preorder, postorder, endorder, leaf } VISIT;

int hcreate(size_t);
ENTRY *hsearch(ENTRY, ACTION);
void hdestroy(void);

void *tsearch(const void *, void **, int (*)(const void *, const void *));
void *tfind(const void *, void *const *, int (*)(const void *, const void *));
void *tdelete(const void *__restrict, void **__restrict, int (*)(const void *, const void *));
void twalk(const void *, void (*)(const void *, VISIT, int));

void *lsearch(const void *, void *, size_t *, size_t, int (*)(const void *, const void *));
void *lfind(const void *, const void *, size_t *, size_t, int (*)(const void *, const void *));

void insque(void *, void *);
void remque(void *);

#ifdef _GNU_SOURCE
struct hsearch_data {
    struct __hash_link **__buckets;
    unsigned __bucket_count, __entry_count;
};

struct qelem {
    struct qelem *q_forw, *q_back;
    char q_data[1];
};

int hcreate_r(size_t, struct hsearch_data *);
int hsearch_r(ENTRY, ACTION, ENTRY **, struct hsearch_data *);
void hdestroy_r(struct hsearch_data *);
void tdestroy(void *, void (*)(void *));
#endif
