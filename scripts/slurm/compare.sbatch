#!/bin/bash
# Times every exchange mode on an input's own problem, across two nodes.
#
#     sbatch [--account=A --partition=P --nodes=N --ntasks=N] compare.sbatch INPUT [halolab options]
#
# Flags before the script override those below. $HALOLAB is the program, if it is not on PATH.
# $HALOLAB_LAUNCHER replaces "srun --mpi=pmi2", for example by "mpiexec" or "srun --mpi=pmix".
#
#SBATCH --job-name=halolab-compare
#SBATCH --nodes=2
#SBATCH --ntasks=4
#SBATCH --exclusive  # a neighbour's job would be in the timings
#SBATCH --time=00:15:00
#SBATCH --output=%x-%j.log

# One thread for each of a task's CPUs, and each task bound to its own, under srun or mpiexec.
threads=${SLURM_CPUS_PER_TASK:-1}
export OMP_NUM_THREADS=$threads OMP_PLACES=cores OMP_PROC_BIND=close
read -ra launcher <<<"${HALOLAB_LAUNCHER:-srun --mpi=pmi2}"
if [[ ${launcher[0]} == *srun ]]; then
  export SRUN_CPUS_PER_TASK=$threads SLURM_CPU_BIND=cores
else  # mpiexec has srun start one task a node, and that task needs the CPUs of all its ranks
  export HYDRA_BINDING=core:$threads
fi

"${launcher[@]}" "${HALOLAB:-halolab}" compare "$@"
