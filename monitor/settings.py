"""Every setting, declared once. Each is read from the environment, or under the same name from the home's config."""

import os
from collections.abc import Mapping
from datetime import time
from io import StringIO
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import platformdirs
from dotenv import dotenv_values, set_key
from dotenv.parser import parse_stream
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from monitor.errors import SeepageError

CONFIG_FILE = "seepage.env"


def _split(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _socks(url: SecretStr) -> SecretStr:
    if not url.get_secret_value().startswith(("socks5://", "socks5h://")):
        raise ValueError("it must begin with socks5://")
    return url


SocksUrl = Annotated[SecretStr, AfterValidator(_socks)]
Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]
Networks = Annotated[tuple[IPv4Network | IPv6Network, ...], NoDecode, BeforeValidator(_split)]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SEEPAGE_", env_ignore_empty=True, hide_input_in_errors=True)

    home: Path = Field(platformdirs.user_data_path("seepage"), description="Holds the database, key and config.")
    database_url: SecretStr | None = Field(None, description="A PostgreSQL database to use in place of SQLite.")
    key_file: UserPath | None = Field(None, description="Where the encryption key is kept, if not in the home.")
    model_folder: UserPath | None = Field(None, description="Holds the embedding models, if not the user's cache.")
    translations: bool = Field(True, description="`false` looks for no translations, and needs no large model.")

    sources: Names = Field(("ddgs",), description="Sources that take queries, separated by commas.")
    searxng_url: str | None = Field(None, description="Your own SearXNG.")
    brave_key: SecretStr | None = Field(None, description="Key for Brave's search API.")
    serper_key: SecretStr | None = Field(None, description="Key for Serper.")
    github_token: SecretStr | None = Field(None, description="Token for GitHub's code and issue search.")
    ddgs_backends: Names = Field(("duckduckgo",), description="The search engines that `ddgs` asks.")
    searxng_direct: bool = Field(False, description="`true` reaches your SearXNG without the proxy.")
    result_pages: int = Field(1, ge=1, le=10, description="Pages of results for each query. Each costs a search.")
    query_budget: int = Field(100, ge=0, description="Searches a day for each source.")

    polite_delay: float = Field(2, ge=0, description="Seconds between requests to one host, sources included.")
    proxy: SecretStr | None = Field(None, description="An HTTP or SOCKS5 proxy for sources and crawler alike.")
    tor_proxy: SocksUrl | None = Field(None, description="Your Tor, as `socks5://127.0.0.1:9050`, for onion addresses.")
    obey_robots: bool = Field(True, description="`false` fetches what robots.txt forbids.")
    fetch_timeout: float = Field(60, gt=0, description="Seconds for one whole reply.")
    user_agent: str | None = Field(None, description="What the crawler calls itself. By default it names nobody.")
    allow_networks: Networks = Field((), description="Non-public networks that the crawler may reach.")
    public_web: bool = Field(True, description="`false` confines sources and crawler to those networks.")

    scan_minutes: float = Field(240, gt=0, description="How long a scan waits for slow hosts and long archives.")
    link_budget: int = Field(1000, ge=0, description="Links that one scan follows from pages that resemble a profile.")
    site_budget: int = Field(10_000, ge=1, description="Pages that one scan fetches from each watched site.")
    render_budget: int = Field(200, ge=0, description="Pages that one scan, poll or check shows to the browser.")
    picture_budget: int = Field(1000, ge=0, description="New pictures a scan reads, for searches and for each watch.")
    keep_days: int = Field(30, ge=0, description="How long clear pages are kept.")
    keep_megabytes: int = Field(1024, ge=0, description="How much of clear pages is kept; the oldest go first.")
    history_days: int = Field(365, ge=1, description="How long scans, their searches and quiet reports are kept.")

    timezone: ZoneInfo = Field(ZoneInfo("UTC"), description="The zone of the daily times, such as `Europe/Berlin`.")
    scan_time: time = Field(time(2), description="When the daily scan starts.")
    report_time: time = Field(time(7), description="When the daily report is made.")

    listen: str = Field("127.0.0.1", description="The address that the dashboard listens on.")
    port: int = Field(8470, ge=0, le=65535, description="The dashboard's port.")
    base_url: HttpUrl | None = Field(None, description="Where people reach the dashboard, if through a proxy.")
    trusted_proxies: Names = Field(("127.0.0.1",), description="Whose X-Forwarded headers the dashboard believes.")

    oidc_issuer: str | None = Field(None, description="Your OpenID Connect provider's issuer, to sign in through it.")
    oidc_client_id: str | None = Field(None, validate_default=True, description="Seepage's client id at the provider.")
    oidc_client_secret: SecretStr | None = Field(None, description="That client's secret.")
    oidc_scopes: Names = Field(("email", "profile"), description="The scopes to ask for, beside `openid`.")
    oidc_name_claim: str = Field("email", description="The claim that holds a user's name. `email` must be verified.")
    oidc_groups: Names = Field((), description="Admit these groups' members, and only them, without an invitation.")

    @field_validator("oidc_issuer")
    @classmethod
    def _issuer_is_confidential(cls, issuer: str | None) -> str | None:
        if issuer and not is_confidential_url(issuer):
            raise ValueError("it must begin with https://")
        return issuer

    @field_validator("oidc_client_id")
    @classmethod
    def _issuer_has_a_client(cls, client_id: str | None, given: ValidationInfo) -> str | None:
        if given.data.get("oidc_issuer") and not client_id:
            raise ValueError("it is needed with an issuer")
        return client_id

    def link(self, path: str) -> str:
        """Returns the absolute URL of a dashboard page, for a mail or a terminal."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.listen, self.listen)
        local = f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"
        return str(self.base_url or local).rstrip("/") + path


def is_confidential_url(url: str) -> bool:
    """Whether a request to it is hidden from the network: by TLS, or by staying on this machine."""
    parts = urlsplit(url)
    return parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in ("127.0.0.1", "::1", "localhost"))


def variable(name: str) -> str:
    return f"SEEPAGE_{name.upper()}"


def fixed_settings() -> set[str]:
    """Returns the names of the settings given in the environment, which the config file cannot override."""
    return {name for name in Settings.model_fields if os.environ.get(variable(name))}


def load_settings() -> Settings:
    home = Path(os.environ.get("SEEPAGE_HOME") or Settings.model_fields["home"].default).expanduser()
    written, fixed = _read_config(home / CONFIG_FILE), fixed_settings()
    return checked_settings({name: value for name, value in written.items() if name not in fixed} | {"home": home})


def checked_settings(written: Mapping[str, Any]) -> Settings:
    try:
        return Settings(**written)
    except ValidationError as error:
        faults = (f"{variable(str(fault['loc'][0]))}: {fault['msg']}" for fault in error.errors())
        raise SeepageError(f"Bad setting. {'; '.join(faults)}") from None


def config_text(path: Path) -> str:
    if not path.exists():
        return ""
    from crawler.formats import Unreadable
    from crawler.formats.decoding import decode

    try:
        return decode(path.read_bytes())
    except Unreadable as error:
        raise SeepageError(f"{path} cannot be read: {error}") from None


def _read_config(path: Path) -> dict[str, str]:
    """Parses the config file. A bad line is an error, since it may be the one that sets the proxy."""
    text, names = config_text(path), {variable(name): name for name in Settings.model_fields}
    for line in parse_stream(StringIO(text)):
        empty_lines_before = line.original.string.removesuffix(line.original.string.lstrip()).count("\n")
        place = f"{path}, line {line.original.line + empty_lines_before}"
        if line.error or (line.key and line.value is None):
            raise SeepageError(f"{place}: write NAME=VALUE, and close any quotation mark.")
        if line.key and line.key.upper() not in names:
            raise SeepageError(f"{place}: there is no setting {line.key}.")
        if line.key and line.value and names[line.key.upper()] == "home":
            raise SeepageError(f"{place}: only the environment can set SEEPAGE_HOME, since this file is in the home.")
    return {names[key.upper()]: value for key, value in dotenv_values(stream=StringIO(text)).items() if value}


def change_settings(settings: Settings, written: Mapping[str, str]) -> None:
    """Saves values to the config file and applies them to `settings`. Nothing changes unless all are valid."""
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
