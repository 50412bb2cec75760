"""halolab-sweep: scaling studies, on this machine or as Slurm jobs."""
