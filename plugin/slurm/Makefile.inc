noinst_LIBRARIES += libslurmlink.a
libslurmlink_a_SOURCES = \
	plugin/slurm/act_on_job.c \
	plugin/slurm/act_on_names.c \
	plugin/slurm/job_text.c plugin/slurm/job_text.h \
	plugin/slurm/libslurm.h \
	plugin/slurm/private.h \
	plugin/slurm/read_jobs.c \
	plugin/slurm/read_names.c \
	plugin/slurm/session.c plugin/slurm/session.h \
	plugin/slurm/settings.c \
	plugin/slurm/worker.c plugin/slurm/worker.h
