#include <stdio.h>

#include "sum.h"

int twice(int n) { return 2 * n; }

int main(void) { printf("%d %.13s\n", sum(3), text); }
