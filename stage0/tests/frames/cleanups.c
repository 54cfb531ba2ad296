/* With -fexceptions, a forced unwind through `apply` and a signal's frame runs every cleanup. gcc compiles this. */
#include <stdint.h>
#include <unwind.h>

int printf(const char *, ...);
void exit(int), (*signal(int, void (*)(int)))(int);
int raise(int);
void apply(void (*)(void));

static void report(int *depth) { printf("left %d\n", *depth); }
static void finish(int *unused) { exit(0); }

static _Unwind_Reason_Code go_on(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                 struct _Unwind_Exception *exception, struct _Unwind_Context *context, void *unused) {
    if (actions & _UA_END_OF_STACK)
        exit(1);
    return _URC_NO_REASON;
}

static void descend(void);
static void handle(int number) { descend(); }

static void descend(void) {
    static struct _Unwind_Exception exception;
    static int depth;
    __attribute__((cleanup(report))) int mine = ++depth;
    if (mine == 3)
        _Unwind_ForcedUnwind(&exception, go_on, 0);
    if (mine == 2)
        signal(10, handle), raise(10);
    apply(descend);
}

int main(void) {
    __attribute__((cleanup(finish))) int unused = 0;
    apply(descend);
    return 2;
}
