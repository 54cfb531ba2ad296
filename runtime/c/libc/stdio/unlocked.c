/* The _unlocked functions that would gain too little from a path of their own. A stream's lock is recursive,
   so they may take it. */
#define _GNU_SOURCE
#include <stdio.h>
#include <wchar.h>

int fflush_unlocked(FILE *stream) {
    return fflush(stream);
}

int fileno_unlocked(FILE *stream) {
    return fileno(stream);
}

char *fgets_unlocked(char *line, int size, FILE *stream) {
    return fgets(line, size, stream);
}

wint_t fgetwc_unlocked(FILE *stream) {
    return fgetwc(stream);
}

wint_t getwc_unlocked(FILE *stream) {
    return fgetwc(stream);
}

wint_t getwchar_unlocked(void) {
    return getwchar();
}

wchar_t *fgetws_unlocked(wchar_t *line, int size, FILE *stream) {
    return fgetws(line, size, stream);
}

wint_t fputwc_unlocked(wchar_t c, FILE *stream) {
    return fputwc(c, stream);
}

wint_t putwc_unlocked(wchar_t c, FILE *stream) {
    return fputwc(c, stream);
}

wint_t putwchar_unlocked(wchar_t c) {
    return putwchar(c);
}

int fputws_unlocked(const wchar_t *text, FILE *stream) {
    return fputws(text, stream);
}
