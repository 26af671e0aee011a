/* warmpool-resume-fail - Slurm's ResumeFailProgram */
#include "config/config.h"
#include "hooks/power.h"
#include "wire/control_protocol.h"

int main(int argc, char **argv)
{
    static const struct power_hook hook = {
        .program = "warmpool-resume-fail",
        .verb = CONTROL_RESUME_FAIL,
        .slurm_setting = "ResumeFailProgram",
        .meaning = "did not come up in time",
        .site_program_offset = offsetof(struct config, site_resume_fail_program),
    };

    return power_hook_run(&hook, argc, argv);
}
