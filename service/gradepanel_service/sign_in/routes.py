from typing import Annotated

from fastapi import APIRouter, Depends, Request

from gradepanel_service.context import TheService
from gradepanel_service.keys.permissions import Admin, Reviewer
from gradepanel_service.problems import documented
from gradepanel_service.sign_in import accounts, credentials
from gradepanel_service.sign_in.schemas import (
    Account,
    AccountRequest,
    Accounts,
    AccountWithPassword,
    PasswordChange,
    PasswordChoice,
)
from gradepanel_service.sign_in.tables import MAX_ADDRESS_LENGTH
from gradepanel_service.text import Line

router = APIRouter(prefix="/v1", tags=["accounts"], responses=documented(401, 403, 422, 503))


async def _address(request: Request) -> str:
    return request.client.host[:MAX_ADDRESS_LENGTH] if request.client else ""


ClientAddress = Annotated[str, Depends(_address)]


@router.post("/accounts", status_code=201, responses=documented(409))
def create_account(admin: Admin, service: TheService, asked: AccountRequest) -> AccountWithPassword:
    """Make an account that can sign in to the pages."""
    return accounts.add_account(service.database, admin, asked)


@router.get("/accounts")
def list_accounts(_: Admin, service: TheService) -> Accounts:
    """People's and systems', oldest first."""
    return Accounts(items=accounts.all_accounts(service.database))


@router.post("/accounts/{id}/reset", responses=documented(404, 409))
def reset_password(admin: Admin, service: TheService, id: Line, asked: PasswordChoice) -> AccountWithPassword:
    """Replace the password, end the account's sessions, and forget its failed attempts."""
    return accounts.reset_password(service.database, admin, id, asked.password)


@router.post("/accounts/{id}/disable", responses=documented(404, 409))
def disable_account(admin: Admin, service: TheService, id: Line) -> Account:
    """End its sessions, and refuse its password and its keys. Its reads and analyses stay."""
    return accounts.set_disabled(service.database, admin, id, True)


@router.post("/accounts/{id}/enable", responses=documented(404))
def enable_account(admin: Admin, service: TheService, id: Line) -> Account:
    """Accept its password and its keys again."""
    return accounts.set_disabled(service.database, admin, id, False)


@router.put("/account/password", status_code=204, responses=documented(429))
def change_password(
    account: Reviewer, service: TheService, change: PasswordChange, address: ClientAddress
) -> None:
    """Change your own password, which ends all your sessions."""
    credentials.change_password(service.database, account, change, address)
