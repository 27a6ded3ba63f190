from datetime import datetime

from sqlalchemy import ForeignKey, String, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradepanel_service.database.base import CreatedAt, RowNumber, Table
from gradepanel_service.keys.tables import Account

MAX_ADDRESS_LENGTH = 64


class Password(Table):
    """An account that has one can sign in."""

    __tablename__ = "passwords"

    number: Mapped[RowNumber]
    account_number: Mapped[int] = mapped_column(ForeignKey(Account.number), unique=True)
    folded_name: Mapped[str] = mapped_column(Text, unique=True)
    """The form asks for no role and ignores case, so this is unique where the account's name need not be."""
    argon2: Mapped[str] = mapped_column(Text)

    account: Mapped[Account] = relationship(lazy="joined", innerjoin=True)


class BrowserSession(Table):
    __tablename__ = "browser_sessions"

    number: Mapped[RowNumber]
    account_number: Mapped[int] = mapped_column(ForeignKey(Account.number), index=True)
    sha256: Mapped[str] = mapped_column(String(64), unique=True)
    created_at: Mapped[CreatedAt]
    used_at: Mapped[datetime]

    account: Mapped[Account] = relationship(lazy="joined", innerjoin=True)


class Attempt(Table):
    """A recent try at a password, which failed or is being checked."""

    __tablename__ = "sign_in_attempts"

    number: Mapped[RowNumber]
    name_sha256: Mapped[str] = mapped_column(String(64), index=True)
    """Of whatever was typed as the name, which now and then is a password."""
    address: Mapped[str] = mapped_column(String(MAX_ADDRESS_LENGTH), index=True)
    created_at: Mapped[CreatedAt] = mapped_column(index=True)
