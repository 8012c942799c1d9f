"""A study with its folder and its files."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from foldwise.config.settings import Study
from foldwise.errors import InputError, under_key
from foldwise.sources.location import (
    fetched_path,
    file_sha256,
    in_mirror,
    require_file,
    verify_checksum,
)


@dataclass(frozen=True)
class Workspace:
    """`data_file` is what `split` reads: the user's own file, or where a source is fetched to."""

    name: str
    study: Study
    folder: Path
    data_file: Path
    mirror: Path | None = None

    @classmethod
    def under(cls, root: Path, name: str, study: Study, mirror: Path | None = None) -> "Workspace":
        """In `root`'s results/ and resources/."""
        fetched = fetched_path(study.data)
        data_file = root / fetched if fetched else Path(str(study.data.path)).expanduser()
        return cls(name, study, root / "results" / name, data_file, mirror)

    @cached_property
    def at_hand(self) -> Path | None:
        """The data as it is now, if it can be had with no fetching."""
        local = in_mirror(self.study.data, self.mirror) or self.data_file
        return local if local.is_file() else None

    @cached_property
    def data_sha256(self) -> str | None:
        return file_sha256(self.at_hand) if self.at_hand else None

    def require_files(self, data_may_be_made: bool = False) -> None:
        source = self.study.data
        with under_key("data"):
            if source.path is not None and (self.at_hand or not data_may_be_made):
                self._require(self.data_file)
            if self.at_hand and source.sha256 not in (None, self.data_sha256):
                verify_checksum(self.at_hand, source.sha256)
        with under_key("predict"):
            if len(self.study.files_to_predict) < len(self.study.predict):
                raise InputError("two files have one name, and so would their predictions.")
            for path in self.study.files_to_predict.values():
                self._require(path)

    def _require(self, path: Path) -> None:
        require_file(path)
        if path.resolve().is_relative_to(self.folder.resolve()):
            raise InputError(f"{path} lies in the folder that this study rewrites. Move it out.")
