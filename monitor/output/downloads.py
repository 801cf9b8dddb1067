"""A file made in memory, for a browser to fetch or a command to save."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from monitor.errors import SeepageError


@dataclass(frozen=True)
class Download:
    name: str  # of ids and dates alone, since browsers and proxies log it
    media_type: str
    data: bytes = field(repr=False)

    def save(self, place: Path) -> Path:
        """Writes it to a path, or into a folder, readable only by its owner. It never replaces a file."""
        path = place / self.name if place.is_dir() else place
        try:
            with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(self.data)
        except FileExistsError:
            raise SeepageError(f"{path} exists already. Move it, or choose another name.") from None
        return path
