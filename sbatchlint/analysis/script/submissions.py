"""The sbatch lines that concern a job, and what the submitted script does with its arguments."""

import re

from sbatchlint.job.model import Job
from sbatchlint.launch.events import Submission, Submitter

# A parameter, or a construct that reads the parameters without naming them.
_READS_ARGUMENTS = r"\$\{?[!#]?[1-9@*#]|\bgetopts\b|\bfor \w+ *(?:;|\n|do\b)|\bsys\.argv|argparse"
_HANDS_THEM_ON = r"""\b(?:sbatch|srun) +"?\$"""


def sbatch_lines(job: Job) -> list[Submission]:
    """The line that submits the job, and those by which it submits others, or itself again."""
    lines = [job.submission, *job.events(Submission)]
    return [line for line in lines if line and line.submitter is Submitter.SBATCH]


def ignores_its_arguments(submission: Submission) -> bool:
    """Whether the script was read, and has no way to look at the words after its name."""
    script = submission.script
    return script is not None and not re.search(_READS_ARGUMENTS, script.chars)


def may_submit_more(submission: Submission) -> bool:
    """Whether the script may hand its arguments on to another Slurm command."""
    script = submission.script
    return script is not None and bool(re.search(_HANDS_THEM_ON, script.chars))
