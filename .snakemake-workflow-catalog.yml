usage:
  mandatory-flags:
    desc: >-
      Install foldwise beside Snakemake first, from the tag that you deploy: its rules import it.
      This flag spares each job a start of its own, which a module would otherwise get.
    flags: --force-use-threads
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
