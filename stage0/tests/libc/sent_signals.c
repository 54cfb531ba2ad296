/* A signal that is sent while a module runs is no trap, and gets the action that the program had chosen.
   The arguments are the signal, its action, and where it comes from. */
#include <assert.h>
#include <bootlift.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int number;
static const char *source;
static volatile sig_atomic_t handled;

static void count(int signal_number) {
    handled += signal_number == number;
}

/* The child waits for the pipe to close, since qemu dies of such a signal while it forks. */
static void send_from_child(void) {
    int ends[2];
    assert(pipe(ends) == 0);
    pid_t child = fork();
    close(ends[1]);
    if (child == 0)
        _exit(read(ends[0], &(char){0}, 1) || kill(getppid(), number));
    while (wait(NULL) < 0 && errno == EINTR)
        continue;
}

void bootlift_import_env__receive(void) {
    if (!strcmp(source, "child"))
        send_from_child();
    else if (!strcmp(source, "self"))
        raise(number);
    else
        *(volatile int *)8 = 0;
}

static enum bootlift_status call(const char *name) {
    return bootlift_call(bootlift_find(name, strlen(name)), NULL, NULL);
}

int main(int argc, char **argv) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    number = !strcmp(argv[1], "BUS") ? SIGBUS : !strcmp(argv[1], "ILL") ? SIGILL : SIGSEGV;
    signal(number, !strcmp(argv[2], "handle") ? count : !strcmp(argv[2], "ignore") ? SIG_IGN : SIG_DFL);
    source = argv[3];
    assert(bootlift_instantiate() == BOOTLIFT_OK && call("receive") == BOOTLIFT_OK);
    assert(call("load") == BOOTLIFT_TRAP_MEMORY_BOUNDS && call("unreachable") == BOOTLIFT_TRAP_UNREACHABLE);
    printf("handled %d\n", handled);
}
