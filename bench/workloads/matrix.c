/* Vectors: a product of float matrices, in tiles of four rows by eight columns. Every sum is exact. */
#include <stdio.h>

enum { SIZE = 192, LANES = 4, ROWS = 4, ROUNDS = 600 };

typedef float floats __attribute__((vector_size(16)));

static float left[SIZE][SIZE];
static floats right[SIZE][SIZE / LANES], product[SIZE][SIZE / LANES];

static void multiply_tile(int top, int column)
{
    floats sums[ROWS][2] = {0};
    for (int inner = 0; inner < SIZE; inner++) {
        for (int row = 0; row < ROWS; row++) {
            sums[row][0] += left[top + row][inner] * right[inner][column];
            sums[row][1] += left[top + row][inner] * right[inner][column + 1];
        }
    }
    for (int row = 0; row < ROWS; row++) {
        product[top + row][column] = sums[row][0];
        product[top + row][column + 1] = sums[row][1];
    }
}

static unsigned digest_product(unsigned digest)
{
    for (int row = 0; row < SIZE; row++)
        digest = digest * 31 + (unsigned)(int)product[row][row / LANES][row % LANES];
    return digest;
}

int main(void)
{
    unsigned digest = 0;
    for (int row = 0; row < SIZE; row++) {
        for (int column = 0; column < SIZE; column++) {
            left[row][column] = (float)((row * 7 + column * 3) % 17 - 8);
            right[row][column / LANES][column % LANES] = (float)((row * 5 + column * 11) % 13 - 6);
        }
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (int top = 0; top < SIZE; top += ROWS)
            for (int column = 0; column < SIZE / LANES; column += 2)
                multiply_tile(top, column);
        digest = digest_product(digest);
        left[round % SIZE][digest % SIZE] = (float)(digest % 9);
    }
    printf("matrix %08x\n", digest);
}
