/* Ways of using large blocks that would each take more mappings than Linux allows, if every block had one. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCKS = 20000, MOST_MAPPINGS = 9000, LARGE = 300000, HUGE = 40 << 20 };

static char *blocks[BLOCKS];

static int count_mappings(void) {
    FILE *list = fopen("/proc/self/maps", "r");
    int count = 0;
    for (int c; (c = getc(list)) != EOF;)
        count += c == '\n';
    return count;
}

int main(int argc, char **argv) {
    size_t first_size = strstr(argv[1], "huge") ? HUGE : LARGE;
    size_t size = strstr(argv[1], "to small") ? 20 : strstr(argv[1], "to large") ? LARGE - 30000 : first_size;
    for (int i = 0; i < BLOCKS; i++) {
        assert((blocks[i] = malloc(first_size)));
        sprintf(blocks[i], "%d", i);
        assert((blocks[i] = realloc(blocks[i], size)));
    }
    for (int i = 0; i < BLOCKS; i++) {
        assert(atoi(blocks[i]) == i);
        if (i % 2 && size == first_size)
            free(blocks[i]);
    }
    assert(count_mappings() < MOST_MAPPINGS);
}
