/* Where a program that was compiled with the bundled headers cannot call the host's libc as it is.
 *
 * `bl_libc_NAME` takes the place of NAME.
 */
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* An address of which the compiler's front end knows nothing. */
static inline bl_u64 bl_any(bl_u64 address) {
    return address;
}

static _Noreturn void bl_illegal_instruction(void) {
    raise(SIGILL);
    abort();
}

/* What returns twice must be called by name, from the function that it returns to. */
#define bl_libc___sigsetjmp(buffer, saves_mask) sigsetjmp(*(sigjmp_buf *)(buffer), saves_mask)
#define bl_libc_sigsetjmp(buffer, saves_mask) bl_libc___sigsetjmp(buffer, saves_mask)
#define bl_libc__setjmp(buffer) bl_libc___sigsetjmp(buffer, 0)
#define bl_libc_setjmp(buffer) bl_libc___sigsetjmp(buffer, 0)
#define bl_libc_vfork fork

static _Noreturn void bl_libc_longjmp(bl_u64 buffer, bl_u32 value) {
    siglongjmp(*(sigjmp_buf *)buffer, (int)value);
}

#define bl_libc__longjmp bl_libc_longjmp

static int *bl_libc___errno_location(void) {
    return &errno;
}

static size_t bl_libc___multibyte_max(void) {
    return MB_CUR_MAX;
}

static void bl_libc___assert_fail(const char *text, const char *file, unsigned line, const char *function) {
    fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, text);
    abort();
}

static void bl_libc___abort_with(const char *message) {
    fputs(message, stderr);
    abort();
}

static int bl_libc___xpg_strerror_r(int error, char *buffer, size_t size) {
    return (size_t)snprintf(buffer, size, "%s", strerror(error)) < size ? 0 : ERANGE;
}

/* The bundled fpos_t has room only for the offset. */
static int bl_libc_fgetpos(FILE *stream, off_t *position) {
    return (*position = ftello(stream)) < 0 ? -1 : 0;
}

static int bl_libc_fsetpos(FILE *stream, const off_t *position) {
    return fseeko(stream, *position, SEEK_SET);
}
