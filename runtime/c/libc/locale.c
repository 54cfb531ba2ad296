/* Choosing between the two locales, which differ only in their multibyte encoding. */
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "libc/wide/encoding.h"

enum { ALL_CATEGORIES = (1 << LC_ALL) - 1, UNKNOWN = -1 };

static const char category_names[LC_ALL][sizeof "LC_MESSAGES"] = {
    [LC_CTYPE] = "LC_CTYPE",     [LC_NUMERIC] = "LC_NUMERIC",   [LC_TIME] = "LC_TIME",
    [LC_COLLATE] = "LC_COLLATE", [LC_MONETARY] = "LC_MONETARY", [LC_MESSAGES] = "LC_MESSAGES",
};

static bool is_named(const char *name, size_t length, const char *known) {
    return strlen(known) == length && strncasecmp(name, known, length) == 0;
}

/* Whether the locale uses UTF-8, or UNKNOWN. */
static int look_up(const char *name, size_t length) {
    if (is_named(name, length, "C") || is_named(name, length, "POSIX"))
        return false;
    return is_named(name, length, UTF8_NAME) || is_named(name, length, "C.utf8") ? true : UNKNOWN;
}

/* A user's locale such as en_US.UTF-8 is not here, but its encoding is, and that matters most. */
static int from_environment(int category) {
    const char *variables[] = {"LC_ALL", category_names[category], "LANG"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *name = getenv(variables[i]);
        if (!name || !*name)
            continue;
        const char *encoding = strchr(name, '.');
        size_t length = encoding ? strcspn(encoding, "@") : 0;
        if (encoding && (is_named(encoding, length, ".UTF-8") || is_named(encoding, length, ".utf8")))
            return true;
        return look_up(name, strlen(name));
    }
    return false;
}

/* The name may be a list, as describe writes it. */
static int choose(int category, const char *name) {
    if (!*name)
        return from_environment(category);
    const char *entry = strstr(name, category_names[category]);
    const char *equals = entry ? strchr(entry, '=') : NULL;
    return equals ? look_up(equals + 1, strcspn(equals + 1, ";")) : look_up(name, strlen(name));
}

static char *describe(unsigned categories) {
    static char list[LC_ALL * sizeof "LC_MESSAGES=" UTF8_NAME];
    unsigned utf8 = __utf8_categories & categories;
    if (utf8 == 0 || utf8 == categories)
        return utf8 ? UTF8_NAME : "C";
    char *end = list;
    for (int category = 0; category < LC_ALL; category++) {
        end = stpcpy(end, category_names[category]);
        end = stpcpy(end, utf8 >> category & 1 ? "=" UTF8_NAME : "=C");
        *end++ = ';';
    }
    end[-1] = '\0';
    return list;
}

/* Gives `utf8` with some of its categories set to the named locale, or UNKNOWN. */
static int change(unsigned utf8, unsigned categories, const char *name) {
    utf8 &= ~categories;
    for (int each = 0; each < LC_ALL; each++) {
        int choice = categories >> each & 1 ? choose(each, name) : false;
        if (choice == UNKNOWN)
            return UNKNOWN;
        utf8 |= choice << each;
    }
    return utf8;
}

char *setlocale(int category, const char *name) {
    if (category < 0 || category > LC_ALL)
        return NULL;
    unsigned categories = category == LC_ALL ? ALL_CATEGORIES : 1 << category;
    if (!name)
        return describe(categories);
    int utf8 = change(__utf8_categories, categories, name);
    if (utf8 == UNKNOWN)
        return NULL;
    __utf8_categories = utf8;
    return describe(categories);
}

locale_t newlocale(int categories, const char *name, locale_t base) {
    if (!name || (categories & ~LC_ALL_MASK)) {
        errno = EINVAL;
        return NULL;
    }
    int utf8 = change(base ? categories_of(base) : 0, categories, name);
    if (utf8 == UNKNOWN) {
        errno = ENOENT;
        return NULL;
    }
    return locale_with(utf8);
}

locale_t duplocale(locale_t locale) {
    return locale_with(categories_of(locale));
}

/* A locale_t owns no memory. */
void freelocale(locale_t locale) {}

static _Thread_local locale_t thread_locale = LC_GLOBAL_LOCALE;

static unsigned categories_of_thread(void) {
    return categories_of(thread_locale);
}

locale_t uselocale(locale_t locale) {
    locale_t previous = thread_locale;
    if (locale) {
        thread_locale = locale;
        __atomic_store_n(&__categories_of_thread, categories_of_thread, __ATOMIC_RELAXED);
    }
    return previous;
}

struct lconv *localeconv(void) {
    static struct lconv conventions = {
        ".",      "",       "",       "",       "",       "",       "",       "",
        "",       "",       CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX,
        CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX,
    };
    return &conventions;
}
