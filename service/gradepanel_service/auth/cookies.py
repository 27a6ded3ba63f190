"""Our cookies. Scripts can't read them, and they go when the browser closes."""

from dataclasses import dataclass

from fastapi import Request, Response


def is_https(request: Request) -> bool:
    # Whoever sends this header falsely only makes their own cookie stricter, so any proxy is believed.
    forwarded = request.headers.get("X-Forwarded-Proto", "").partition(",")[0].strip().lower()
    return "https" in (request.scope["scheme"], forwarded)


@dataclass(frozen=True)
class Cookie:
    name: str

    def read(self, request: Request) -> str | None:
        return request.cookies.get(self._name_for(request)) or None

    def write(self, request: Request, response: Response, value: str) -> None:
        # Strict would sign a reader out of every link that a LIS opens.
        response.set_cookie(
            self._name_for(request), value, secure=is_https(request), httponly=True, samesite="lax"
        )

    def delete(self, request: Request, response: Response) -> None:
        response.delete_cookie(self._name_for(request), secure=is_https(request), httponly=True)

    def _name_for(self, request: Request) -> str:
        # With the prefix, a browser lets no other host of the hospital's domain set it.
        return f"__Host-{self.name}" if is_https(request) else self.name


SESSION = Cookie("gradepanel_session")
SIGN_IN_FORM = Cookie("gradepanel_sign_in")
"""Stands in for the session, so that the sign-in form can have a CSRF token too."""
