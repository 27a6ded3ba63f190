"""A route's permission is the type of one of its parameters."""

from collections.abc import Callable
from typing import Annotated, get_args

from fastapi import Depends, Security
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from gradepanel_service.context import TheService
from gradepanel_service.keys.issuing import account_of
from gradepanel_service.keys.tables import Account, Role
from gradepanel_service.problems import Problem

_BEARER = HTTPBearer(auto_error=False, scheme_name="key", description="From `gradepanel keys create`")


def _one_of(*roles: Role) -> Callable[..., Account]:
    def permitted(
        service: TheService,
        # The scopes only carry the roles into the OpenAPI document.
        given: Annotated[HTTPAuthorizationCredentials | None, Security(_BEARER, scopes=roles)],
    ) -> Account:
        account = account_of(service.database, given.credentials if given else None)
        if account.role not in roles:
            detail = f"This key's role is {account.role}. The route needs one of: {', '.join(roles)}."
            raise Problem(403, "forbidden", detail)
        return account

    return permitted


Submitter = Annotated[Account, Depends(_one_of("lis", "pathologist", "admin"))]
Reader = Annotated[Account, Depends(_one_of("lis", "pathologist", "admin"))]
Custodian = Annotated[Account, Depends(_one_of("lis", "admin"))]
Operator = Annotated[Account, Depends(_one_of("ops", "admin"))]
Admin = Annotated[Account, Depends(_one_of("admin"))]
AnyRole = Annotated[Account, Depends(_one_of(*get_args(Role)))]
