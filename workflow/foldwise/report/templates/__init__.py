"""The page's templates. As a package's files, they count in the digest of whatever imports it."""

from pathlib import Path

TEMPLATES = Path(__file__).parent
