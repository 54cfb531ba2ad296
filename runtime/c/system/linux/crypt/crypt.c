/* Hashing a password. A setting is "$1$salt", "$5$salt" or "$6$salt", and the last two may have "rounds=N$"
   before the salt. The schemes are as Poul-Henning Kamp and Ulrich Drepper defined them, quirks and all. */
#include <crypt.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "system/linux/crypt/digest.h"
#include "system/linux/digits.h"

enum { PREFIX_LENGTH = 3, LONGEST_MD5_SALT = 8, LONGEST_SALT = 16 };
enum { MD5_ROUNDS = 1000, USUAL_ROUNDS = 5000, FEWEST_ROUNDS = 1000, MOST_ROUNDS = 999999999 };

/* The work grows with the square of the length. */
enum { LONGEST_PASSWORD = 512 };

struct job {
    struct digest digest;
    size_t password_size, salt_size;
    long rounds;
    unsigned char password[LONGEST_PASSWORD], salt[LONGEST_SALT], hash[SHA512];
};

static void add_password(struct job *job) {
    __add_to_digest(&job->digest, job->password, job->password_size);
}

static void add_salt(struct job *job) {
    __add_to_digest(&job->digest, job->salt, job->salt_size);
}

static void add_hash(struct job *job) {
    __add_to_digest(&job->digest, job->hash, job->digest.kind);
}

static void make_first_hash(struct job *job) {
    struct digest *digest = &job->digest;
    add_password(job);
    add_salt(job);
    add_password(job);
    __finish_digest(digest, job->hash);
    add_password(job);
    __add_to_digest(digest, "$1$", digest->kind == MD5 ? PREFIX_LENGTH : 0);
    add_salt(job);
    for (size_t i = 0; i < job->password_size; i++)
        __add_to_digest(digest, &job->hash[i % digest->kind], 1);
    for (size_t bits = job->password_size; bits; bits >>= 1) {
        if (digest->kind == MD5)
            __add_to_digest(digest, bits & 1 ? (const void *)"" : job->password, 1);
        else
            (bits & 1 ? add_hash : add_password)(job);
    }
    __finish_digest(digest, job->hash);
}

/* Overwrites the bytes with the digest of `count` copies of them. */
static void scramble(struct digest *digest, unsigned char *bytes, size_t size, size_t count) {
    unsigned char hash[SHA512];
    while (count--)
        __add_to_digest(digest, bytes, size);
    __finish_digest(digest, hash);
    for (size_t i = 0; i < size; i++)
        bytes[i] = hash[i % digest->kind];
    explicit_bzero(hash, sizeof hash);
}

static void make_hash(struct job *job) {
    make_first_hash(job);
    if (job->digest.kind != MD5) {
        scramble(&job->digest, job->password, job->password_size, job->password_size);
        scramble(&job->digest, job->salt, job->salt_size, 16 + job->hash[0]);
    }
    for (long round = 0; round < job->rounds; round++) {
        (round % 2 ? add_password : add_hash)(job);
        if (round % 3)
            add_salt(job);
        if (round % 7)
            add_password(job);
        (round % 2 ? add_hash : add_password)(job);
        __finish_digest(&job->digest, job->hash);
    }
}

static char *write_base64(char *to, unsigned value, int count) {
    for (; count > 0; count--, value >>= 6)
        *to++ = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"[value % 64];
    *to = '\0';
    return to;
}

/* Each group of three bytes takes one from every third of the hash, in an order that SHA-2's schemes
   rotate. */
static void write_hash(char *to, const unsigned char *hash, enum digest_kind kind) {
    int groups = kind / 3, stride = kind == MD5 ? 6 : groups, turn = kind == MD5 ? 0 : kind == SHA256 ? 2 : 1;
    for (int i = 0; i < groups; i++) {
        unsigned value = 0;
        for (int j = 0; j < 3; j++) {
            unsigned at = i + (i * turn + j) % 3 * stride;
            value = value << 8 | hash[at == kind ? 5 : at];
        }
        to = write_base64(to, value, 4);
    }
    if (kind == SHA256)
        write_base64(to, hash[31] << 8 | hash[30], 3);
    else
        write_base64(to, hash[kind == MD5 ? 11 : 63], 2);
}

/* Writes the setting as it is understood, and returns its end, or null if it means nothing. */
static char *read_setting(struct job *job, const char *setting, char *to) {
    if (setting[0] != '$' || !setting[1] || !strchr("156", setting[1]) || setting[2] != '$')
        return NULL;
    enum digest_kind kind = setting[1] == '1' ? MD5 : setting[1] == '5' ? SHA256 : SHA512;
    __start_digest(&job->digest, kind);
    job->rounds = kind == MD5 ? MD5_ROUNDS : USUAL_ROUNDS;
    to += sprintf(to, "$%c$", setting[1]);
    setting += PREFIX_LENGTH;
    if (kind != MD5 && !strncmp(setting, "rounds=", strlen("rounds="))) {
        setting += strlen("rounds=");
        long rounds = __read_digits(&setting, 10);
        if (rounds < 0 || rounds > MOST_ROUNDS || *setting++ != '$')
            return NULL;
        job->rounds = rounds < FEWEST_ROUNDS ? FEWEST_ROUNDS : rounds;
        to += sprintf(to, "rounds=%ld$", job->rounds);
    }
    size_t size = strcspn(setting, "$"), most = kind == MD5 ? LONGEST_MD5_SALT : LONGEST_SALT;
    /* These would break a line of /etc/shadow. */
    if (strcspn(setting, ":\n") < size)
        return NULL;
    job->salt_size = size < most ? size : most;
    memcpy(job->salt, setting, job->salt_size);
    return to + sprintf(to, "%.*s$", (int)job->salt_size, setting);
}

/* Many callers compare without looking for null. So a failure gives a text that is no hash, nor the
   setting. */
char *crypt_r(const char *password, const char *setting, struct crypt_data *data) {
    char text[sizeof data->output];
    struct job job = {.password_size = strlen(password)};
    char *end = job.password_size <= LONGEST_PASSWORD ? read_setting(&job, setting, text) : NULL;
    if (!end) {
        errno = EINVAL;
        return strcpy(data->output, strncmp(setting, "*0", 2) ? "*0" : "*1");
    }
    memcpy(job.password, password, job.password_size);
    make_hash(&job);
    write_hash(end, job.hash, job.digest.kind);
    explicit_bzero(&job, sizeof job);
    return strcpy(data->output, text);
}

char *crypt(const char *password, const char *setting) {
    static struct crypt_data shared;
    return crypt_r(password, setting, &shared);
}
