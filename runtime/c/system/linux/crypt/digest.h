/* MD5 (RFC 1321), SHA-256 and SHA-512 (FIPS 180-4), written for size. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* The value is the size of the digest. */
enum digest_kind { MD5 = 16, SHA256 = 32, SHA512 = 64 };

struct digest {
    enum digest_kind kind;
    uint64_t state[8], length;
    unsigned char block[128];
};

void __start_digest(struct digest *digest, enum digest_kind kind);
void __add_to_digest(struct digest *digest, const void *bytes, size_t size);

/* Leaves the digest started anew. */
void __finish_digest(struct digest *digest, unsigned char *result);
