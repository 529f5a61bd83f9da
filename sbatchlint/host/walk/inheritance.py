"""The variables that a job gets from the shell that submits it."""

import re
from collections.abc import Mapping

from sbatchlint.core.text import Text, computed, hole
from sbatchlint.slurm.environment import NEEDS_OPTION
from sbatchlint.slurm.request import Request

_OF_THE_USER = ("HOME", "USER", "LOGNAME")  # A job has these whatever is exported.
# Slurm, the shell or a site's prolog sets these anew on the compute node.
_SET_ANEW = (
    r"(?:SLURM|SBATCH|SRUN|BASH|SSH|XDG_RUNTIME|_)\w*|TMP|TMPDIR|TEMP|TEMPDIR|HOST|HOSTNAME"
    r"|PWD|OLDPWD|SHLVL|SHELLOPTS|IFS|\w*(?:VISIBLE_DEVICES|LOCAL_?SCRATCH|SCRATCH_LOCAL)"
)
# A value that is never known cannot end up in a message.
_SECRET = r"(?i)TOKEN|KEY|SECRET|PASSW|CREDENTIAL|AUTH|PROXY|_URL|_URI"


def inherits_all(request: Request) -> bool:
    if request.among("export-file", "get-user-env"):
        return False
    exported = (request.text("export") or "").upper().split(",")
    return "export" not in request or "ALL" in exported


def names_what_it_inherits(request: Request) -> bool:
    """Whether `--export` says in full which of the submitting shell's variables the job gets."""
    listed = request.text("export")
    return bool(listed) and "$" not in str(listed) and not request.among("export-file")


def is_set_anew(name: str) -> bool:
    return name != "_LMFILES_" and bool(re.fullmatch(_SET_ANEW, name))


def value_in_the_job(name: str, value: str) -> Text:
    """What is known of a value that the login shell or a module has given a variable."""
    return hole() if is_set_anew(name) or re.search(_SECRET, name) else computed(value)


def inherited_values(variables: Mapping[str, str], request: Request) -> dict[str, Text | None]:
    values: dict[str, Text | None] = {}
    if not inherits_all(request):
        wanted = (*_OF_THE_USER, *(request.text("export") or "").split(","))
        variables = {name: variables[name] for name in wanted if name in variables}
    elif variables:
        values["PYTHONPATH"] = None  # It is known to be unset, unless it is among the variables.
    for name, value in variables.items():
        if name.isidentifier() and not is_set_anew(name):
            values[name] = value_in_the_job(name, value)
        elif name in NEEDS_OPTION:  # A shell inside another job passes it on.
            values[name] = hole()
    return values
