"""What an operator can set, each as a GRADEPANEL_* environment variable."""

from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from gradepanel.errors import GradepanelError, first_problem

MEGABYTE = 10**6

Device = Literal["auto", "cuda", "cpu"]


class SetupError(GradepanelError):
    """The service can't start as it has been set up."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="GRADEPANEL_", env_ignore_empty=True, frozen=True, allow_inf_nan=False
    )

    home: Path = Path(".gradepanel")
    models: Path = Path("models")
    database_url: SecretStr | None = None
    device: Device = "auto"
    max_upload_mb: float = Field(default=32_000, gt=0)
    upload_silence_s: float = Field(default=60, gt=0)
    grading_timeout_s: float = Field(default=3600, gt=0)
    grading_memory_mb: float = Field(default=16_000, gt=0)
    worker_silence_s: float = Field(default=10, ge=3)

    @field_validator("home", "models")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()


def load_settings(device: Device | None = None) -> Settings:
    try:
        return Settings(device=device) if device else Settings()
    except ValidationError as error:
        name, _, problem = first_problem(error).partition(": ")
        raise SetupError(f"GRADEPANEL_{name.upper()}: {problem}.") from error
