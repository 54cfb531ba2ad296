/* Checks what a declaration needs after its own tree is gone: bodies that are lowered twice, lengths in prototypes,
 * initial values, and facts that come after a function's end. */
#include <stdio.h>

inline int doubled(int x) { return x + x; }
static int late(int x);
static int tentative;
static int unused(void) { extern int nowhere(void); return nowhere(); }

int total(int n, int m, int rows[n][m + 1]);
typedef int Reader(int n, int (*row)[n * 2]);
static const int limit = 3 + 4;
static int *const literal = (int[]){10, 20, 30};

static int early(int x) { return doubled(x) + late(x) + tentative + limit; }
void between(int a, int b, int c[a + b]), also(long d, char e[static d]);
Reader width;
static int (*chosen(int n, int row[n]))(int m) { return row[n - 1] ? late : early; }

int total(int n, int m, int rows[n][m + 1]) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += rows[i][m] + (int)sizeof *rows;
    return sum;
}

int width(int n, int (*row)[n * 2]) { return sizeof *row; }
int old(n, row) int n; int (*row)[n]; { return sizeof *row; }

static int late(int x) { return doubled(x) * literal[1]; }
extern int doubled(int x);
static int tentative = 5;

int main(void) {
    int (*volatile call)(int) = doubled;
    int rows[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    printf("%d %d %d\n", early(2), call(21), chosen(4, rows[0])(1));
    printf("%d %d %d\n", total(2, 3, rows), width(2, rows), old(4, rows));
}
