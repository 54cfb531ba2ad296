/* The names and messages of errors, for strerror and for printf's %m. */
#pragma once
#include <stdbool.h>

/* The number follows. */
#define UNKNOWN_ERROR "Unknown error "

enum { ERROR_TEXT_SIZE = 56 };

/* Writes a name such as "EPERM", or else a message. Writes nothing and returns false if the number has none. */
bool __error_text(char text[ERROR_TEXT_SIZE], int error, bool wants_name);

/* Where strerror keeps the message of an error that has one, or null. */
char *__known_error_message(int error);
