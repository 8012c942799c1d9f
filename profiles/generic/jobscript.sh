#!/bin/sh
# properties = {properties}
# Snakemake waits for a file that the line below leaves. So outlive the scheduler's first signal.
trap : TERM INT USR1 USR2 XCPU
{exec_job}
