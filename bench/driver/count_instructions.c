/* A plugin for qemu 7 and 8 that counts the instructions of a program with one thread, and prints them as a sample.
   Debian ships no header for the interface, so the few declarations are here. */
#include <inttypes.h>
#include <stdio.h>

typedef struct Block Block;
enum { INLINE_ADD_U64 };

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*callback)(uint64_t, Block *));
void qemu_plugin_register_vcpu_tb_exec_inline(Block *block, int operation, void *counter, uint64_t amount);
void qemu_plugin_register_atexit_cb(uint64_t plugin, void (*callback)(uint64_t, void *), void *context);
size_t qemu_plugin_tb_n_insns(const Block *block);

int qemu_plugin_version = 1;

static uint64_t count;

static void on_translation(uint64_t plugin, Block *block)
{
    qemu_plugin_register_vcpu_tb_exec_inline(block, INLINE_ADD_U64, &count, qemu_plugin_tb_n_insns(block));
}

static void report(uint64_t plugin, void *context)
{
    fprintf(stderr, "{\"instructions\": %" PRIu64 "}\n", count);
}

int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv)
{
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
    qemu_plugin_register_atexit_cb(plugin, report, NULL);
    return 0;
}
