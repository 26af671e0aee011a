/* run.h - one seed of the fault simulation */
#ifndef WARMPOOL_SIM_RUN_H
#define WARMPOOL_SIM_RUN_H

#include <stdio.h>

#include "control/controller.h"

/* The numbers are those of doc/simulation.md. */
enum rule {
    RULE_NONE,
    RULE_ONE_TO_ONE,
    RULE_BUSY_VMS,
    RULE_SHRINKING,
    RULE_SETTLING,
    RULE_OBSERVATIONS,
    RULE_OWNERSHIP,
    RULE_JOBS,
    RULE_SIMULATION, /* the simulation itself could not go on */
};

struct world;

struct run_options {
    FILE *trace; /* may be NULL */
    /* May be NULL. It sees each plan before the checks and the models do. */
    void (*tamper)(void *context, const struct world *world, struct plan *plan);
    void *context;
};

struct outcome {
    enum rule broken;
    double at; /* seconds from the start */
    char text[512];
    int jobs;
    int excused; /* jobs lost for a cause outside warmpool */
    long steps;  /* of the controller */
};

struct outcome run_seed(uint64_t seed, const struct run_options *options);
/* Static. */
const char *rule_text(enum rule rule);

#endif
