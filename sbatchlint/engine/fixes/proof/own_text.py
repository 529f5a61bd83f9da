"""Whether a script reads its own text, as one does that keeps its data below an `exit`.

To such a script, a comment or the number of a line may be input. As with variables, the text is
searched, so that commands count too which the walk never reached.
"""

import os.path
import re
from functools import lru_cache

from sbatchlint.core.source import Source
from sbatchlint.job.embedded import holders
from sbatchlint.job.model import Job

_OWN_PATH = r"\$0|\$\{0[}:]|\$BASH_SOURCE|\$\{BASH_SOURCE(?:\[\w*\])?[}:]|\bbatch_script\b"
# In each of these, the script's path is not opened, or its text is only kept for the record.
_READS_NOTHING = (
    r"(?<!\S)#(?![^\n]{0,200}['\"]).*|^[ \t]*#.*",
    r"awk\b[^'\n]{0,200}'[^']*'",  # There, `$0` is the line of input.
    r"\b(?:dirname|basename) [^)`;|\n]*",
    r"\[ [^\n(`]{0,200} \]",
    r"(?:^|[;{]|&&|\|\|)[ \t]*(?:cat|cp|echo|printf|sbatch) (?:[^|;(`\n]|\$\(date)*$",
)


def reads_its_own_text(source: Source, job: Job) -> bool:
    """In a manual or a Python program, only the job's own part of the file is a script."""
    is_a_part = holders.is_manual(source.path) or holders.is_python(source.path)
    code = job.script.text.chars if is_a_part else source.chars
    return _opens_itself(code, os.path.basename(source.path))


@lru_cache(maxsize=1)
def _opens_itself(code: str, name: str) -> bool:
    for pattern in _READS_NOTHING:
        code = re.sub(pattern, "", code, flags=re.M)
    # A name without a suffix, such as `run`, may be any word unless it stands in a path.
    before_the_name = r"(?<![\w.-])" if "." in name else "/"
    by_name = rf"{before_the_name}{re.escape(name)}(?![\w./-])"
    return re.search(f"{_OWN_PATH}|{by_name}", code) is not None
