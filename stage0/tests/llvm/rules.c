#include <bootlift.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct bootlift_export *find(const char *name) {
    return bootlift_find(name, strlen(name));
}

static void call(const char *name, int first, int second) {
    union bootlift_value arguments[] = {{.i32 = first}, {.i32 = second}}, result = {.i32 = 0};
    enum bootlift_status status = bootlift_call(find(name), arguments, &result);
    printf("%s: %s, %#x; memory %d %d, progress %d\n", name, bootlift_message(status), (unsigned)result.i32,
           bootlift_memory[0], bootlift_memory[65535], *(int *)find("progress")->address);
    fflush(stdout);
}

static void stop(int signal_number) {
    _exit(signal_number != SIGALRM);
}

int main(void) {
    if (bootlift_instantiate() != BOOTLIFT_OK)
        return 1;
    call("unused_load", 0, 0);
    call("overwritten_stores", -1, 0);
    call("fill_until_trap", 65000, 0);
    call("overwritten_fill", -1, 100);
    call("overwritten_elements", -1, 0);
    call("is_null", 0, 0);
    call("overwritten_address", 128, 128);
    call("forever", 0, 0);
    call("count", 0, 0);
    call("wraps", 0x7fffffff, 0);
    call("times_one", 0x7fa00000, 0);
    call("lanes_times_one", 0x7fa00000, 0);
    call("there_and_back", 0x7fa00000, 0);
    call("lesser", 0x7fa00000, 0);
    call("lesser_lanes", 0x7fa00000, 0);
    call("masked_lanes", 0x7fa00000, 0);
    call("masked_sign", 0, 0);
    call("absolute", 0, 0);
    call("absolute_lanes", 0, 0);
    call("copied_sign", 0, 0);
    call("sign_as_index", 0, 0);
    signal(SIGALRM, stop);
    alarm(1);
    call("endless", 0, 0);
    return 1;
}
