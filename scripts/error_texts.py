#!/usr/bin/env python3
"""Pack the names and messages of errors into runtime/c/system/string/error_table.h.

Run it with no arguments. Every program with printf carries them for %m, so they are made small: again and
again, the most common pair of bytes gets a byte of its own.
"""

import re
from collections import Counter
from pathlib import Path

RUNTIME = Path(__file__).resolve().parent.parent / "runtime"
COLUMNS = 110
FIRST_PAIR = 128

# The words that scripts and people expect of a Linux program.
MESSAGES = """
EPERM Operation not permitted
ENOENT No such file or directory
ESRCH No such process
EINTR Interrupted system call
EIO Input/output error
ENXIO No such device or address
E2BIG Argument list too long
ENOEXEC Exec format error
EBADF Bad file descriptor
ECHILD No child processes
EAGAIN Resource temporarily unavailable
ENOMEM Cannot allocate memory
EACCES Permission denied
EFAULT Bad address
ENOTBLK Block device required
EBUSY Device or resource busy
EEXIST File exists
EXDEV Invalid cross-device link
ENODEV No such device
ENOTDIR Not a directory
EISDIR Is a directory
EINVAL Invalid argument
ENFILE Too many open files in system
EMFILE Too many open files
ENOTTY Inappropriate ioctl for device
ETXTBSY Text file busy
EFBIG File too large
ENOSPC No space left on device
ESPIPE Illegal seek
EROFS Read-only file system
EMLINK Too many links
EPIPE Broken pipe
EDOM Numerical argument out of domain
ERANGE Numerical result out of range
EDEADLK Resource deadlock avoided
ENAMETOOLONG File name too long
ENOLCK No locks available
ENOSYS Function not implemented
ENOTEMPTY Directory not empty
ELOOP Too many levels of symbolic links
ENOMSG No message of desired type
EIDRM Identifier removed
ECHRNG Channel number out of range
EL2NSYNC Level 2 not synchronized
EL3HLT Level 3 halted
EL3RST Level 3 reset
ELNRNG Link number out of range
EUNATCH Protocol driver not attached
ENOCSI No CSI structure available
EL2HLT Level 2 halted
EBADE Invalid exchange
EBADR Invalid request descriptor
EXFULL Exchange full
ENOANO No anode
EBADRQC Invalid request code
EBADSLT Invalid slot
EBFONT Bad font file format
ENOSTR Device not a stream
ENODATA No data available
ETIME Timer expired
ENOSR Out of streams resources
ENONET Machine is not on the network
ENOPKG Package not installed
EREMOTE Object is remote
ENOLINK Link has been severed
EADV Advertise error
ESRMNT Srmount error
ECOMM Communication error on send
EPROTO Protocol error
EMULTIHOP Multihop attempted
EDOTDOT RFS specific error
EBADMSG Bad message
EOVERFLOW Value too large for defined data type
ENOTUNIQ Name not unique on network
EBADFD File descriptor in bad state
EREMCHG Remote address changed
ELIBACC Can not access a needed shared library
ELIBBAD Accessing a corrupted shared library
ELIBSCN .lib section in a.out corrupted
ELIBMAX Attempting to link in too many shared libraries
ELIBEXEC Cannot exec a shared library directly
EILSEQ Invalid or incomplete multibyte or wide character
ERESTART Interrupted system call should be restarted
ESTRPIPE Streams pipe error
EUSERS Too many users
ENOTSOCK Socket operation on non-socket
EDESTADDRREQ Destination address required
EMSGSIZE Message too long
EPROTOTYPE Protocol wrong type for socket
ENOPROTOOPT Protocol not available
EPROTONOSUPPORT Protocol not supported
ESOCKTNOSUPPORT Socket type not supported
EOPNOTSUPP Operation not supported
EPFNOSUPPORT Protocol family not supported
EAFNOSUPPORT Address family not supported by protocol
EADDRINUSE Address already in use
EADDRNOTAVAIL Cannot assign requested address
ENETDOWN Network is down
ENETUNREACH Network is unreachable
ENETRESET Network dropped connection on reset
ECONNABORTED Software caused connection abort
ECONNRESET Connection reset by peer
ENOBUFS No buffer space available
EISCONN Transport endpoint is already connected
ENOTCONN Transport endpoint is not connected
ESHUTDOWN Cannot send after transport endpoint shutdown
ETOOMANYREFS Too many references: cannot splice
ETIMEDOUT Connection timed out
ECONNREFUSED Connection refused
EHOSTDOWN Host is down
EHOSTUNREACH No route to host
EALREADY Operation already in progress
EINPROGRESS Operation now in progress
ESTALE Stale file handle
EUCLEAN Structure needs cleaning
ENOTNAM Not a XENIX named type file
ENAVAIL No XENIX semaphores available
EISNAM Is a named type file
EREMOTEIO Remote I/O error
EDQUOT Disk quota exceeded
ENOMEDIUM No medium found
EMEDIUMTYPE Wrong medium type
ECANCELED Operation canceled
ENOKEY Required key not available
EKEYEXPIRED Key has expired
EKEYREVOKED Key has been revoked
EKEYREJECTED Key was rejected by service
EOWNERDEAD Owner died
ENOTRECOVERABLE State not recoverable
ERFKILL Operation not possible due to RF-kill
EHWPOISON Memory page has hardware error
ENOTSUP Operation not supported
ENOATTR Attribute not found
"""

