// With `used.c`, a small program that has each kind of symbol and section, in any format. It is never run.

extern int variable, function(int), absent(void) __attribute__((weak));
extern _Thread_local int shared_tls;
static _Thread_local volatile int own_tls = 5, zero_tls;
static char zeros[100];
int (*const table[])(int) = {function, 0};
int *pointer = &variable;

#ifndef __wasm__
__attribute__((common)) int common[2];
#endif
#ifdef __ELF__
__attribute__((used, section("numbers"))) static int one = 1;
extern int __start_numbers[];
int *volatile first_number = __start_numbers;
#endif

__attribute__((weak)) int replaced(void) { return "text"[variable]; }
__attribute__((constructor)) static void first(void) { zeros[variable] = 1; }

int _start(void) {
    switch (variable) {
    case 0: return table[*pointer](1);
    case 1: return function(own_tls + zero_tls);
    case 2: return shared_tls;
    case 3: return replaced() + zeros[*pointer];
    case 4: return absent ? absent() : (int)(long)&function;
    }
    return 0;
}
