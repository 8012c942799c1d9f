# Snakemake loads this by itself, and it overrides any --profile. So it holds nothing that a
# cluster's profile must control. Results are right without it; it only saves time and typing.
scheduler: greedy
rerun-triggers: [mtime] # each job's ticket covers its settings, code and data
rerun-incomplete: true
keep-going: true
force-use-threads: true # a rule only waits for the warm process, so it needs no process of its own
