warmpool-resume-fail(8)

# NAME

warmpool-resume-fail - Slurm's ResumeFailProgram for warmpool

# SYNOPSIS

*warmpool-resume-fail* _HOSTLIST_ [_ARGUMENT_]...

# DESCRIPTION

Set *ResumeFailProgram* in *slurm.conf*(5) to this program. It tells
*warmpoold*(8) that these nodes did not come up in time.

Names that are not warmpool's go to *WarmPool.SiteResumeFailProgram*, with the
further arguments, even while the daemon is down. Messages go to standard error and
syslog.

# ENVIRONMENT

*WARMPOOL_CONF*
	The configuration; by default _warmpool.conf_ beside *SLURM_CONF*.

# EXIT STATUS

1 if the daemon does not acknowledge within 2 seconds; it then learns the same
from Slurm's state. If the site's program runs, the status is that program's.

# SEE ALSO

*warmpoold*(8), *warmpool.conf*(5), *warmpool-prolog*(8)
