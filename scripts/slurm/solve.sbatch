#!/bin/bash
# Solves an input, however long it takes: before each time limit the job writes a checkpoint and
# puts itself back in the queue. A workload has no checkpoint, so it must end within one limit.
#
#     sbatch [--account=A --partition=P --nodes=N --ntasks=N] solve.sbatch INPUT [halolab options]
#
# Flags before the script override those below. $HALOLAB is the program, if it is not on PATH.
# $HALOLAB_LAUNCHER replaces "srun --mpi=pmi2", for example by "mpiexec" or "srun --mpi=pmix".
# In a job array, %a in an argument is the task's index.
#
#SBATCH --job-name=halolab-solve
#SBATCH --mincpus=4
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120  # the seconds that a checkpoint may take
#SBATCH --requeue
#SBATCH --output=%x-%j.log
#SBATCH --open-mode=append

threads=${SLURM_CPUS_PER_TASK:-1}
export OMP_NUM_THREADS=$threads

# The default is 4 tasks a node. As a line above, --ntasks would overrule your --ntasks-per-node.
if [[ -z ${!SLURM_NTASKS*} ]]; then
  tasks=$((SLURM_CPUS_ON_NODE / threads < 4 ? SLURM_CPUS_ON_NODE / threads : 4))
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

# The first argument that is neither an option nor an option's value.
input_among() {
  while [[ $1 == -* ]]; do
    case $1 in
      --restart | --timings | --quiet | --kokkos-* | --*=*) ;;
      *) shift ;;
    esac
    shift
  done
  printf '%s' "$1"
}

# One task of an array has the array's own id, which scontrol would take for all its tasks.
job=$SLURM_JOB_ID
if [[ $SLURM_ARRAY_TASK_ID ]]; then
  job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  # An output is named after its input, so tasks that vary anything else would share one.
  input=$(input_among "$@")
  input=${input##*/}
  if [[ $* == *%a* && $input != *%a* ]]; then
    set -- --set "output.file=${input%.*}-%a.out.h5" "$@"
  fi
  set -- "${@//%a/$SLURM_ARRAY_TASK_ID}"
fi

# The run's report says how it ended. mpiexec's exit code may not, once it has had a signal.
report=
previous=
for argument; do
  [[ $previous == --json ]] && report=$argument
  [[ $argument == --json=* ]] && report=${argument#*=}
  previous=$argument
done
own_report=$(mktemp) || exit
trap 'rm -f "$own_report"' EXIT
exec 3>&1
if [[ -z $report ]]; then
  report=$own_report
  set -- --json "$report" "$@"
elif [[ $report == - ]]; then
  report=$own_report
  exec 3>"$report"
  trap 'cat "$own_report"; rm -f "$own_report"' EXIT
fi
read_report() { [[ -f $report && $report != /dev/* ]] && cat -- "$report"; }
earlier=$(read_report)

# Slurm's signals may not reach ranks that mpiexec started, so they come here and are passed on.
# scancel sends SIGTERM. Outlive it, or Slurm would kill the ranks in mid-checkpoint.
signalled=false cancelled=false
trap 'signalled=true; kill -USR1 $!' USR1
trap 'signalled=true cancelled=true; kill -USR1 $!' TERM

# In the background, or the traps would wait for it to end. Each signal cuts `wait` short.
"${launcher[@]}" "${HALOLAB:-halolab}" run --restart "$@" >&3 &
while kill -0 $! 2>/dev/null; do wait $!; done
wait $!
code=$?

latest=$(read_report)
# Neither an earlier turn's report counts, nor one that another job wrote under the same name.
[[ $latest != "$earlier" && $latest == *"\"job_id\": \"$SLURM_JOB_ID\""* ]] || latest=
reported() { grep -qE "^  \"$1\": $2" <<<"$latest"; }
if [[ $latest == *"; the checkpoint was saved in "* ]]; then  # where no next turn would find it
  code=1
elif reported status '"interrupted"' && ! reported checkpoint null; then
  code=75
elif reported errors '\[$'; then  # the list is not empty
  code=1
elif reported status '"interrupted"'; then
  code=75
elif reported status '"(not-converged|diverged)"'; then
  code=3
elif ((code == 0)) && $signalled && [[ -z $latest ]]; then
  echo "solve.sbatch: the run was signalled, and no report says that it finished" >&2
  code=1
fi

if ((code == 75)) && ! $cancelled; then
  if reported checkpoint null; then
    echo "solve.sbatch: without a checkpoint every turn would start afresh, so this job is not" \
      "requeued; raise --time" >&2
  elif reported restarted_at "$(sed -n 's/^  "iterations": //p' <<<"$latest")\$"; then
    echo "solve.sbatch: this turn made no iteration, so it is not requeued; raise --time" >&2
  else
    scontrol requeue "$job"
  fi
fi
exit $code
