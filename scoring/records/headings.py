"""What a column's heading says of it, in the main languages. The values decide wherever they can."""

import re
from functools import cache

NAME = """name names surname firstname lastname fullname forename username user login customer client employee
    patient contact company vorname nachname kunde firma nom prénom prenom société nombre apellido apellidos
    cliente empresa nome cognome sobrenome naam voornaam achternaam имя фамилия фио 姓名 氏名 名前"""
PHONE = """phone telephone tel mobile cell fax msisdn telefon handy téléphone teléfono telefono telefone telefoon
    телефон"""
AMOUNT = """amount salary pay bonus balance price cost total value revenue sales income budget fee limit quantity
    qty betrag gehalt preis umsatz montant salaire prix importe salario precio importo stipendio prezzo valor
    bedrag"""
EMAIL = "email mail courriel correo"
IDENTIFIER = "id no nr number account key code ref nummer numéro número konto"
DATE = "date born birth dob datum fecha"
EVENT = """joined since created updated modified opened closed signed hired started start ended end due renewal renews
    expiry expires ordered paid shipped delivered"""  # may head a date
_OTHER = """password address street city town country department title role status type
    notes description category team"""

_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")  # splits camelCase and snake_case


def heading_says(heading: str, words: str) -> bool:
    """Whether it has one of these words."""
    return not _listed(words).isdisjoint(word.lower() for word in _WORD.findall(heading))


def is_known_heading(cell: str) -> bool:
    is_plain = len(cell.split()) <= 3 and not re.search(r"[@\d]", cell)
    return is_plain and any(
        heading_says(cell, words) for words in (NAME, PHONE, AMOUNT, EMAIL, IDENTIFIER, DATE, _OTHER)
    )


@cache
def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())
