/* The kernel's own log. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif

int klogctl(int, char *, int);
