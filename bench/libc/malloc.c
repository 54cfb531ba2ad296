/* malloc, realloc and free, in the patterns that programs have. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "measure.h"

enum { SLOTS = 4096, TREE_DEPTH = 16, THREADS = 2 };

static void *volatile sink;

static void allocate_and_free(long steps) {
    for (long i = 0; i < steps; i++)
        free(sink = malloc(16 + i % 8 * 24));
}

/* Replaces blocks at random, so that lifetimes and sizes mix. */
static void churn(long steps, size_t largest) {
    char *slots[SLOTS] = {0};
    uint64_t seed = 1;
    for (long i = 0; i < steps; i++) {
        char **slot = &slots[below(&seed, SLOTS)];
        free(*slot);
        *slot = malloc(1 + below(&seed, largest));
        **slot = 1;
    }
    for (int i = 0; i < SLOTS; i++)
        free(slots[i]);
}

static void churn_small(long steps) {
    churn(steps, 256);
}

static void churn_medium(long steps) {
    churn(steps, 8192);
}

struct node {
    struct node *left, *right;
};

static struct node *build_tree(int depth) {
    struct node *node = malloc(sizeof *node);
    node->left = depth > 1 ? build_tree(depth - 1) : NULL;
    node->right = depth > 1 ? build_tree(depth - 1) : NULL;
    return node;
}

static void free_tree(struct node *node) {
    if (node->left) {
        free_tree(node->left);
        free_tree(node->right);
    }
    free(node);
}

static void trees(long steps) {
    for (long i = 0; i < steps >> TREE_DEPTH; i++)
        free_tree(sink = build_tree(TREE_DEPTH));
}

/* Several buffers grow in turn, so that they get in each other's way. */
static void grow_in_steps(long steps) {
    enum { BUFFERS = 8, GROWTHS = 512, STEP = 40 };
    for (long round = 0; round < steps / (BUFFERS * GROWTHS); round++) {
        char *buffers[BUFFERS] = {0};
        for (size_t size = STEP; size <= GROWTHS * STEP; size += STEP)
            for (int i = 0; i < BUFFERS; i++)
                (buffers[i] = realloc(buffers[i], size))[size - 1] = 1;
        for (int i = 0; i < BUFFERS; i++)
            free(sink = buffers[i]);
    }
}

static void grow_by_doubling(long steps) {
    for (long i = 0; i < steps; i++) {
        char *buffer = NULL;
        for (size_t size = 16; size <= 4 << 20; size *= 2)
            memset((buffer = realloc(buffer, size)) + size / 2, 1, size / 2);
        free(sink = buffer);
    }
}

static void allocate_zeroed(long steps) {
    for (long i = 0; i < steps; i++)
        free(sink = calloc(1, 32 << i % 8));
}

static void *churn_in_thread(void *steps) {
    churn_small((long)steps);
    return NULL;
}

static void churn_in_threads(long steps) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, churn_in_thread, (void *)(steps / THREADS));
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(void) {
    measure("malloc and free at once", allocate_and_free, 500000);
    measure("malloc at random 1-256", churn_small, 300000);
    measure("malloc at random 1-8192", churn_medium, 100000);
    measure("malloc and free a tree", trees, 4 << TREE_DEPTH);
    measure("realloc in small steps", grow_in_steps, 1 << 17);
    measure("realloc by doubling", grow_by_doubling, 8);
    measure("calloc 32-4096", allocate_zeroed, 100000);
    measure("malloc in two threads", churn_in_threads, 300000);
}
