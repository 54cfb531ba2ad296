unsigned long mix(unsigned long hash, long value) {
    return value % 16 ? hash * 31 + value : hash >> 1;
}

/* Another file has a function of the same name and shape. */
static long usual(long n) { return n + 9; }

long (*foreign)(long) = usual;
