"""header/: directives that sbatch accepts, and that do nothing or something else."""

from sbatchlint.checks.kit.signs import Sign, some_request
from sbatchlint.slurm.request import Request


def _log_has(part: str) -> Sign:
    return lambda job: any(part in log.chars for log in job.request.among("output", "error"))


def _has_shell_syntax(request: Request) -> bool:
    return not {"$", "`", "~"}.isdisjoint("".join(option.chars for option in request.all))


SIGNS: dict[str, Sign] = {
    "ignored-directive": lambda job: job.ignored or job.script.damage,
    "log-folder": _log_has("/"),
    "log-pattern": _log_has("%"),
    "repeated-option": some_request(lambda request: len(request.all) > len(request.given)),
    "shared-log": lambda job: job.request.array,
    "short-time": lambda job: (job.request.text("time") or "").count(":") == 1,
    "too-few-tasks": some_request(lambda request: "ntasks" in request),
    "unexpanded-variable": some_request(_has_shell_syntax),
}
