/* Unpacks the texts of errors. Each number has a name without its E and a message, each ended by a null. A byte
   from FIRST_PAIR on stands for two others. */
#include <stddef.h>

#include "system/string/errors.h"

#include "system/string/error_table.h"

static __attribute__((noinline)) char *unpack(char *to, unsigned byte) {
    for (; byte >= FIRST_PAIR; byte = pairs[2 * (byte - FIRST_PAIR) + 1])
        to = unpack(to, pairs[2 * (byte - FIRST_PAIR)]);
    *to = byte;
    return to + 1;
}

bool __error_text(char text[ERROR_TEXT_SIZE], int error, bool wants_name) {
    if ((unsigned)error > LAST_ERROR)
        return false;
    const unsigned char *next = packed_texts;
    for (int earlier = 2 * error + !wants_name; earlier > 0; next++)
        earlier -= !*next;
    if (!*next)
        return false;
    if (wants_name)
        *text++ = 'E';
    do
        text = unpack(text, *next);
    while (*next++);
    return true;
}

/* Threads that unpack one message at once write the same bytes. */
char *__known_error_message(int error) {
    static struct {
        char text[ERROR_TEXT_SIZE];
        bool is_ready;
    } messages[LAST_ERROR + 1];
    if ((unsigned)error > LAST_ERROR)
        return NULL;
    if (!__atomic_load_n(&messages[error].is_ready, __ATOMIC_ACQUIRE)) {
        if (!__error_text(messages[error].text, error, false))
            return NULL;
        __atomic_store_n(&messages[error].is_ready, true, __ATOMIC_RELEASE);
    }
    return messages[error].text;
}
