/* libSystem's signals. A handler gets Darwin's number and structures, and SIGBUS for a protected page. */
#include <pthread.h>
#include <sys/ucontext.h>

#include "translate.h"

#define UC_RESET_ALT_STACK 0x80000000

static struct sigaction actions[NSIG];

static int linux_signal(int number) {
    return TO_LINUX(signals, number, -1);
}

static sigset_t darwin_mask(unsigned long mask) {
    sigset_t set = 0;
    for (int number = 1; number < NSIG; number++)
        if (linux_signal(number) > 0 && (mask >> (linux_signal(number) - 1) & 1))
            sigaddset(&set, number);
    return set;
}

void translate_signal_info(siginfo_t *info, const void *theirs) {
    COPY_TO_DARWIN(siginfo, memset(info, 0, sizeof *info), theirs);
    info->si_signo = TO_DARWIN(signals, info->si_signo, 0);
    info->si_code = TO_DARWIN(signal_codes, info->si_code, info->si_code);
    if (info->si_signo == SIGCHLD && info->si_code != CLD_EXITED)
        info->si_status = TO_DARWIN(signals, info->si_status, 0);
    if (info->si_signo == SIGSEGV && info->si_code == SEGV_ACCERR)
        *info = (siginfo_t){.si_signo = SIGBUS, .si_addr = info->si_addr};
}

/* xnu says nothing of who sent one of these three signals: it describes each as a fault, from the registers of
   the thread's last exception. One from another process finds them as a harmless page fault has left them. */
static void describe_as_fault(siginfo_t *info, mcontext_t state, const struct interrupted *registers) {
    int number = info->si_signo, is_sent = info->si_code == SI_USER || info->si_code == SI_QUEUE;
    if (number != SIGILL && number != SIGBUS && number != SIGSEGV)
        return;
    int is_in_call = is_sent && info->si_pid == getpid();
    void *accessed = is_sent ? (void *)registers->memory : info->si_addr;
    void *address = number == SIGILL ? (void *)registers->pc : accessed;
#ifdef __aarch64__
    enum { UNDEFINED = 0, SYSTEM_CALL = 0x15, DATA_ABORT = 0x24, CLASS_SHIFT = 26 };
    unsigned class = is_in_call ? SYSTEM_CALL : number == SIGILL && !is_sent ? UNDEFINED : DATA_ABORT;
    state->__es.__esr = class << CLASS_SHIFT;
    int code = number == SIGILL ? ILL_ILLTRP : number == SIGBUS ? BUS_ADRALN : SEGV_ACCERR;
#else
    enum { UNDEFINED = 6, PAGE_FAULT = 14, SYSTEM_CALL = 0x85, INTERRUPT = 0xde };
    int exception = number == SIGILL ? UNDEFINED : PAGE_FAULT;
    state->__es.__trapno = is_in_call ? SYSTEM_CALL : is_sent ? INTERRUPT : exception;
    int code = number == SIGBUS ? BUS_ADRERR : is_sent ? 0 : number == SIGILL ? ILL_ILLOPC : SEGV_MAPERR;
#endif
    *info = (siginfo_t){.si_signo = number, .si_code = code, .si_addr = address};
}

static stack_t linux_signal_stack(void) {
    linux_buffer theirs;
    stack_t stack;
    LINUX(sigaltstack, NULL, theirs);
    COPY_TO_DARWIN(stack, &stack, theirs);
    stack.ss_flags = FLAGS_TO_DARWIN(stack_flags, stack.ss_flags);
    return stack;
}

/* Darwin marks a thread while it is on its signal stack, and only a return or a reset clears the mark. */
static void mark_signal_stack(unsigned long interrupted_sp) {
    stack_t stack = linux_signal_stack();
    if (host_thread()->is_on_signal_stack && interrupted_sp - (unsigned long)stack.ss_sp >= stack.ss_size)
        host_refuse("Darwin would not use the signal stack:",
                    "a handler was left without telling the kernel");
    host_thread()->is_on_signal_stack = (stack.ss_flags & SS_ONSTACK) != 0;
}

