/* Splitting a path into its folder and its last name (POSIX). Both may change their argument. */
#pragma once

char *basename(char *);
char *dirname(char *);
