"""Options that several commands share, declared once as the fields of a dataclass."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

Command = Callable[..., None]


def option_group(name: str, group: type) -> Callable[[Command], Command]:
    """Return a decorator that shows Typer the fields of `group` in place of a command's parameter `name`."""
    fields = inspect.signature(group).parameters

    def decorate(command: Command) -> Command:
        own = inspect.signature(command, eval_str=True).parameters
        # The prefix keeps them apart from the command's own parameters.
        added = [field.replace(name=f"{name}_{key}") for key, field in fields.items()]
        kept = [parameter for key, parameter in own.items() if key != name]
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*kept, *added)]

        @functools.wraps(command)
        def with_group(**values: Any) -> None:
            gathered = group(**{key: values.pop(f"{name}_{key}") for key in fields})
            command(**values, **{name: gathered})

        with_group.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_group.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_group

    return decorate
