/* Rank 0 prints the host of every rank, which it can know only if they have all been in touch. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum {
    RANK_LIMIT = 8,
    HOST_SIZE = 64,
};

int main(int argc, char **argv)
{
    char hosts[RANK_LIMIT][HOST_SIZE];
    char own[HOST_SIZE] = "";
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size > RANK_LIMIT || gethostname(own, sizeof own - 1) < 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Gather(own, HOST_SIZE, MPI_CHAR, hosts, HOST_SIZE, MPI_CHAR, 0, MPI_COMM_WORLD);
    for (int i = 0; rank == 0 && i < size; i++)
        puts(hosts[i]);
    return MPI_Finalize();
}
