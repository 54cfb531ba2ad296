/* The words and formats of the locales, which are those of "C" but for the encoding's name. */
#include <errno.h>
#include <langinfo.h>
#include <string.h>

#include "libc/wide/encoding.h"

/* The items from ABDAY_1 to T_FMT_AMPM. */
static const char time_items[] =
    "Sun\0Mon\0Tue\0Wed\0Thu\0Fri\0Sat\0"
    "Sunday\0Monday\0Tuesday\0Wednesday\0Thursday\0Friday\0Saturday\0"
    "Jan\0Feb\0Mar\0Apr\0May\0Jun\0Jul\0Aug\0Sep\0Oct\0Nov\0Dec\0"
    "January\0February\0March\0April\0May\0June\0July\0August\0September\0October\0November\0December\0"
    "AM\0PM\0%a %b %e %H:%M:%S %Y\0%m/%d/%y\0%H:%M:%S\0%I:%M:%S %p";

static char *time_item(nl_item item) {
    const char *text = time_items;
    for (; item > ABDAY_1; item--)
        text += strlen(text) + 1;
    return (char *)text;
}

char *nl_langinfo_l(nl_item item, locale_t locale) {
    for (int category = 0; category < LC_ALL; category++)
        if (item == NL_LOCALE_NAME(category))
            return categories_of(locale) >> category & 1 ? UTF8_NAME : "C";
    switch (item) {
    case CODESET:
        return uses_utf8(categories_of(locale)) ? "UTF-8" : "ANSI_X3.4-1968";
    case RADIXCHAR:
        return ".";
    case CRNCYSTR:
        return "-";
    case YESEXPR:
        return "^[yY]";
    case NOEXPR:
        return "^[nN]";
    default:
        return item >= ABDAY_1 && item <= T_FMT_AMPM ? time_item(item) : "";
    }
}

char *nl_langinfo(nl_item item) {
    return nl_langinfo_l(item, current_locale());
}

nl_catd catopen(const char *name, int flags) {
    errno = ENOENT;
    return (nl_catd)-1;
}

char *catgets(nl_catd catalog, int set, int message, const char *fallback) {
    errno = EBADF;
    return (char *)fallback;
}

int catclose(nl_catd catalog) {
    errno = EBADF;
    return -1;
}
