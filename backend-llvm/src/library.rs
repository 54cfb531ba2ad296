//! The C library's routines that LLVM knows, which it does only if they are declared with their real types.

/// These keep no state, so they can stay outside a whole program, where LLVM may reason about their calls
/// and invent more. The letters are the result and the parameters: `p` is a pointer.
const STATELESS: [(&str, &str); 13] = [
    ("bcmp", "ippi"),
    ("memchr", "ppii"),
    ("memcmp", "ippi"),
    ("memcpy", "pppi"),
    ("memmove", "pppi"),
    ("memset", "ppii"),
    ("strchr", "ppi"),
    ("strcmp", "ipp"),
    ("strcpy", "ppp"),
    ("strlen", "ip"),
    ("strncmp", "ippi"),
    ("strnlen", "ipi"),
    ("strrchr", "ppi"),
];

const ALLOCATOR: [(&str, &str); 4] =
    [("calloc", "pii"), ("free", "ip"), ("malloc", "pi"), ("realloc", "ppi")];

/// Whether the runtime's function of this name is better left out of the module.
pub fn is_known_routine(name: &str) -> bool {
    STATELESS.iter().any(|routine| routine.0 == name)
}

/// Whether the result, and then each parameter, is a pointer.
pub fn pointers(name: &str) -> Option<impl Iterator<Item = bool>> {
    let (_, letters) = STATELESS.iter().chain(&ALLOCATOR).find(|routine| routine.0 == name)?;
    Some(letters.chars().map(|letter| letter == 'p'))
}
