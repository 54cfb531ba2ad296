/* Matching a name against a shell pattern. */
#pragma once

#define FNM_NOMATCH 1
#define FNM_PATHNAME 0x1
#define FNM_NOESCAPE 0x2
#define FNM_PERIOD 0x4
#define FNM_LEADING_DIR 0x8
#define FNM_CASEFOLD 0x10
#define FNM_FILE_NAME FNM_PATHNAME

int fnmatch(const char *, const char *, int);
