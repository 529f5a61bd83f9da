from sbatchlint.checks.cluster.common import NEEDS, WRONG_NAME, assumed_partition, ceiling
from sbatchlint.checks.kit import edits, labels
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.cluster.fit import shortfall
from sbatchlint.job.model import Job
from sbatchlint.slurm.getopt import OptionUse


@job_rule(
    "cluster/does-not-fit", needs=NEEDS, explained_by=[*WRONG_NAME, "cluster/wrong-partition"]
)
def does_not_fit(job: Job) -> Findings:
    """sbatch refuses a job that the nodes which it can get are too small or too few for."""
    nodes = job.eligible.nodes
    short = shortfall(job.request, job.allocation, nodes) if nodes else None
    if short:
        first, *others = short.options
        yield Finding(
            message=short.message,
            at=first.span,
            related=labels.options(others),
            remedy=_ask_for_less(first, short.most),
            at_most=ceiling(job),
            assumes=assumed_partition(job),
        )


def _ask_for_less(option: OptionUse, most: str | None) -> Remedy:
    if not most:
        return Remedy("ask for less, or for more nodes")
    # With fewer CPUs the same work only takes longer. With less of anything else, it may fail.
    changes = [edits.set_count(option, most)] if option.name == "cpus-per-task" else []
    return Remedy(f"ask for at most {most} on a node", changes)