Pair = tuple[int, int]


def numbered_names(text: str) -> dict[int, str]:
    return {int(number): name for name, number in re.findall(r"#define (E\w+) (\d+)", text)}


def strings_of(names: dict[int, str]) -> list[bytes]:
    """A name without its E and a message for each number, both empty if it is no error."""
    messages = dict(line.split(" ", 1) for line in MESSAGES.strip().splitlines())
    strings = ["", "Success"]
    for number in range(1, max(names) + 1):
        strings += [names[number][1:], messages[names[number]]] if number in names else ["", ""]
    return [string.encode() for string in strings]


def pack(strings: list[bytes]) -> tuple[list[Pair], list[bytes]]:
    pairs: list[Pair] = []
    for code in range(FIRST_PAIR, 256):
        counts = Counter((string[at], string[at + 1]) for string in strings for at in range(len(string) - 1))
        pairs.append(counts.most_common(1)[0][0])
        strings = [string.replace(bytes(pairs[-1]), bytes([code])) for string in strings]
    return pairs, strings


def literal(data: bytes) -> str:
    lines = [""]
    for byte in data:
        spelled = chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}"
        if len(lines[-1] + spelled) > COLUMNS - len('    "";'):
            lines.append("")
        lines[-1] += spelled
    return "".join(f'\n    "{line}"' for line in lines)


def tables(names: dict[int, str]) -> str:
    strings = strings_of(names)
    pairs, packed = pack(strings)
    texts = literal(b"\0".join(packed))
    return (
        f"enum {{ LAST_ERROR = {max(names)}, FIRST_PAIR = {FIRST_PAIR} }};\n"
        f"static const unsigned char pairs[] ={literal(b''.join(map(bytes, pairs)))};\n"
        f"static const unsigned char packed_texts[] ={texts};\n"
        f'_Static_assert(ERROR_TEXT_SIZE > {max(map(len, strings))}, "every text fits");\n'
    )


def main() -> None:
    shared, linux = (RUNTIME / "include/errno.h").read_text().split("#ifdef __APPLE__")
    macos = (RUNTIME / "include/bits/macos/errno.h").read_text()
    (RUNTIME / "c/system/string/error_table.h").write_text(
        "/* Generated by scripts/error_texts.py; do not edit. */\n#pragma once\n\n"
        f"#ifdef __APPLE__\n{tables(numbered_names(shared + macos))}"
        f"#else\n{tables(numbered_names(shared + linux))}#endif\n"
    )


if __name__ == "__main__":
    main()