static void deliver(int their_number, void *their_info, void *their_context) {
    siginfo_t info;
    translate_signal_info(&info, their_info);
    struct sigaction action = actions[info.si_signo];
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        host_set_action(linux_signal(info.si_signo), SIG_DFL, 0, 0);
        raise(info.si_signo);
        return;
    }
    if (action.sa_flags & SA_RESETHAND)
        actions[info.si_signo].sa_handler = SIG_DFL;

    struct interrupted registers;
    host_read_context(their_context, &registers);
    ucontext_t context = {.uc_mcontext = &(__typeof__(*context.uc_mcontext)){0}};
#ifdef __aarch64__
    context.uc_mcontext->__ss.__pc = registers.pc;
    context.uc_mcontext->__ss.__sp = registers.sp;
    context.uc_mcontext->__ss.__fp = registers.fp;
#else
    context.uc_mcontext->__ss.__rip = registers.pc;
    context.uc_mcontext->__ss.__rsp = registers.sp;
    context.uc_mcontext->__ss.__rbp = registers.fp;
#endif
    describe_as_fault(&info, context.uc_mcontext, &registers);
    int was_marked = host_thread()->is_on_signal_stack, error = *linux_errno();
    if (action.sa_flags & SA_ONSTACK)
        mark_signal_stack(registers.sp);
    spoil_reserved_register();
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(info.si_signo, &info, &context);
    else
        action.sa_handler(info.si_signo);
    host_thread()->is_on_signal_stack = was_marked;
    *linux_errno() = error;
}

static int install(int number, const struct sigaction *action) {
    int is_function = action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
    int flags = FLAGS_TO_LINUX(action_flags, action->sa_flags | SA_SIGINFO);
    void *handler = is_function ? (void *)deliver : (void *)action->sa_handler;
    if (number == SIGBUS && is_function)
        host_set_action(linux_signal(SIGSEGV), handler, linux_mask(action->sa_mask), flags);
    return finish(host_set_action(linux_signal(number), handler, linux_mask(action->sa_mask), flags));
}

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (number <= 0 || number >= NSIG)
        return fail(EINVAL);
    struct sigaction earlier = actions[number];
    if (action) {
        actions[number] = *action;
        if (install(number, action) < 0) {
            actions[number] = earlier;
            return -1;
        }
    }
    if (old)
        *old = earlier;
    return 0;
}

int sigaltstack(const stack_t *stack, stack_t *old) {
    int is_marked = host_thread()->is_on_signal_stack;
    if (old) {
        *old = linux_signal_stack();
        old->ss_flags = (old->ss_flags & SS_DISABLE) | (is_marked ? SS_ONSTACK : 0);
    }
    if (!stack)
        return 0;
    if (is_marked || (stack->ss_size < MINSIGSTKSZ && !(stack->ss_flags & SS_DISABLE)))
        return fail(is_marked ? EPERM : ENOMEM);
    linux_buffer theirs;
    COPY_TO_LINUX(stack, theirs, (&(stack_t){stack->ss_sp, stack->ss_size,
                                             FLAGS_TO_LINUX(stack_flags, stack->ss_flags)}));
    return INT(sigaltstack, theirs, NULL);
}

int __sigreturn(void *context, unsigned style, uintptr_t token) {
    if (context || style != UC_RESET_ALT_STACK)
        host_refuse("the stand-in does not emulate", "__sigreturn");
    return host_thread()->is_on_signal_stack = 0;
}

int kill(pid_t process, int number) { return INT(kill, process, linux_signal(number)); }
int raise(int number) { return INT(raise, linux_signal(number)); }
int pthread_kill(pthread_t thread, int number) { return ERROR(pthread_kill, thread, linux_signal(number)); }
int pause(void) { return INT(pause); }
int sigsuspend(const sigset_t *mask) { return INT(sigsuspend, (linux_buffer){linux_mask(*mask)}); }

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    linux_buffer theirs = {set ? linux_mask(*set) : 0}, earlier = {0};
    int error = ERROR(pthread_sigmask, TO_LINUX(mask_changes, how, -1), set ? theirs : NULL, earlier);
    if (old)
        *old = darwin_mask(earlier[0]);
    return error;
}

int sigpending(sigset_t *set) {
    linux_buffer theirs = {0};
    int result = INT(sigpending, theirs);
    *set = darwin_mask(theirs[0]);
    return result;
}

int sigwait(const sigset_t *set, int *number) {
    int error = ERROR(sigwait, (linux_buffer){linux_mask(*set)}, number);
    *number = TO_DARWIN(signals, *number, 0);
    return error;
}
