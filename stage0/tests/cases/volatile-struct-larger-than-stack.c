/* Checks that a volatile struct is copied without a temporary as large as itself, and is read anew each time. */
#include <stdio.h>

struct large { char bytes[20 << 20]; };
static volatile struct large source, twin;
static struct large plain;

int main(void) {
  source.bytes[5] = 3;
  twin = source;
  plain = source;
  printf("%d %d\n", twin.bytes[5], plain.bytes[5]);
  source.bytes[5] = 4;
  plain = source;
  printf("%d %d\n", twin.bytes[5], plain.bytes[5]);
  return 0;
}
