"""Puts the pinned browser libraries in the wheel, so that no page needs another host."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

VENDOR = "service/gradepanel_service/vendor"
FILES = {
    "swagger-ui-dist": (
        "swagger-ui.css",
        "swagger-ui-bundle.js",
        "*bundle.js.LICENSE.txt",
        "LICENSE",
        "NOTICE",
    ),
    "openseadragon": ("build/openseadragon/openseadragon.min.js", "LICENSE.txt"),
}
"""By npm package, the patterns of the files that are served, and of their licences."""


class BrowserLibraries(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        try:
            install_libraries(Path(self.root))
        except (OSError, subprocess.SubprocessError) as error:
            self.app.display_warning(f"Built without the browser libraries, which need npm: {error}")
        # The folder is in .gitignore, which would keep it out of the wheel.
        build_data["artifacts"].append(f"/{VENDOR}")


def install_libraries(root: Path) -> None:
    with tempfile.TemporaryDirectory() as workshop:
        for name in ("package.json", "package-lock.json", ".npmrc"):
            shutil.copy(root / name, workshop)
        subprocess.run(
            ["npm", "ci", "--omit=dev", "--no-audit", "--no-fund"], cwd=workshop, check=True, timeout=600
        )
        shutil.rmtree(root / VENDOR, ignore_errors=True)
        for package, patterns in FILES.items():
            source = Path(workshop, "node_modules", package)
            for path in (path for pattern in patterns for path in source.glob(pattern)):
                target = root / VENDOR / package / path.relative_to(source)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, target)
