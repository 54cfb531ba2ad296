/* Floating point: an n-body simulation, a matrix product and a Mandelbrot set. Only the operations that
   IEEE 754 rounds exactly are used, so every compiler prints the same digits. */
#include <math.h>
#include <stdio.h>

enum { BODIES = 24, STEPS = 30000, ORDER = 200, PRODUCTS = 8, PIXELS = 500, MAX_ITERATIONS = 200 };

struct body {
    double position[3], velocity[3], mass;
};

static struct body bodies[BODIES];
static double left[ORDER][ORDER], right[ORDER][ORDER], product[ORDER][ORDER];

static void attract(struct body *a, struct body *b, double dt)
{
    double apart[3], squared = 0.01;
    for (int axis = 0; axis < 3; axis++) {
        apart[axis] = a->position[axis] - b->position[axis];
        squared += apart[axis] * apart[axis];
    }
    double pull = dt / (squared * sqrt(squared));
    for (int axis = 0; axis < 3; axis++) {
        a->velocity[axis] -= apart[axis] * b->mass * pull;
        b->velocity[axis] += apart[axis] * a->mass * pull;
    }
}

static double simulate(void)
{
    for (int i = 0; i < BODIES; i++)
        bodies[i] = (struct body){{i % 5, i % 7, i % 3}, {0, 0, 0}, 1 + i % 4};
    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < BODIES; i++)
            for (int j = i + 1; j < BODIES; j++)
                attract(&bodies[i], &bodies[j], 1e-4);
        for (int i = 0; i < BODIES; i++)
            for (int axis = 0; axis < 3; axis++)
                bodies[i].position[axis] += 1e-4 * bodies[i].velocity[axis];
    }
    return bodies[0].position[0];
}

static double multiply(void)
{
    double trace = 0;
    for (int round = 0; round < PRODUCTS; round++) {
        for (int i = 0; i < ORDER; i++)
            for (int j = 0; j < ORDER; j++) {
                left[i][j] = (i + round) / (j + 1.0);
                right[i][j] = (j - i) * 0.25;
            }
        for (int i = 0; i < ORDER; i++)
            for (int j = 0; j < ORDER; j++) {
                double sum = 0;
                for (int k = 0; k < ORDER; k++)
                    sum += left[i][k] * right[k][j];
                product[i][j] = sum;
            }
        for (int i = 0; i < ORDER; i++)
            trace += product[i][(i + round) % ORDER];
    }
    return trace;
}

static long mandelbrot(void)
{
    long iterations = 0;
    for (int row = 0; row < PIXELS; row++)
        for (int column = 0; column < PIXELS; column++) {
            float x = 2.5f * column / PIXELS - 2, y = 2.5f * row / PIXELS - 1.25f, re = 0, im = 0;
            for (int n = 0; n < MAX_ITERATIONS && re * re + im * im < 4; n++, iterations++) {
                float next = re * re - im * im + x;
                im = 2 * re * im + y;
                re = next;
            }
        }
    return iterations;
}

int main(void)
{
    printf("position %.9f\n", simulate());
    printf("trace %.3f\n", multiply());
    printf("iterations %ld\n", mandelbrot());
    return 0;
}
