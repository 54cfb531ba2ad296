/* What the compiler tells the WASI runtime about one executable: its grants, its target and its module.
 *
 * `__wasi_grants` is a flat byte string, so it needs no relocation. It is a header, a row of records and then
 * one zero byte. A record is a tag byte and the NUL-terminated strings that the tag calls for. Records may
 * come in any order; directories and variables keep the order of the command line.
 *
 * `--dir in::/data --env HOME` for x86-64 Linux is "-D" "Tx86_64-linux\0" "S\0" "Din\0/data\0" "EHOME\0" "\0".
 */
#pragma once

enum grant_tag {
    GRANT_END = 0,
    /* One string: the executable's own target, as --target spells it. */
    GRANT_TARGET = 'T',
    /* One empty string: the program reaches only what is granted by name. */
    GRANT_SANDBOX = 'S',
    /* One empty string: the module resolves relative paths against PWD, as Go's and bootlift's do. */
    GRANT_HONOURS_PWD = 'P',
    /* Two strings: HOST, then GUEST (HOST again if the option gave none), both as typed. HOST is empty for
       an embedded folder. */
    GRANT_DIRECTORY = 'D',
    /* One string: NAME=VALUE, or NAME for the value that it has when the program starts. */
    GRANT_VARIABLE = 'E',
};

/* The header's bytes are constants to the optimizer, so a program carries no code for the other cases. */
enum {
    /* A `path_style`. */
    HEADER_PATHS,
    /* GRANT_DIRECTORY if there is such a record. */
    HEADER_DIRECTORY,
    HEADER_BYTES,
};

/* With the first, the module has only the granted folders. With any other its paths are the host's, as
   `PathStyle` in wasm-lift/src/paths/mod.rs describes. */
enum path_style {
    PATHS_GRANTED = '-',
    PATHS_UNTOUCHED = 't',
    PATHS_UNSTRIPPED = 'u',
    PATHS_SPLIT = 's',
    PATHS_PWD = 'p',
};

extern const char __wasi_grants[];

typedef const char *preopener(void);

/* The one `__preopen_` function that the header asks for, so that the compiler need not even look at the others. */
extern preopener *const __wasi_preopen;
