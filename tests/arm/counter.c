/* A qemu plugin that counts a guest's instructions. Calls of getppid start and stop it in turn, and
 * each stop prints the count. The guest must have one thread. */
#include <inttypes.h>
#include <stdio.h>

/* Debian ships no header for plugins. This is version 1 of the interface, as in qemu 7.2. */
int qemu_plugin_version = 1;
typedef struct qemu_plugin_tb Block;
typedef void OnSystemCall(uint64_t plugin, unsigned cpu, int64_t number, uint64_t, uint64_t,
                          uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
size_t qemu_plugin_tb_n_insns(const Block *);
void qemu_plugin_register_vcpu_tb_exec_inline(Block *, int operation, void *target, uint64_t value);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*)(uint64_t, Block *));
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, OnSystemCall *);

enum { INLINE_ADD = 0, ARM_GETPPID = 173 };

static uint64_t instructions;

static void on_translation(uint64_t plugin, Block *block)
{
    qemu_plugin_register_vcpu_tb_exec_inline(block, INLINE_ADD, &instructions,
                                             qemu_plugin_tb_n_insns(block));
}

static void on_system_call(uint64_t plugin, unsigned cpu, int64_t number, uint64_t a, uint64_t b,
                           uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint64_t h)
{
    static int counting;
    if (number != ARM_GETPPID)
        return;
    if (counting)
        dprintf(1, "%" PRIu64 "\n", instructions);
    counting = !counting;
    instructions = 0;
}

int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv)
{
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
    qemu_plugin_register_vcpu_syscall_cb(plugin, on_system_call);
    return 0;
}
