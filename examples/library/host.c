/* Uses calc.wat as a library:
 *
 *     bootlift calc.wat -o calc.h
 *     bootlift calc.wat -o calc.o
 *     cc host.c calc.o -o host
 */
#include <stdio.h>
#include <string.h>

#include "calc.h"

static void log_text(uint32_t address, uint32_t length) {
    const char *text = calc_memory_range(address, length);
    if (text)
        printf("the module says: %.*s\n", (int)length, text);
    else
        calc_trap();
}

int main(void) {
    enum calc_status status = calc_instantiate(&(struct calc_imports){.host__log = log_text});
    if (status != CALC_OK) {
        calc_report(status, 2);
        return 1;
    }

    for (uint32_t divisor = 0; divisor <= 2; divisor += 2) {
        uint32_t quotient;
        status = calc_call_divide(84, divisor, &quotient);
        if (status == CALC_OK)
            printf("84 / %u = %u\n", divisor, quotient);
        else
            printf("84 / %u traps: %s\n", divisor, calc_message(status));
    }

    uint64_t total;
    memcpy(calc_memory() + 100, "\1\2\3", 3);
    if (calc_call_sum(100, 103, &total) == CALC_OK)
        printf("the sum is %llu\n", (unsigned long long)total);
    return 0;
}
