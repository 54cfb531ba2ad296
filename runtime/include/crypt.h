/* Hashing passwords, by the schemes $1$ (MD5), $5$ (SHA-256) and $6$ (SHA-512). */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif

struct crypt_data {
    char output[384];
    int initialized;
};

char *crypt(const char *, const char *);
char *crypt_r(const char *, const char *, struct crypt_data *);
