# snakemake --profile profiles/slurm
# Copy this folder and adapt it to your site. docs/clusters.md explains each choice.
executor: slurm
jobs: 50
retries: 2 # memory and run time double on each
max-threads: 2 # raise it to what your nodes have; a job that asks for more never starts
latency-wait: 30
show-failed-logs: true
slurm-status-command: squeue # works without accounting
slurm-init-seconds-before-status-checks: 2
seconds-between-status-checks: 2
# set-scatter: {folds: 5} # spread each slow search over five jobs
# default-resources: {slurm_partition: short, slurm_account: my_lab}
