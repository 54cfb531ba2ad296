/* What the failures of name lookup mean. */
#include <stdio.h>

#include "system/linux/lookup/host.h"

int *__h_errno_location(void) {
    static _Thread_local int error;
    return &error;
}

int __h_errno_for(int error) {
    switch (error) {
    case 0: return NETDB_SUCCESS;
    case EAI_NONAME: return HOST_NOT_FOUND;
    case EAI_NODATA: return NO_DATA;
    case EAI_AGAIN: return TRY_AGAIN;
    case EAI_FAIL: return NO_RECOVERY;
    default: return NETDB_INTERNAL;
    }
}

const char *gai_strerror(int error) {
    switch (error) {
    case EAI_BADFLAGS: return "Invalid lookup flags";
    case EAI_NONAME: return "Unknown host or service";
    case EAI_AGAIN: return "No answer from a name server for now";
    case EAI_FAIL: return "Unusable answer from a name server";
    case EAI_NODATA: return "The host has no address";
    case EAI_FAMILY: return "Unsupported address family";
    case EAI_SOCKTYPE: return "Unsupported socket type";
    case EAI_SERVICE: return "Unknown service for the socket type";
    case EAI_ADDRFAMILY: return "The address is of another family";
    case EAI_MEMORY: return "Out of memory";
    case EAI_SYSTEM: return "System error";
    case EAI_OVERFLOW: return "The name is too long for its buffer";
    default: return error ? "Unknown error" : "Success";
    }
}

const char *hstrerror(int error) {
    switch (error) {
    case HOST_NOT_FOUND: return "Unknown host";
    case TRY_AGAIN: return gai_strerror(EAI_AGAIN);
    case NO_RECOVERY: return gai_strerror(EAI_FAIL);
    case NO_DATA: return gai_strerror(EAI_NODATA);
    case NETDB_INTERNAL: return gai_strerror(EAI_SYSTEM);
    default: return gai_strerror(error != NETDB_SUCCESS);
    }
}

void herror(const char *prefix) {
    fprintf(stderr, "%s%s%s\n", prefix ?: "", prefix && *prefix ? ": " : "", hstrerror(h_errno));
}
