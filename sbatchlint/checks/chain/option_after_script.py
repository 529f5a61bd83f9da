from sbatchlint.analysis.script.submissions import (
    ignores_its_arguments,
    may_submit_more,
    sbatch_lines,
)
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, for_each
from sbatchlint.core.text import Arg
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Submission

# No program but Slurm's is likely to have these options.
_ONLY_SLURMS = frozenset(
    "--cpus-per-task --dependency --gres --mail-type --mem-per-cpu --ntasks-per-node --qos".split()
)
# A script may take these itself, so they count only if it never looks at its arguments.
_COMMON = frozenset(
    """
    --account --array --begin --constraint --error --exclude --exclusive --export --gpus
    --gpus-per-node --job-name --mem --nodelist --nodes --ntasks --output --partition --time
    -A -J -N -a -c -d -e -n -o -p -t
    """.split()
)

sbatch_rule = for_each(sbatch_lines)


@sbatch_rule("chain/option-after-script")
def option_after_script(job: Job, line: Submission) -> Findings:
    """sbatch's own options end at the script's name, so later ones have no effect on the job."""
    if not line.argv or not line.options.rest or line.options.rest[0].may_split:
        return
    if may_submit_more(line):
        return
    if line.options.rest[0].chars == ":":
        return  # The options of the next part of a heterogeneous job follow.
    names = _ONLY_SLURMS | _COMMON if ignores_its_arguments(line) else _ONLY_SLURMS
    for word in line.argv:
        name = word.chars.partition("=")[0]
        if name in names and not _states_the_default(word, line):
            yield Finding(
                message=f"sbatch ignores {name} here, and hands it to the script as an argument",
                at=word.span,
                related=[(line.options.rest[0].span, "sbatch's own options end here")],
                remedy=Remedy("move it before the script's name"),
            )
            return


def _states_the_default(word: Arg, line: Submission) -> bool:
    """sbatch hands the whole environment to the job unless it is told otherwise."""
    return word.chars == "--export=ALL" or (word.chars == "--export" and word is line.argv[-1])
