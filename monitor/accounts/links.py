"""One-time links: to make the first account, to choose a password, or just to sign in."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from monitor.accounts import credentials, users
from monitor.accounts.access import visible_to
from monitor.accounts.credentials import CredentialInfo, CredentialKind
from monitor.accounts.users import Account
from monitor.errors import NotFoundError, SeepageError
from monitor.store.database import Store
from monitor.store.tables.accounts import Credential, User

_LINK_KINDS = (CredentialKind.FIRST_ACCOUNT, CredentialKind.PASSWORD, CredentialKind.SIGN_IN)
_SPENT = "This link has been used, or has expired."


def first_account_link(store: Store) -> str | None:
    """Returns the path of a link that creates the first account, or None once there is one."""
    return None if users.list_accounts(store) else _link(store, CredentialKind.FIRST_ACCOUNT, None)


def password_link(store: Store, account: Account) -> str:
    return _link(store, CredentialKind.PASSWORD, account.id)


def new_invitation(store: Store, account: Account, by: Account) -> str:
    """Returns a new link for a user who has not taken theirs up. Whoever holds it could enter as that user."""
    if not account.invited:
        raise SeepageError(
            f"{account.name} has taken up the invitation. On the server, `seepage user reset` gives a new link."
        )
    with store.read() as session:
        if not visible_to(session, account.id) <= visible_to(session, by.id):
            raise SeepageError(
                f"{account.name} is named in a profile that you may not see, so only `seepage user reset`, on the "
                "server, can give a new link."
            )
    return password_link(store, account)


def sign_in_link(store: Store, account: Account) -> str:
    return _link(store, CredentialKind.SIGN_IN, account.id)


def inspect(store: Store, code: str) -> CredentialInfo:
    if link := credentials.find(store, code, *_LINK_KINDS):
        return link
    raise NotFoundError(_SPENT)


def redeem(store: Store, code: str, name: str = "", password: str = "") -> Account:
    """Uses up a link and returns its account. A refused name or password leaves the link valid."""
    link = inspect(store, code)
    password_hash = None if link.kind is CredentialKind.SIGN_IN else users.hash_password(password)
    with store.write() as session:
        if not session.scalar(delete(Credential).filter_by(digest=store.digest(code)).returning(Credential.id)):
            raise NotFoundError(_SPENT)
        if link.account is None:
            return _first_account(store, session, name, password_hash)
        user = session.get_one(User, link.account.id)
        if password_hash:
            user.password_hash = password_hash
        return Account.of(user)


def _first_account(store: Store, session: Session, name: str, password_hash: str | None) -> Account:
    if session.scalar(select(User.id).limit(1)):
        raise NotFoundError(_SPENT)
    return users.insert(store, session, name, password_hash, admin=True)


def _link(store: Store, kind: CredentialKind, user_id: int | None) -> str:
    with store.write() as session:
        session.execute(delete(Credential).filter_by(kind=kind, user_id=user_id))
    # The code goes in the query, which the access log leaves out.
    return "/link?code=" + credentials.issue(store, kind, user_id)
