"""Keys as the API takes and shows them."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field

from gradepanel.values import Value
from gradepanel_service.infra.tables import accounts

DEFAULT_DAYS, MAX_DAYS = 365, 3650


class KeyRequest(Value):
    name: str = Field(description="The account. Keys of one name and role share their analyses")
    role: accounts.Role
    days: float | None = Field(default=DEFAULT_DAYS, gt=0, le=MAX_DAYS, description="Null never expires")


class Key(BaseModel):
    id: str
    name: str
    role: accounts.Role
    state: accounts.KeyState
    created_at: datetime
    expires_at: datetime | None

    @classmethod
    def of(cls, row: accounts.Key) -> Self:
        return cls(
            id=row.id,
            name=row.account.name,
            role=row.account.role,
            state=row.state,
            created_at=row.created_at,
            expires_at=row.expires_at,
        )


class KeyWithSecret(Key):
    key: str = Field(description="Shown this once")


class Keys(BaseModel):
    items: list[Key]
