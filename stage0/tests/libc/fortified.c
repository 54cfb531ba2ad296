/* Makes each call that _FORTIFY_SOURCE checks in a child, first within its bounds and then just beyond them.
   It prints each result, or that the call was stopped. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

/* Slack follows each buffer, so that an overflow that a level does not see does no harm. */
static struct {
    char bytes[8], slack[16];
    wchar_t wide[8], wide_slack[8];
    gid_t groups[2], group_slack[2];
    struct pollfd fds[2], fd_slack[2];
    char last[8];
} members;
static char whole[8], path[PATH_MAX];
static wchar_t whole_wide[8];

static volatile int extra;
static jmp_buf jump;
static int (*volatile indirect_sprintf)(char *, const char *, ...) = sprintf;

static void leave(int number) {
    write(STDOUT_FILENO, " stopped", 8);
    _exit(0);
}

static void run(const char *name, long (*call)(void)) {
    printf("%s:", name);
    for (extra = 0; extra < 2; extra++) {
        fflush(stdout);
        if (fork() == 0) {
            signal(SIGABRT, leave);
            long result = call();
            dprintf(STDOUT_FILENO, " %ld %.8s %.8s", result, members.bytes, whole);
            _exit(0);
        }
        wait(NULL);
    }
    putchar('\n');
}

/* With their terminators these fill a buffer, and have `extra` more. */
#define SIZE (8 + extra)
#define TEXT ("123456789" + 2 - extra)
#define WIDE_TEXT (L"123456789" + 2 - extra)

static FILE *input(void) {
    FILE *file = tmpfile();
    write(fileno(file), TEXT, SIZE - 1);
    lseek(fileno(file), 0, SEEK_SET);
    return file;
}

static const char *counting_format(void) {
    static char changeable[] = "%5%%hhn";
    return extra ? changeable : "%5%%hhn";
}

static const wchar_t *counting_wide_format(void) {
    static wchar_t changeable[] = L"%hhn";
    return extra ? changeable : L"%hhn";
}

static long with_list(int which, ...) {
    va_list list;
    va_start(list, which);
    switch (which) {
    case 0: return vsprintf(members.bytes, "%s", list);
    case 1: return vsnprintf(members.bytes, SIZE, "%s", list);
    case 2: return vswprintf(members.wide, SIZE, L"%s", list);
    case 3: return vprintf(counting_format(), list);
    case 4: return vfprintf(stderr, counting_format(), list);
    case 5: return vdprintf(STDERR_FILENO, counting_format(), list);
    case 6: return vasprintf(&(char *){0}, counting_format(), list);
    default: return vfwprintf(tmpfile(), counting_wide_format(), list);
    }
}

static __attribute__((noinline)) int set_jump(int depth) {
    volatile char frame[1000];
    frame[0] = 0;
    if (depth > 0)
        return set_jump(depth - 1) + frame[0];
    if (setjmp(jump))
        _exit(0);
    return 0;
}

static long jump_back(void) {
    if (setjmp(jump))
        return 1;
    if (extra)
        set_jump(3);
    longjmp(jump, 1);
}

static long mark_descriptor(void) {
    struct { fd_set set, slack; } sets = {0};
    int fd = FD_SETSIZE - 1 + extra;
    FD_SET(fd, &sets.set);
    return FD_ISSET(fd, &sets.set) != 0;
}

static long fill_allocated(void) {
    char *bytes = malloc(20 + members.last[0]);
    return *(char *)memset(bytes, 1, 20 + extra);
}

