/* Kyber-768 from PQClean: number-theoretic transforms on 16-bit coefficients, and Keccak. */
#include "common.h"
#include "api.h"
#include "randombytes.h"

#define API(name) PQCLEAN_KYBER768_CLEAN_##name

enum { ROUNDS = 1500 };

int randombytes(uint8_t *output, size_t size)
{
    for (size_t i = 0; i < size; i++)
        output[i] = (uint8_t)rng_next();
    return 0;
}

int main(void)
{
    uint8_t public_key[API(CRYPTO_PUBLICKEYBYTES)], secret_key[API(CRYPTO_SECRETKEYBYTES)];
    uint8_t message[API(CRYPTO_CIPHERTEXTBYTES)], sent[API(CRYPTO_BYTES)], received[API(CRYPTO_BYTES)];
    uint32_t hash = HASH_INIT;
    for (int round = 0; round < ROUNDS; round++) {
        API(crypto_kem_keypair)(public_key, secret_key);
        API(crypto_kem_enc)(message, sent, public_key);
        API(crypto_kem_dec)(received, message, secret_key);
        CHECK(memcmp(sent, received, sizeof sent) == 0);
        hash = hash_bytes(hash, sent, sizeof sent);
    }
    printf("secrets %08x\n", (unsigned)hash);
    return 0;
}
