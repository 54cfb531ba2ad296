/* Weak references and weak aliases. */
#include "../language/show.h"

static int own(void) { return 1; }
int defined_later(void);
int real(void) { return 3; }
int variable = 4;

static int to_own(void) __attribute__((weakref("own")));
static int to_later(void) __attribute__((weakref, alias("defined_later")));
static int to_nothing(void) __attribute__((weakref("nothing_defines_this")));
static int to_library(const char *) __attribute__((weakref("puts")));
static int to_no_variable __attribute__((weakref("nor_this")));

#pragma weak nickname = real
#pragma weak never_declared = real
#pragma weak other_variable = variable
int nickname(void);
extern int other_variable;

int main(void) {
    SHOW(to_own()), SHOW(to_later()), SHOW(to_nothing ? to_nothing() : -1), SHOW(&to_no_variable == 0);
    to_library("through a weak reference"), puts("and through a strong one");
    SHOW(nickname()), SHOW(other_variable);
}

int defined_later(void) { return 2; }
