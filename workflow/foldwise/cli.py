"""The `foldwise` command."""

import argparse
import gc
import json
import os
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import foldwise
from foldwise.config.size import require_small
from foldwise.errors import InputError, exiting_on_faults
from foldwise.running.workers import usable_cores
from foldwise.sources.location import require_file
from foldwise.steps.code import PACKAGE, WORKFLOW
from foldwise.store.files import format_of
from foldwise.store.migrations import PREDICTS_OTHERWISE

PROFILES = next(
    home / "profiles" for home in (WORKFLOW, WORKFLOW.parent) if (home / "profiles").is_dir()
)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="foldwise",
        description=foldwise.__doc__,
    )
    parser.add_argument("--version", action="version", version=f"foldwise {version('foldwise')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str, epilog: str | None = None) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=text, description=text, epilog=epilog, allow_abbrev=False
        )

    run = command(
        "run",
        "compare models on a table, or run the studies of a config",
        "Other flags go to Snakemake, after FILE: --cores 4, --dry-run, --profile slurm, ...",
    )
    run.add_argument("file", metavar="FILE", help="a table, its URL, or a .yaml config")
    run.add_argument(
        "--target",
        action="extend",
        nargs="+",
        default=[],
        metavar="COLUMN",
        help="the table's column to predict; with several, each gets a study",
    )
    run.add_argument("--config", nargs="+", default=[], metavar="KEY=VALUE", help="more settings")
    run.add_argument("--profile", help="a Snakemake profile; `slurm` and `generic` are built in")
    init = command("init", "write a commented starter config")
    init.add_argument("folder", metavar="DIR", type=Path, nargs="?", default=Path())
    predict = command("predict", "predict for new rows, with intervals, as CSV")
    export = command("export", "write a folder that predicts without foldwise")
    refit = command("refit", "refit a study's saved models, as is needed after an upgrade")
    for one in (predict, export, refit):
        one.add_argument("folder", metavar="RESULTS", type=Path, help="such as results/houses")
    predict.add_argument("file", metavar="FILE", type=Path, help="the new rows")
    predict.add_argument(
        "--reasons", action="store_true", help="add a baseline, and each column's part"
    )
    export.add_argument("destination", metavar="DIR", type=Path, help="a new or empty folder")
    for one in (predict, export):
        one.add_argument("--model", metavar="NAME", help="by default final.model, or the winner")
    return parser


def _require_config(path: Path) -> None:
    """Snakemake's own message on a syntax error does not say where it is."""
    require_file(path)
    import yaml

    try:
        load = json.loads if path.suffix.lower() == ".json" else yaml.safe_load
        require_small(load(path.read_text(encoding="utf-8")))
    except InputError as error:
        raise InputError(error.message, str(path)) from None
    except RecursionError:
        raise InputError("the config is nested too deep.", str(path)) from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{line}not valid YAML: {error.problem}.", str(path)) from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"not valid YAML in UTF-8: {error}", str(path)) from None


def _literal(name: str | list[str]) -> str:
    """Quoted, so that Snakemake does not read a name such as 1.50 or [a] as something else."""
    return f" {json.dumps(name, ensure_ascii=False)} "  # it strips quotes that are outermost


def _run(arguments: argparse.Namespace, flags: list[str]) -> None:
    files = [name for name in arguments.target[1:] if name.startswith("results/")]
    targets, flags = [name for name in arguments.target if name not in files], [*files, *flags]
    given = {"target": targets if len(targets) > 1 else targets[0]} if targets else {}
    if Path(arguments.file).suffix.lower() in (".yaml", ".yml", ".json"):
        _require_config(Path(arguments.file))
        flags += ["--configfile", arguments.file]
    elif given or any(setting.startswith("target=") for setting in arguments.config):
        given["data"] = arguments.file
    else:
        raise InputError(
            f"name the column to predict: foldwise run {arguments.file} --target COLUMN"
        )
    settings = [f"{key}={_literal(value)}" for key, value in given.items()]
    if settings := settings + arguments.config:
        flags += ["--config", *settings]
    defaults = ["--snakefile", str(WORKFLOW / "Snakefile")]
    if profile := arguments.profile:
        built_in = PROFILES / profile
        flags += [
            "--profile",
            profile if Path(profile).exists() or not built_in.is_dir() else str(built_in),
        ]
    else:
        defaults += ["--cores", str(usable_cores())]  # a later --cores replaces it
    # The last default takes no value, so that it cannot swallow a target among the user's flags.
    defaults += ["--workflow-profile", str(PROFILES / "default"), "--keep-going"]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *defaults, *flags])


def _init(folder: Path) -> None:
    path = folder / "config.yaml"
    if path.exists():
        raise InputError(f"{path} exists already, and was left as it is.")
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(PACKAGE / "starter.yaml", path)
    print(f"Wrote {path}. Name your data in it, then in that folder: foldwise run config.yaml")


def _predict(folder: Path, file: Path, name: str | None, reasons: bool) -> None:
    from foldwise.predicting.in_use import ModelInUse, side_by_side
    from foldwise.store.study import StoredStudy
    from foldwise.store.tables import write_csv

    require_file(file)
    model = ModelInUse(StoredStudy(folder), name, usable_cores())
    predictions = side_by_side(*model.for_file(file, reasons))
    sys.stderr.writelines(f"{line}\n" for line in (*model.left_out, *model.remarks))
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as output:
        write_csv(predictions, output)


def _export(folder: Path, destination: Path, name: str | None) -> None:
    from foldwise.predicting.export import export
    from foldwise.store.study import StoredStudy

    name = export(StoredStudy(folder), destination, name, usable_cores())
    print(f"Exported {name}. {destination / 'README.md'} says how to use it.")


def _refit(folder: Path) -> None:
    from foldwise.fitting.refitting import refit
    from foldwise.store.study import StoredStudy

    stored = StoredStudy(folder)
    refit(stored, usable_cores())
    print(f"Refitted the models in {folder}.")
    for since, fixes in PREDICTS_OTHERWISE.items():
        if format_of(folder / "summary.json") <= since:
            print(f"They predict as before, with the same intervals, except that {fixes}.")


def main() -> None:
    gc.set_threshold(200_000)  # importing scikit-learn makes many objects and no garbage
    parser = _parser()
    arguments, flags = parser.parse_known_args()
    if flags and arguments.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(flags)}")
    with exiting_on_faults():
        try:
            match arguments.command:
                case "run":
                    _run(arguments, flags)
                case "init":
                    _init(arguments.folder)
                case "predict":
                    _predict(arguments.folder, arguments.file, arguments.model, arguments.reasons)
                case "export":
                    _export(arguments.folder, arguments.destination, arguments.model)
                case "refit":
                    _refit(arguments.folder)
        except BrokenPipeError:  # the reader, such as `head`, has seen enough
            os._exit(0)
    gc.freeze()  # or Python would look through every library's objects on its way out
