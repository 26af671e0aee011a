/* warmpool-suspend - Slurm's SuspendProgram */
#include "config/config.h"
#include "hooks/power.h"
#include "wire/control_protocol.h"

int main(int argc, char **argv)
{
    static const struct power_hook hook = {
        .program = "warmpool-suspend",
        .verb = CONTROL_SUSPEND,
        .slurm_setting = "SuspendProgram",
        .meaning = "can give up their VM",
        .site_program_offset = offsetof(struct config, site_suspend_program),
    };

    return power_hook_run(&hook, argc, argv);
}
