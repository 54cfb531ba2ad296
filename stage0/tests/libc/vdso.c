/* Has the library read the time from libvdso.so, in place of the kernel's vDSO. */
#include <assert.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv, char **envp) {
    int fd = open("libvdso.so", O_RDONLY);
    void *image = mmap(NULL, lseek(fd, 0, SEEK_END), PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
    while (*envp)
        envp++;
    for (volatile unsigned long *pair = (unsigned long *)(envp + 1); *pair; pair += 2)
        if (*pair == AT_SYSINFO_EHDR)
            pair[1] = (unsigned long)image;
    assert(time(NULL) == 1234);
}
