#define START 4000
#ifndef __ASSEMBLER__
int sum(long count);
extern char text[];
#endif
