/* warmpool-resume - Slurm's ResumeProgram */
#include "config/config.h"
#include "hooks/power.h"
#include "wire/control_protocol.h"

int main(int argc, char **argv)
{
    static const struct power_hook hook = {
        .program = "warmpool-resume",
        .verb = CONTROL_RESUME,
        .slurm_setting = "ResumeProgram",
        .meaning = "need a VM",
        .site_program_offset = offsetof(struct config, site_resume_program),
    };

    return power_hook_run(&hook, argc, argv);
}
