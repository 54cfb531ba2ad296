/* The additions of POSIX and GNU to streams, strings and the general utilities. */
#define _GNU_SOURCE
#include <ar.h>
#include <cpio.h>
#include <fcntl.h>
#include <fmtmsg.h>
#include <locale.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <tar.h>
#include <unistd.h>
#include <wchar.h>

#include "../libc/seeded.h"
#include "../system/show.h"

static void describe(FILE *file) {
    printf("%d%d %d%d %d %zu\n", !!__freadable(file), !!__fwritable(file), !!__freading(file),
           !!__fwriting(file), !!__flbf(file), __fpending(file));
}

static void insides(void) {
    char line[8];
    FILE *file = fopen("file", "w+");
    describe(file);
    fputs("lost", file);
    describe(file);
    __fpurge(file);
    fputs("kept\n", file);
    putw(1234, file);
    rewind(file);
    SHOW_TEXT(fgets_unlocked(line, sizeof line, file));
    describe(file);
    SHOW(getw(file));
    SHOW(getc(file) == EOF && feof_unlocked(file) && !ferror_unlocked(file));
    clearerr_unlocked(file);
    SHOW(feof_unlocked(file));
    file = freopen("file", "w", file);
    setvbuf(file, NULL, _IOLBF, 0);
    fputs("ab", file);
    describe(file);
    _flushlbf();
    SHOW(lseek(fileno_unlocked(file), 0, SEEK_CUR));
    fclose(file);
}

static ssize_t read_letters(void *cookie, char *data, size_t size) {
    off_t *position = cookie;
    return *position < 26 ? *data = 'a' + (*position)++, 1 : 0;
}

static ssize_t write_loudly(void *cookie, const char *data, size_t size) {
    return write(STDOUT_FILENO, data, size);
}

static int seek_letters(void *cookie, off_t *offset, int origin) {
    off_t *position = cookie;
    *position = *offset += origin == SEEK_CUR ? *position : origin == SEEK_END ? 26 : 0;
    return 0;
}

static int fail_to_close(void *cookie) {
    errno = EIO;
    return -1;
}

static void custom_streams(void) {
    off_t position = 0;
    char line[30];
    FILE *file =
        fopencookie(&position, "r", (cookie_io_functions_t){read_letters, NULL, seek_letters, fail_to_close});
    SHOW(fseek(file, -4, SEEK_END));
    SHOW_TEXT(fgets(line, sizeof line, file));
    SHOW(ftell(file));
    SHOW(fclose(file));
    fputs("flushed by exit\n", fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_loudly}));
    wchar_t *wide;
    size_t length;
    setlocale(LC_CTYPE, "C.UTF-8");
    file = open_wmemstream(&wide, &length);
    fwprintf(file, L"é%d語", 12);
    SHOW(ftell(file));
    fseek(file, 1, SEEK_SET);
    fputws(L"😀€ and more", file);
    fclose(file);
    printf("%ls %zu\n", wide, length);
}

static void versions(void) {
    for (int i = 0; i < 20000; i++) {
        char texts[2][6] = {""}, line[20];
        for (int side = 0; side < 2; side++)
            for (int length = below(6); length-- > 0;)
                texts[side][length] = "00019.a"[below(7)];
        int order = strverscmp(texts[0], texts[1]);
        sprintf(line, "%s %s %d", texts[0], texts[1], (order > 0) - (order < 0));
        note(line);
    }
    report("versions");
}

static void generators(void) {
    static int states[6][64];
    static const size_t sizes[] = {8, 31, 32, 64, 200, 256};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        initstate(42, (char *)states[i], sizes[i]);
        for (int j = 0; j < 100; j++)
            random();
        SHOW(random());
    }
    SHOW(setstate((char *)states[2]) == (char *)states[5]);
    SHOW(random());
    SHOW(initstate(1, (char *)states[0], 7) ? 0 : -1);
    lcong48((unsigned short[]){1, 2, 3, 4, 5, 6, 7});
    SHOW(lrand48());
    SHOW(seed48((unsigned short[]){8, 9, 10})[1]);
    SHOW(lrand48());
}

static void utilities(const char *path) {
    char options[] = "ro,size=12,odd=1,,name=", *rest = options, *value;
    while (*rest) {
        int which = getsubopt(&rest, (char *[]){"size", "ro", "name", NULL}, &value);
        printf("%d %s\n", which, value ? value : "none");
    }
    SHOW_TEXT(l64a(123456789));
    SHOW(a64l("JowK5") + a64l("z!z") + a64l(l64a(0)));
    SHOW_TEXT(strndupa(strdupa("abcdef"), 3));
    SHOW_TEXT((char *)rawmemchr("abc", 'b'));
    SHOW(program_invocation_name == path && !strcmp(program_invocation_short_name, strrchr(path, '/') + 1));
    SHOW(secure_getenv("PATH") == getenv("PATH"));
    char message[40];
    const char *unknown = strerror(-1);
    SHOW_TEXT(strerror_r(-2, message, sizeof message));
    errno = -3;
    perror(NULL);
    SHOW_TEXT(unknown);
    SHOW_TEXT(ctermid(NULL));
    SHOW(getloadavg((double[4]){0}, 4));
    char name[] = "nameXXXXXX", suffixed[] = "nameXXXXXX.c", wrong[] = "nameXXX";
    SHOW(strlen(mktemp(name)) + strlen(mktemp(wrong)));
    SHOW(access(name, F_OK));
    SHOW(fcntl(mkostemps(suffixed, 2, O_CLOEXEC), F_GETFD));
    unsetenv("TMPDIR");
    SHOW_TEXT(strndupa(tempnam(".", "prefix"), 7));
    printf("%zu %s %s %o %o %c\n", sizeof(struct ar_hdr), MAGIC, TMAGIC, C_ISLNK, TSGID, DIRTYPE);
}

static void messages(void) {
    fflush(stdout);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    setenv("MSGVERB", "label:severity:text:action:tag", 1);
    SHOW(fmtmsg(MM_PRINT, "tool:part", MM_ERROR, "it broke", "mend it", "tool:1"));
    SHOW(fmtmsg(MM_PRINT, NULL, MM_INFO, "only text", NULL, NULL));
    SHOW(fmtmsg(MM_PRINT, "tool:part", MM_NOSEV, NULL, NULL, "tool:2"));
}

int main(int argc, char **argv) {
    insides();
    custom_streams();
    versions();
    generators();
    utilities(argv[0]);
    messages();
}
