"""Where a study's data and results are."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from foldwise.study.config import file_stem
from foldwise.study.errors import InputError, concerning, suggest
from foldwise.study.location import fetched_path, file_sha256, in_mirror, verify_checksum
from foldwise.study.settings import Study


@dataclass(frozen=True)
class Places:
    """`root` is the working directory, or below it the prefix of a Snakemake module."""

    name: str
    study: Study
    mirror: Path | None
    root: Path = Path()

    @property
    def folder(self) -> Path:
        return self.root / "results" / self.name

    @property
    def data_file(self) -> Path:
        """The file that `split` reads."""
        fetched = fetched_path(self.study.data)
        return self.root / fetched if fetched else Path(str(self.study.data.path)).expanduser()

    @cached_property
    def at_hand(self) -> Path | None:
        """The data as it is now, if it can be had with no fetching."""
        local = in_mirror(self.study.data, self.mirror) or self.data_file
        return local if local.is_file() else None

    @cached_property
    def data_sha256(self) -> str | None:
        return file_sha256(self.at_hand) if self.at_hand else None

    @property
    def files_to_predict(self) -> dict[str, Path]:
        return {file_stem(path): Path(path).expanduser() for path in self.study.predict}

    def require_files(self, data_may_be_made: bool = False) -> None:
        source = self.study.data
        with concerning("data"):
            if source.path is not None and (self.at_hand or not data_may_be_made):
                self._require(self.data_file)
            if self.at_hand and source.sha256 not in (None, self.data_sha256):
                verify_checksum(self.at_hand, source.sha256)
        with concerning("predict"):
            if len(self.files_to_predict) < len(self.study.predict):
                raise InputError("two files have one name, and so would their predictions.")
            for path in self.files_to_predict.values():
                self._require(path)

    def _require(self, path: Path) -> None:
        require_file(path)
        if path.resolve().is_relative_to(self.folder.resolve()):
            raise InputError(f"{path} lies in the folder that this study rewrites. Move it out.")


def require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the file that holds the table.")
    if not path.is_file():
        nearby = [entry.name for entry in path.parent.glob("*.*") if entry.name[0] != "."]
        offer = suggest(path.name, nearby)
        advice = offer if offer.endswith("?") else f"A relative path starts in {Path.cwd()}."
        raise InputError(f"no file '{path}'. {advice}")
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
