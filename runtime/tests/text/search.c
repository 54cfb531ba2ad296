/* The trees, tables and queues of <search.h>. */
#define _GNU_SOURCE
#include <search.h>
#include <stdlib.h>

#include "../libc/seeded.h"

enum { KEYS = 1000 };

static int keys[KEYS], deepest, freed;

static int compare(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

static void visit(const void *node, VISIT order, int depth) {
    char line[20];
    sprintf(line, "%d", **(int *const *)node);
    if (order == postorder || order == leaf)
        note(line);
    deepest = depth > deepest ? depth : deepest;
}

static void count_freed(void *key) {
    freed++;
}

static void trees(void) {
    void *root = NULL;
    for (int i = 0; i < KEYS; i++)
        keys[i] = i, tsearch(&keys[i], &root, compare);
    for (int i = 0; i < 20 * KEYS; i++) {
        int *key = &keys[below(KEYS)], action = below(3);
        void *node = action == 0 ? tsearch(key, &root, compare)
                     : action == 1 ? tfind(key, &root, compare) : tdelete(key, &root, compare);
        note(!node ? "absent" : action == 2 || *(int **)node == key ? "present" : "wrong");
    }
    twalk(root, visit);
    report("tree");
    tdestroy(root, count_freed);
    printf("balanced %d, freed %d\n", deepest < 20, freed);
}

static void tables(void) {
    static char names[KEYS][8];
    struct hsearch_data table = {0};
    ENTRY *found;
    printf("%d %d\n", hcreate(KEYS), hcreate_r(3, &table));
    for (int i = 0; i < KEYS; i++) {
        sprintf(names[i], "%u", below(KEYS));
        found = hsearch((ENTRY){names[i], &keys[i]}, i % 2 ? ENTER : FIND);
        note(found ? names[*(int *)found->data] : "absent");
    }
    report("table");
    hsearch_r((ENTRY){"key", "value"}, ENTER, &found, &table);
    printf("%d ", hsearch_r((ENTRY){"key", "other"}, ENTER, &found, &table));
    puts(found->data);
    printf("%d\n", hsearch_r((ENTRY){names[1]}, FIND, &found, &table));
    hdestroy_r(&table);
    hdestroy();
}

static void lists(void) {
    int array[8];
    size_t count = 0;
    for (int i = 0; i < 20; i++)
        printf("%d", (int)((int *)lsearch(&keys[below(8)], array, &count, sizeof *array, compare) - array));
    printf(" %zu %d\n", count, !lfind(&keys[9], array, &count, sizeof *array, compare));
    struct item {
        struct item *next, *previous;
    } items[4];
    insque(&items[0], NULL);
    for (int i = 1; i < 4; i++)
        insque(&items[i], &items[0]);
    remque(&items[2]);
    for (struct item *item = items; item; item = item->next)
        printf("%d after %d\n", (int)(item - items), item->previous ? (int)(item->previous - items) : -1);
}

int main(void) {
    trees();
    tables();
    lists();
}
