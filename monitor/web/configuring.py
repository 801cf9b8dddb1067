"""Changes settings from the dashboard: in the home's config file, and in the running service."""

from collections.abc import Mapping

from dotenv import set_key

from monitor.errors import SeepageError
from monitor.settings import CONFIG_FILE, Settings, checked_settings, config_text, fixed_settings, variable


def change_settings(settings: Settings, written: Mapping[str, str]) -> None:
    """Values are spelt as in the config file. Nothing changes unless all are valid."""
    for name, value in written.items():
        if name in fixed_settings():
            raise SeepageError(f"{variable(name)} is set in the service's environment. Change it there.")
        if not value.isprintable() or "${" in value:  # the file would not give it back as it was
            raise SeepageError(f"Bad setting. {variable(name)} holds characters that the config file cannot.")
    checked, path = checked_settings(written), settings.home / CONFIG_FILE
    path.touch(mode=0o600)
    if (utf8 := config_text(path).encode()) != path.read_bytes():  # as an editor on Windows may save it
        path.write_bytes(utf8)
    for name, value in written.items():
        set_key(path, variable(name), value)
        setattr(settings, name, getattr(checked, name))
