"""What a user says about a table whose columns or grades do not explain themselves."""

from pydantic import Field

from gradepanel.values import Value


class TableLayout(Value):
    """What a user says about a table's layout.

    A `ROLE_column` names the column with that role, if it is not called by the role's own name.
    """

    sheet: str | None = None
    case_column: str | None = None
    patient_column: str | None = None
    rater_column: str | None = None
    grade_column: str | None = None
    consensus_column: str | None = None
    split_column: str | None = None
    slides_column: str | None = None
    rater_patterns: tuple[str, ...] = Field(default=(), description="Globs for a wide table's rater columns")
    ignore_columns: tuple[str, ...] = Field(default=(), description="Globs for columns that get no role")
    vote_counts: bool = Field(default=False, description="Columns called by grades count their votes")
    codes: dict[str, str] = Field(default_factory=dict, description='Such as {"0": "not rated", "1": "NDBE"}')

    def named_columns(self) -> dict[str, str]:
        """Return the names of the columns that the user gave, by role."""
        return {key.removesuffix("_column"): name for key, name in self if name and key.endswith("_column")}
