/* Matching a name against a shell pattern, byte by byte. */
#pragma once

#define FNM_NOMATCH 1
#define FNM_PATHNAME 0x1
#define FNM_NOESCAPE 0x2
#define FNM_PERIOD 0x4
#define FNM_CASEFOLD 0x10

int fnmatch(const char *, const char *, int);
