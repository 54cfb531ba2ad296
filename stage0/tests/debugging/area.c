#include "shapes.h"

static int calls = 100;

int area(const struct shape *shape) {
    int result = shape->size.width * shape->size.height;
    calls++;
    return result;
}
