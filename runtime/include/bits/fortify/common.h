/* What the wrappers of _FORTIFY_SOURCE are made of. Each tells a __NAME_chk function how much room there is. */
#pragma once
#include <bits/size.h>

#define __WRAPPER extern __inline __attribute__((__always_inline__, __gnu_inline__, __artificial__))

/* The bytes from a pointer to the end of its object. From the second level on, __ROOM ends with a member. */
#if _FORTIFY_SOURCE > 2
#define __OBJECT_ROOM(pointer) __builtin_dynamic_object_size(pointer, 0)
#define __ROOM(pointer) __builtin_dynamic_object_size(pointer, 1)
#else
#define __OBJECT_ROOM(pointer) __builtin_object_size(pointer, 0)
#define __ROOM(pointer) __builtin_object_size(pointer, _FORTIFY_SOURCE > 1)
#endif
#define __UNKNOWN_SIZE ((size_t)-1)
#define __IN_WIDE(room) ((room) == __UNKNOWN_SIZE ? __UNKNOWN_SIZE : (room) / sizeof(wchar_t))

/* Whether the printf family also checks its format. */
#define __CHECKS_FORMAT (_FORTIFY_SOURCE > 1)

/* Declares __unchecked_NAME, which is the function itself. */
#ifdef __APPLE__
#define __UNCHECKED(name) extern __typeof__(name) __unchecked_##name __asm__("_" #name)
#else
#define __UNCHECKED(name) extern __typeof__(name) __unchecked_##name __asm__(#name)
#endif

#define __UNPACKED(...) __VA_ARGS__

/* Wraps a function whose checked form takes the room last. The call stays plain if `needed` fits. */
#define __FORTIFY(result, name, parameters, arguments, room, needed) \
    __UNCHECKED(name); \
    result __##name##_chk(__UNPACKED parameters, size_t); \
    __WRAPPER result name parameters { \
        size_t __room = room; \
        if (__room == __UNKNOWN_SIZE || (size_t)(needed) <= __room) \
            return __unchecked_##name arguments; \
        return __##name##_chk(__UNPACKED arguments, __room); \
    }
