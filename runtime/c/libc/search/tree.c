/* tsearch: an AVL tree, in which the heights of two siblings differ by at most one. A key stays in its
   node. */
#define _GNU_SOURCE
#include <search.h>
#include <stdlib.h>

typedef int comparison(const void *, const void *);

struct node {
    const void *key; /* callers read it through the node's address */
    void *children[2];
    int height;
};

static int height_of(const struct node *node) {
    return node ? node->height : 0;
}

static void measure(struct node *node) {
    int left = height_of(node->children[0]), right = height_of(node->children[1]);
    node->height = 1 + (left > right ? left : right);
}

/* Puts the child on one side in its parent's place. */
static void lift(void **link, int side) {
    struct node *parent = *link, *child = parent->children[side];
    parent->children[side] = child->children[!side];
    child->children[!side] = parent;
    measure(parent);
    measure(child);
    *link = child;
}

static void balance(void **link) {
    struct node *node = *link;
    int lean = height_of(node->children[1]) - height_of(node->children[0]), side = lean > 0;
    if (abs(lean) < 2) {
        measure(node);
        return;
    }
    const struct node *child = node->children[side];
    if (height_of(child->children[!side]) > height_of(child->children[side]))
        lift(&node->children[side], !side);
    lift(link, side);
}

void *tfind(const void *key, void *const *root, comparison *compare) {
    struct node *node = root ? *root : NULL;
    for (int order; node && (order = compare(key, node->key)) != 0;)
        node = node->children[order > 0];
    return node;
}

void *tsearch(const void *key, void **link, comparison *compare) {
    if (!link)
        return NULL;
    struct node *node = *link;
    if (!node) {
        if ((node = malloc(sizeof *node)))
            *node = (struct node){key, .height = 1};
        return *link = node;
    }
    int order = compare(key, node->key);
    if (order == 0)
        return node;
    void *found = tsearch(key, &node->children[order > 0], compare);
    balance(link);
    return found;
}

static struct node *take_first(void **link) {
    struct node *node = *link;
    if (!node->children[0]) {
        *link = node->children[1];
        return node;
    }
    struct node *first = take_first(&node->children[0]);
    balance(link);
    return first;
}

static void *delete(const void *key, void **link, comparison *compare, void *parent) {
    struct node *node = *link;
    if (!node)
        return NULL;
    int order = compare(key, node->key);
    if (order != 0) {
        parent = delete(key, &node->children[order > 0], compare, node);
    } else if (node->children[1]) {
        struct node *successor = *link = take_first(&node->children[1]);
        successor->children[0] = node->children[0];
        successor->children[1] = node->children[1];
    } else {
        *link = node->children[0];
    }
    if (order == 0)
        free(node);
    if (*link)
        balance(link);
    return parent;
}

/* The root has no parent to return, and any address but null will do. */
void *tdelete(const void *key, void **root, comparison *compare) {
    return root ? delete(key, root, compare, root) : NULL;
}

static void walk(const struct node *node, void (*visit)(const void *, VISIT, int), int depth) {
    if (node && node->height == 1) {
        visit(node, leaf, depth);
    } else if (node) {
        visit(node, preorder, depth);
        walk(node->children[0], visit, depth + 1);
        visit(node, postorder, depth);
        walk(node->children[1], visit, depth + 1);
        visit(node, endorder, depth);
    }
}

void twalk(const void *root, void (*visit)(const void *, VISIT, int)) {
    walk(root, visit, 0);
}

void tdestroy(void *root, void (*free_key)(void *)) {
    struct node *node = root;
    if (!node)
        return;
    tdestroy(node->children[0], free_key);
    tdestroy(node->children[1], free_key);
    if (free_key)
        free_key((void *)node->key);
    free(node);
}
