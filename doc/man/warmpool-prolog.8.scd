warmpool-prolog(8)

# NAME

warmpool-prolog - start a job as soon as its cloud nodes are up

# SYNOPSIS

*warmpool-prolog*

# DESCRIPTION

Slurm looks at whether a batch job's nodes have booted every 30 seconds, and
when *PrologSlurmctld* ends. Set that to this optional program, which ends when
the nodes are up. It first runs *WarmPool.SitePrologProgram*, if there is one.

Slurm gives it no *SLURM_CONF*. If slurm.conf is not in _/etc/slurm_, have Slurm
run a symbolic link to it that lies beside _warmpool.conf_.

# ENVIRONMENT

*SLURM_JOB_ID*, *SLURM_JOB_NODELIST*
	The job and its nodes, from Slurm.

# EXIT STATUS

0 unless the site's program fails. Without a daemon or a usable configuration it
logs a warning, and the job starts at Slurm's own pace.

# SEE ALSO

*warmpoold*(8), *warmpool.conf*(5), *slurm.conf*(5)
