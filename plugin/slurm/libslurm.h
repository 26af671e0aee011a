/* libslurm.h - libslurm's headers, with the differences between releases smoothed over */
#ifndef WARMPOOL_SLURM_LIBSLURM_H
#define WARMPOOL_SLURM_LIBSLURM_H

/* From 26.05 this keeps the calls that take a plain job id. */
#define SLURM_BACKWARD_COMPAT 1

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

#if !defined(CR_MEMORY) && SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 5, 0)
#define CR_MEMORY SELECT_MEMORY
#endif

#endif
