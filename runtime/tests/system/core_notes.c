/* The layouts that a debugger shares with the kernel. */
#include <stddef.h>
#include <stdio.h>
#include <sys/procfs.h>

int main(void) {
    printf("%zu %zu %zu\n", sizeof(struct user_regs_struct), sizeof(elf_fpregset_t), ELF_NGREG);
    printf("%zu %zu %zu\n", sizeof(prstatus_t), offsetof(prstatus_t, pr_pid), offsetof(prstatus_t, pr_reg));
    printf("%zu %zu %zu\n", sizeof(prpsinfo_t), offsetof(prpsinfo_t, pr_pid), offsetof(prpsinfo_t, pr_psargs));
}
