/* LABEL(name) is the string by which assembly knows a name of C. */
#pragma once

#define LABEL_TEXT(text) #text
#define LABEL_PREFIX(prefix) LABEL_TEXT(prefix)
#define LABEL(name) LABEL_PREFIX(__USER_LABEL_PREFIX__) #name
