#!/bin/bash
# Times every exchange mode on an input's own problem, across two nodes.
#
#     sbatch [--account=A --partition=P --nodes=N --ntasks=N] compare.sbatch INPUT [halolab options]
#
# Flags before the script override those below. $HALOLAB is the program, if it is not on PATH.
# $HALOLAB_LAUNCHER replaces "srun --mpi=pmi2", for example by "mpiexec" or "srun --mpi=pmix".
# In a job array, %a in an argument is the task's index.
#
#SBATCH --job-name=halolab-compare
#SBATCH --nodes=2
#SBATCH --exclusive  # a neighbour's job would be in the timings
#SBATCH --time=00:15:00
#SBATCH --output=%x-%j.log

threads=${SLURM_CPUS_PER_TASK:-1}
export OMP_NUM_THREADS=$threads

# The default is 2 tasks a node. As a line above, --ntasks would overrule your --ntasks-per-node.
if [[ -z ${!SLURM_NTASKS*} ]]; then
  tasks=$((SLURM_CPUS_ON_NODE / threads < 2 ? SLURM_CPUS_ON_NODE / threads : 2))
  export SLURM_NTASKS=$((tasks * SLURM_JOB_NUM_NODES))
  export SLURM_TASKS_PER_NODE="$tasks(x$SLURM_JOB_NUM_NODES)"
fi

# Each task is bound to its own CPUs, if this Slurm gives a job CPUs of its own.
read -ra launcher <<<"${HALOLAB_LAUNCHER:-srun --mpi=pmi2}"
if [[ ${launcher[0]} == *srun ]]; then
  # Not for mpiexec, which has srun start one task a node, with the CPUs of all its ranks.
  export SRUN_CPUS_PER_TASK=$threads SLURM_CPU_BIND=cores
elif scontrol show config | grep -qE '^TaskPlugin .*(affinity|cgroup)'; then
  export HYDRA_BINDING=core:$threads
fi

# Only a bound task may bind its threads: OpenMP would put all the others on the same first CPUs.
if ((threads > 1)); then
  # shellcheck disable=SC2016
  launcher+=(sh -c '[ "$(env -u OMP_NUM_THREADS nproc)" -gt "$OMP_NUM_THREADS" ] ||
    export OMP_PLACES=cores OMP_PROC_BIND=close; exec "$@"' sh)
fi

[[ -z $SLURM_ARRAY_TASK_ID ]] || set -- "${@//%a/$SLURM_ARRAY_TASK_ID}"
"${launcher[@]}" "${HALOLAB:-halolab}" compare "$@"
