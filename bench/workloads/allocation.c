/* Allocation: short-lived trees, blocks of mixed sizes freed in random order, and growing strings. */
#include "../programs/common.h"

enum { TREES = 60, TREE_DEPTH = 15, BLOCKS = 8192, REPLACEMENTS = 3000000, STRINGS = 2000, APPENDS = 500 };

struct tree {
    struct tree *left, *right;
};

static struct tree *grow(int depth)
{
    struct tree *tree = xmalloc(sizeof *tree);
    tree->left = depth ? grow(depth - 1) : NULL;
    tree->right = depth ? grow(depth - 1) : NULL;
    return tree;
}

static uint32_t fell(struct tree *tree)
{
    uint32_t count = 1 + (tree->left ? fell(tree->left) + fell(tree->right) : 0);
    free(tree);
    return count;
}

static uint32_t churn(void)
{
    static unsigned char *blocks[BLOCKS];
    uint32_t hash = HASH_INIT;
    for (int i = 0; i < REPLACEMENTS; i++) {
        unsigned char **block = &blocks[rng_next() % BLOCKS];
        if (*block)
            hash = hash_bytes(hash, *block, 1);
        free(*block);
        uint32_t largest = 16u << rng_next() % 8;
        *block = xmalloc(1 + rng_next() % largest);
        **block = (unsigned char)i;
    }
    return hash;
}

static uint32_t append(void)
{
    static char *strings[STRINGS];
    uint32_t hash = HASH_INIT;
    for (size_t length = 0; length < 8 * APPENDS; length += 8)
        for (int i = 0; i < STRINGS; i++) {
            strings[i] = realloc(strings[i], length + 8);
            CHECK(strings[i] != NULL);
            memset(strings[i] + length, 'a' + (int)(rng_next() % 26), 8);
        }
    for (int i = 0; i < STRINGS; i++)
        hash = hash_bytes(hash, strings[i], 8 * APPENDS);
    return hash;
}

int main(void)
{
    uint32_t nodes = 0;
    for (int i = 0; i < TREES; i++)
        nodes += fell(grow(TREE_DEPTH));
    printf("nodes %u\n", (unsigned)nodes);
    printf("churn %08x\n", (unsigned)churn());
    printf("strings %08x\n", (unsigned)append());
    return 0;
}
