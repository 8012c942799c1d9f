include: "workflow/Snakefile"


rule default:
    """An included file cannot set the default target."""
    input:
        all_results,
