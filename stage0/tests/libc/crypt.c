/* The hashes that libxcrypt gives, and the settings that are refused. */
#include <assert.h>
#include <crypt.h>
#include <string.h>

static const char *repeated(int count) {
    static char text[1024];
    memset(text, 'x', count);
    text[count] = '\0';
    return text;
}

static void check(const char *password, const char *setting, const char *hash) {
    struct crypt_data data = {0};
    assert(!strcmp(crypt(password, setting), hash));
    /* A hash is a setting too, even where it is about to be overwritten. */
    assert(*hash == '*' || !strcmp(crypt_r(password, strcpy(data.output, hash), &data), hash));
}

int main(void) {
    check("", "$1$",
          "$1$$qRPK7m23GJusamGpoGLby/");
    check("a password of more than sixteen bytes", "$1$salt.is.long",
          "$1$salt.is.$QGcq01d4xQvKoUUy/G3pH.");
    check("short", "$5$salt",
          "$5$salt$A1bzf9hyXdIFOp4KnOv5.J2nZCntUjI7.B0tiWUFzQ4");
    check(repeated(70), "$5$rounds=1001$a.salt.that.is.too.long",
          "$5$rounds=1001$a.salt.that.is.t$kgvqaNQmwRIiYA/w.jwxnEOAG5qb7wV2aYskguS7Mc7");
    check("é", "$6$rounds=1000$",
          "$6$rounds=1000$$"
          "xWFzWwOYXBdLrXT6bKURfWUBx1QmniryA5Nf3NZMZSa9u6ws6XUILCD9ohQmdOPg5.qeWcQQ.HyEKTXluNNgt.");
    check(repeated(130), "$6$rounds=1000$salt$ignored",
          "$6$rounds=1000$salt$"
          "yepYLF82Y7.ERjL6vTE4a0nLiYqK8IzcSpAmkwKg65zhuv3qpP3zZepmkP9GQvaRTXelpj5az6Ikh2Eg85ern0");
    check("", "", "*0"), check("", "*0", "*1"), check("", "ab", "*0"), check("", "$y$j9T$salt", "*0");
    check("", "$5$rounds=$", "*0"), check("", "$5$rounds=1000000000$", "*0"), check("", "$6$a:b", "*0");
    check(repeated(513), "$6$", "*0");
}
