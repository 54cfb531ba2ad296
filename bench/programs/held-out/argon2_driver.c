/* Argon2's reference code: 64-bit mixing over blocks, with little enough memory to stay in the cache. */
#include "../common.h"
#include "argon2.h"

enum { PASSES = 250, KIBIBYTES = 512 };

int main(void)
{
    static const argon2_type types[] = {Argon2_d, Argon2_i, Argon2_id};
    for (int i = 0; i < 3; i++) {
        unsigned char key[32];
        CHECK(argon2_hash(PASSES, KIBIBYTES, 1, "password", 8, "some salt", 9, key, sizeof key, NULL, 0, types[i],
                          ARGON2_VERSION_13) == ARGON2_OK);
        printf("%s: %08x\n", argon2_type2string(types[i], 0), (unsigned)hash_bytes(HASH_INIT, key, sizeof key));
    }
    return 0;
}
