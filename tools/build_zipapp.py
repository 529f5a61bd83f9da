"""Builds sbatchlint as one file that needs only Python: python tools/build_zipapp.py [OUTPUT]"""

import shutil
import subprocess
import sys
import tempfile
import zipapp
from pathlib import Path

ROOT = Path(__file__).parent.parent
OLDEST = "3.10"
ISOLATED = "/usr/bin/env -S python3 -I"


def build(output):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", name]
        subprocess.run([*pip, ROOT, "tomli"], check=True)  # tomli is for Python 3.10
        shutil.rmtree(folder / "bin")
        for compiled in [*folder.rglob("*.so"), *folder.rglob("*.pyd")]:
            compiled.unlink()  # Python cannot load these from a zip, and each has a pure twin
        (folder / "__main__.py").write_text(
            "import sys\n"
            f"if sys.version_info < ({OLDEST.replace('.', ', ')}):\n"
            f"    sys.exit('sbatchlint needs Python {OLDEST} or newer')\n"
            "from sbatchlint.cli import main\n"
            "main()\n"
        )
        # Bytecode for this Python saves compiling at every start. Any other falls back to source.
        quiet = ["-q", "-b", "--invalidation-mode", "unchecked-hash"]
        subprocess.run([sys.executable, "-m", "compileall", *quiet, name], check=True)
        output.parent.mkdir(parents=True, exist_ok=True)
        zipapp.create_archive(folder, output, interpreter=ISOLATED, compressed=True)


if __name__ == "__main__":
    build(Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "dist/sbatchlint.pyz"))
