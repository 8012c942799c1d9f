# snakemake --profile profiles/generic
# For any scheduler that has a submit command. Copy this folder, and keep your site's two lines.
executor: cluster-generic
jobs: 50
retries: 2 # memory and run time double on each
max-threads: 2 # raise it to what your nodes have; a job that asks for more never starts
latency-wait: 30
show-failed-logs: true
seconds-between-status-checks: 2
jobscript: jobscript.sh

# Slurm
cluster-generic-submit-cmd: sbatch --parsable --cpus-per-task {threads} --mem {resources.mem_mb} --time {resources.runtime} --output .snakemake/log/job-%j.out
cluster-generic-cancel-cmd: scancel

# PBS Pro and OpenPBS
# cluster-generic-submit-cmd: qsub -V -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime=$(({resources.runtime} * 60)) -j oe -o .snakemake/log/
# cluster-generic-cancel-cmd: qdel

# Grid Engine, where memory is per slot and the parallel environment's name is your site's
# cluster-generic-submit-cmd: qsub -terse -V -cwd -notify -S /bin/sh -pe smp {threads} -l h_vmem=$(({resources.mem_mb} / {threads}))M -l h_rt=$(({resources.runtime} * 60)) -j y -o .snakemake/log/
# cluster-generic-cancel-cmd: qdel

# LSF, whose answer is no bare job id, so cancel with bkill yourself
# cluster-generic-submit-cmd: bsub -n {threads} -R "span[hosts=1] rusage[mem={resources.mem_mb}]" -W {resources.runtime} -o .snakemake/log/job-%J.out
