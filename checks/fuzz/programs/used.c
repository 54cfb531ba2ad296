// The other half of `user.c`: an object, an archive's member or a shared library.

int variable = 7;
_Thread_local int shared_tls = 9;

int replaced(void) { return 2; }
int function(int number) { return number + shared_tls + replaced(); }

#ifdef __ELF__
void *__tls_get_addr(void *index) { return index; }
#endif
