"""`fabric run`, which hands its settings to torchrun (lightning/fabric/cli.py)."""

from __future__ import annotations

from sbatchlint.launch.flags import option_values
from sbatchlint.launch.model import Launcher, Program, Setting, default
from sbatchlint.launch.place import Place
from sbatchlint.shell.interpreter import Shell
from sbatchlint.text import Arg, Text


def fabric(place: Place, shell: Shell, argv: list[Arg]) -> Text:
    if len(argv) < 3 or argv[1].chars != "run":
        return place.record(shell, argv, Program("binary", argv))
    unknown = any(word.loose for word in argv)

    def setting(name: str, fallback: str) -> Setting:
        """Its flags may stand after the program too."""
        return option_values(argv[2:], name) or default(f"--{name}", None if unknown else fallback)

    devices = setting("devices", "1")
    launcher = Launcher(
        "fabric run", argv[1],
        devices if (devices.number or 0) > 0 else default(devices.flag, None),
        setting("num-nodes", "1"), "static", setting("node-rank", "0"),
        setting("main-address", "127.0.0.1"), setting("main-port", "29400"),
        uses_gpus=setting("accelerator", "").value.chars != "cpu",
    )  # fmt: skip
    script = [word for word in argv[2:] if word.chars.endswith(".py")]
    return place.record(shell, argv, Program("python", script), launcher)
