usage:
  mandatory-flags:
    desc: Run Snakemake from the environment that environment.yml describes.
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
