"""Facts about the installation as a whole."""

from sqlalchemy.orm import Mapped

from monitor.store.columns import Id, Secret, TableBase


class Home(TableBase):
    """One row. Decrypting it proves the key right before anything is written with a wrong one."""

    __tablename__ = "home"

    id: Mapped[Id]
    digest_key: Mapped[Secret]
