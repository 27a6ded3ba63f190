"""What a user says about a table whose columns or grades do not explain themselves."""

from pydantic import Field

from gradepanel.values import Value


class TableLayout(Value):
    """`case` to `slides` each name the column with that role, if it is not called by the role's own name."""

    sheet: str | None = None
    case: str | None = None
    patient: str | None = None
    rater: str | None = None
    grade: str | None = None
    consensus: str | None = None
    split: str | None = None
    slides: str | None = None
    raters: tuple[str, ...] = Field(default=(), description="Glob patterns for a wide table's rater columns")
    ignore: tuple[str, ...] = Field(default=(), description="Glob patterns for columns that get no role")
    codes: dict[str, str] = Field(default_factory=dict, description='Such as {"0": "not rated", "1": "NDBE"}')
