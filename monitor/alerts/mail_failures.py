"""Explains why mail was not sent. Apprise warns only of a "connection error", and logs the cause for debugging."""

import re

_EXPLANATIONS = {
    r"CERTIFICATE_VERIFY_FAILED.*mismatch": "The server's certificate is for another name. Use that name in the URL.",
    r"CERTIFICATE_VERIFY_FAILED": (
        "The server's certificate is not trusted. If a private authority signed it, name its file in SSL_CERT_FILE."
    ),
    r"WRONG_VERSION_NUMBER|RECORD_LAYER_FAILURE": (
        "That port does not start with TLS. Leave out mode=ssl to use STARTTLS, or give the port for TLS, usually 465."
    ),
    r"STARTTLS extension not supported": (
        "The server offers no STARTTLS on that port, so nothing was sent. Try port 587, or mailto:// for no encryption."
    ),
    r"\b5\d\d\b.*(STARTTLS|Encryption required)": "The server wants encryption. Begin the URL with mailtos://.",
    r"AUTH extension not supported": (
        "The server offers no login on this connection. Begin the URL with mailtos://, or leave out user and password."
    ),
    r"\b53[45]\b": "The server refused the user name or the password.",
    r"\b530\b": "The server wants a login. Put USER:PASSWORD@ before the host.",
    r"unexpectedly closed": "The server sent no greeting. If that port starts with TLS, use mailtos:// with mode=ssl.",
    r"Connection refused": "Nothing listens on that host and port.",
    r"timed out": "The server did not answer in time. Check its host and port, and any firewall between.",
    r"Errno -[235]\b": "The server's name could not be looked up.",
}


def explain(logged: list[str]) -> str | None:
    """Returns the remedy and the cause, from the messages that Apprise logged, if they hold a cause."""
    causes = [message.partition("Exception: ")[2] for message in logged if "Exception: " in message]
    if not causes:
        return None
    known = (words for pattern, words in _EXPLANATIONS.items() if re.search(pattern, causes[0], re.IGNORECASE))
    return f"{next(known, 'The server did not take the mail.')} The error was: {causes[0]}"
