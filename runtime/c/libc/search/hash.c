/* hsearch: a chained hash table. It grows beyond the size it was made for, and its entries never move. */
#define _GNU_SOURCE
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BUCKETS = 1 << 30 };

struct __hash_link {
    struct __hash_link *next;
    ENTRY entry;
};

static struct hsearch_data shared_table;

static struct __hash_link **bucket_of(const struct hsearch_data *table, const char *key) {
    unsigned hash = 0x811c9dc5; /* Fowler, Noll and Vo's */
    for (; *key; key++)
        hash = (hash ^ (unsigned char)*key) * 0x01000193;
    return &table->__buckets[hash % table->__bucket_count];
}

static void attach(struct hsearch_data *table, struct __hash_link *link) {
    struct __hash_link **bucket = bucket_of(table, link->entry.key);
    link->next = *bucket;
    *bucket = link;
    table->__entry_count++;
}

/* Moves the entries to another table, or frees them if that is null. */
static void dissolve(struct hsearch_data *table, struct hsearch_data *heir) {
    for (unsigned i = 0; i < table->__bucket_count; i++) {
        for (struct __hash_link *link = table->__buckets[i], *next; link; link = next) {
            next = link->next;
            heir ? attach(heir, link) : free(link);
        }
    }
    free(table->__buckets);
    *table = heir ? *heir : (struct hsearch_data){0};
}

int hcreate_r(size_t expected, struct hsearch_data *table) {
    if (expected > MOST_BUCKETS) {
        errno = ENOMEM;
        return 0;
    }
    struct __hash_link **buckets = calloc(expected | 1, sizeof *buckets);
    if (buckets)
        *table = (struct hsearch_data){buckets, expected | 1};
    return buckets != NULL;
}

void hdestroy_r(struct hsearch_data *table) {
    dissolve(table, NULL);
}

static ENTRY *enter(struct hsearch_data *table, ENTRY entry) {
    struct hsearch_data larger;
    if (table->__entry_count == table->__bucket_count && hcreate_r(2 * table->__bucket_count, &larger))
        dissolve(table, &larger);
    struct __hash_link *link = table->__buckets ? malloc(sizeof *link) : NULL;
    if (!link)
        return NULL;
    link->entry = entry;
    attach(table, link);
    return &link->entry;
}

int hsearch_r(ENTRY wanted, ACTION action, ENTRY **found, struct hsearch_data *table) {
    struct __hash_link *link = table->__buckets ? *bucket_of(table, wanted.key) : NULL;
    while (link && strcmp(link->entry.key, wanted.key) != 0)
        link = link->next;
    *found = link ? &link->entry : action == ENTER ? enter(table, wanted) : NULL;
    if (!*found && action == FIND)
        errno = ESRCH;
    return *found != NULL;
}

int hcreate(size_t expected) {
    return !shared_table.__buckets && hcreate_r(expected, &shared_table);
}

void hdestroy(void) {
    hdestroy_r(&shared_table);
}

ENTRY *hsearch(ENTRY wanted, ACTION action) {
    ENTRY *found;
    hsearch_r(wanted, action, &found, &shared_table);
    return found;
}
