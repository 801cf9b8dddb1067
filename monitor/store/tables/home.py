"""Facts about the installation as a whole."""

from sqlalchemy.orm import Mapped

from monitor.store.columns import Id, Secret, TableBase


class Home(TableBase):
    """The installation's single row. Decrypting it verifies the key before anything is written."""

    __tablename__ = "home"

    id: Mapped[Id]
    digest_key: Mapped[Secret]