#define CALLS(X) \
    X(memcpy(whole, TEXT, SIZE) == whole) \
    X(memcpy(members.bytes, TEXT, SIZE) == members.bytes) \
    X(memmove(whole, TEXT, SIZE) == whole) \
    X((char *)mempcpy(whole, TEXT, SIZE) - whole) \
    X(memset(whole, 'x', SIZE) == whole) \
    X(bcopy(TEXT, whole, SIZE), 0) \
    X(bzero(whole, SIZE), 0) \
    X(explicit_bzero(whole, SIZE), 0) \
    X(strcpy(whole, TEXT) == whole) \
    X(strcpy(members.bytes, TEXT) == members.bytes) \
    X(stpcpy(members.bytes, TEXT) - members.bytes) \
    X(strncpy(members.bytes, "a", SIZE) == members.bytes) \
    X(stpncpy(members.bytes, "a", SIZE) - members.bytes) \
    X(members.bytes[0] = 'a', strcat(members.bytes, TEXT + 1) == members.bytes) \
    X(members.bytes[0] = 'a', strncat(members.bytes, "bcdefghij", SIZE - 2) == members.bytes) \
    X(wmemcpy(whole_wide, WIDE_TEXT, SIZE)[1]) \
    X(wmemmove(whole_wide, WIDE_TEXT, SIZE)[1]) \
    X(wmemset(whole_wide, 'x', SIZE)[1]) \
    X(wmempcpy(whole_wide, WIDE_TEXT, SIZE) - whole_wide) \
    X(wcpcpy(members.wide, WIDE_TEXT) - members.wide) \
    X(wcpncpy(members.wide, L"ab", SIZE) - members.wide) \
    X(wcscpy(members.wide, WIDE_TEXT)[1]) \
    X(wcsncpy(members.wide, L"ab", SIZE)[1]) \
    X(members.wide[0] = 'a', wcscat(members.wide, WIDE_TEXT + 1)[1]) \
    X(members.wide[0] = 'a', wcsncat(members.wide, L"bcdefghij", SIZE - 2)[1]) \
    X(mbstowcs(members.wide, "ab", SIZE)) \
    X(wcstombs(members.bytes, L"ab", SIZE)) \
    X(mbsrtowcs(members.wide, &(const char *){"ab"}, SIZE, NULL)) \
    X(wcsrtombs(members.bytes, &(const wchar_t *){L"ab"}, SIZE, NULL)) \
    X(mbsnrtowcs(members.wide, &(const char *){"ab"}, 1, SIZE, NULL)) \
    X(wcsnrtombs(members.bytes, &(const wchar_t *){L"ab"}, 1, SIZE, NULL)) \
    X(setlocale(LC_ALL, "C.UTF-8"), wcrtomb(whole + 7, extra ? 0xe9 : 'e', NULL)) \
    X(setlocale(LC_ALL, extra ? "C.UTF-8" : "C"), wctomb(whole + 7, 'e')) \
    X(sprintf(members.bytes, "%.9s", TEXT)) \
    X(snprintf(members.bytes, SIZE, "%d", 1)) \
    X(swprintf(members.wide, SIZE, L"%d", 1)) \
    X(snprintf(whole, 8, extra ? "%2$d" : "%2$*1$d", 1, 2)) \
    X(printf(counting_format(), whole)) \
    X(fprintf(stderr, counting_format(), whole)) \
    X(dprintf(STDERR_FILENO, counting_format(), whole)) \
    X(asprintf(&(char *){0}, counting_format(), whole)) \
    X(fwprintf(tmpfile(), counting_wide_format(), whole)) \
    X(with_list(0, TEXT)) X(with_list(1, "a")) X(with_list(2, "a")) X(with_list(3, whole)) \
    X(with_list(4, whole)) X(with_list(5, whole)) X(with_list(6, whole)) X(with_list(7, whole)) \
    X(fgets(members.bytes, 12, input()) == members.bytes) \
    X(fgetws(members.wide, 12, input())[6]) \
    X(fread(whole, 2, SIZE - 4, input())) \
    X(fread_unlocked(whole, 1, SIZE, input())) \
    X(read(fileno(input()), whole, SIZE)) \
    X(pread(fileno(input()), whole, SIZE, 2)) \
    X(readlink("absent", members.bytes, SIZE)) \
    X(readlinkat(AT_FDCWD, "absent", members.bytes, SIZE)) \
    X(chdir("/"), getcwd(members.bytes, SIZE) == members.bytes) \
    X(extra ? !realpath("/", path + 1) : !realpath("/", path)) \
    X(gethostname(members.bytes, SIZE), members.bytes[0] = 0) \
    X(getgroups(2 + extra, members.groups), 0) \
    X(poll(members.fds, 2 + extra, 0)) \
    X(open("absent", extra ? O_CREAT | O_DIRECTORY : O_RDONLY)) \
    X(openat(AT_FDCWD, "absent", extra ? O_CREAT | O_DIRECTORY : O_RDONLY)) \
    X(unlink("made"), open("made", O_CREAT, 0700) > 0 && access("made", X_OK) == 0) \
    X(mark_descriptor()) \
    X(jump_back()) \
    X(fill_allocated()) \
    X(indirect_sprintf(members.bytes, "%s", TEXT))

static int wanted;

static long make_call(void) {
    int nth = 0;
#define CALL(...) if (nth++ == wanted) return (__VA_ARGS__);
    CALLS(CALL)
    abort();
}

int main(void) {
#define RUN(...) run(#__VA_ARGS__, make_call), wanted++;
    CALLS(RUN)
}
