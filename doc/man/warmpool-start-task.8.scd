warmpool-start-task(8)

# NAME

warmpool-start-task - join an Azure Batch VM to its Slurm cluster

# SYNOPSIS

*warmpool-start-task*

# DESCRIPTION

Batch runs this as root when a VM starts. It puts the shares in place, runs the
site's script, and starts MUNGE and *warmpool-agent*(8). It is safe to run
again.

# ENVIRONMENT

*warmpool pool create* sets these from *warmpool.conf*(5):

*WARMPOOL_CONTROLLERS*
	_HOST_[:_SLURMCTLD_PORT_], joined by commas. Required.

*WARMPOOL_AGENT_PORT*, *WARMPOOL_DAEMON_USER*
	The daemon's port and user; 6816 and *slurm* by default.

*WARMPOOL_MUNGE_KEY_FILE*
	The key to install in place of the image's own.

*WARMPOOL_METADATA_URL*
	Where evictions are announced.

*WARMPOOL_RESOLVE_NAMES*
	If *true*, keep the node names in _/etc/hosts_.

*WARMPOOL_NODE_SETUP*
	The site's script.

*WARMPOOL_MOUNT_1_NAME*, *WARMPOOL_MOUNT_1_POINT*, ...
	Each share of the pool, and where it goes.

The image may set these:

*SLURM_CONF*
	A file for slurmd to read, so that it does not ask the controller.

*WARMPOOL_CONTACT_SECONDS*
	How long to wait for the daemon's first answer; 120 by default.

*WARMPOOL_AGENT_OPTIONS*
	Further words for the agent's command line.

# SEE ALSO

*warmpool-agent*(8), *warmpool.conf*(5)
