#!/bin/bash
# Solves an input, however long it takes: before each time limit the job writes a checkpoint and
# puts itself back in the queue.
#
#     sbatch [--account=A --partition=P --nodes=N --ntasks=N] solve.sbatch INPUT [halolab options]
#
# Flags before the script override those below. $HALOLAB is the program, if it is not on PATH.
# $HALOLAB_LAUNCHER replaces "srun --mpi=pmi2", for example by "mpiexec" or "srun --mpi=pmix".
#
#SBATCH --job-name=halolab-solve
#SBATCH --ntasks=4
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120  # the seconds that a checkpoint may take
#SBATCH --requeue
#SBATCH --output=%x-%j.log
#SBATCH --open-mode=append

# One thread for each of a task's CPUs, and each task bound to its own, under srun or mpiexec.
threads=${SLURM_CPUS_PER_TASK:-1}
export OMP_NUM_THREADS=$threads OMP_PLACES=cores OMP_PROC_BIND=close
read -ra launcher <<<"${HALOLAB_LAUNCHER:-srun --mpi=pmi2}"
if [[ ${launcher[0]} == *srun ]]; then
  export SRUN_CPUS_PER_TASK=$threads SLURM_CPU_BIND=cores
else  # mpiexec has srun start one task a node, and that task needs the CPUs of all its ranks
  export HYDRA_BINDING=core:$threads
fi

# scancel sends SIGTERM. Outlive it, or Slurm would kill the ranks in mid-checkpoint.
cancelled=false
trap 'cancelled=true' TERM

"${launcher[@]}" "${HALOLAB:-halolab}" run --restart "$@"
code=$?

# 75 means interrupted, with a checkpoint written.
if ((code == 75)) && ! $cancelled; then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit $code
