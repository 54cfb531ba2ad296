/* Calls: deep recursion, a backtracking search, and a tree of closures run through function pointers. */
#include <stdio.h>

enum { QUEENS = 11, TREE_DEPTH = 10, EVALUATIONS = 12000 };

struct node {
    unsigned (*evaluate)(const struct node *, unsigned);
    const struct node *left, *right;
    unsigned constant;
};

static struct node nodes[2 << TREE_DEPTH];
static unsigned node_count;

static int takeuchi(int x, int y, int z)
{
    return y < x ? takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y)) : z;
}

static int is_safe(const int *columns, int row, int column)
{
    for (int earlier = 0; earlier < row; earlier++) {
        int apart = columns[earlier] - column;
        if (apart == 0 || apart == row - earlier || apart == earlier - row)
            return 0;
    }
    return 1;
}

static int place_queens(int *columns, int row)
{
    if (row == QUEENS)
        return 1;
    int solutions = 0;
    for (columns[row] = 0; columns[row] < QUEENS; columns[row]++)
        if (is_safe(columns, row, columns[row]))
            solutions += place_queens(columns, row + 1);
    return solutions;
}

static unsigned leaf(const struct node *node, unsigned x)
{
    return x ^ node->constant;
}

static unsigned sum(const struct node *node, unsigned x)
{
    return node->left->evaluate(node->left, x) + node->right->evaluate(node->right, x + 1);
}

static unsigned compose(const struct node *node, unsigned x)
{
    return node->left->evaluate(node->left, node->right->evaluate(node->right, x) * 3);
}

static const struct node *grow(int depth)
{
    struct node *node = &nodes[node_count++];
    node->constant = node_count * 2654435761u;
    node->evaluate = depth == 0 ? leaf : depth % 3 ? sum : compose;
    if (depth > 0) {
        node->left = grow(depth - 1);
        node->right = grow(depth - 1);
    }
    return node;
}

int main(int argc, char **argv)
{
    (void)argv;
    int columns[QUEENS];
    printf("takeuchi %d\n", takeuchi(30 + argc, 20, 10));
    printf("queens %d\n", place_queens(columns, 0));
    const struct node *root = grow(TREE_DEPTH);
    unsigned value = 1;
    for (int i = 0; i < EVALUATIONS; i++)
        value = root->evaluate(root, value + i);
    printf("closures %u\n", value);
    return 0;
}
