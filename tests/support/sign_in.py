"""Signing in as a browser does, without one."""

import re

PASSWORD = "a few words for the tests"


def token_in(page):
    return re.search(r'name="csrf_token" value="(\w+)"', page.text)[1]


def sign_in(client, name, password=PASSWORD, **fields):
    """The answer to the form. The client keeps the cookie."""
    form = {"name": name, "password": password, "csrf_token": token_in(client.get("/sign-in"))}
    return client.post("/sign-in", data=form | fields)
