/* Splitting a path into its folder and its last name (POSIX). Both may change their argument. */
#ifndef _LIBGEN_H
#define _LIBGEN_H

char *basename(char *);
char *dirname(char *);

#endif
