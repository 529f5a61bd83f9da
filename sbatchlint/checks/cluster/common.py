"""What the rules of this group share."""

from sbatchlint.checks.kit import needs
from sbatchlint.checks.kit.needs import Prerequisite
from sbatchlint.cluster.profile import Profile
from sbatchlint.core.severity import Severity
from sbatchlint.job.model import Job

# With --clusters, the job goes to a cluster that the profile does not describe.
NEEDS = (needs.PROFILE, Prerequisite(lambda job: "clusters" not in job.request))
# With a wrong name, which nodes and limits apply is not known.
WRONG_NAME = ("cluster/unknown-name", "gpu/model-conflict")


def profile_of(job: Job) -> Profile:
    assert job.profile, "a rule of this group must have NEEDS"
    return job.profile


def ceiling(job: Job) -> Severity:
    """A built-in profile may be out of date, so it never gives an error."""
    return Severity.WARNING if profile_of(job).built_in else Severity.ERROR


def assumed_partition(job: Job) -> str:
    eligible = job.eligible
    return f"the default partition, {eligible.partitions[0].name}" if eligible.assumed else ""


def partition_names(job: Job) -> str:
    return f"partition {', '.join(partition.name for partition in job.eligible.partitions)}"


def destination(job: Job) -> str:
    """The job's partitions, or the whole cluster if the site picks among them."""
    is_chosen = "partition" in job.request or job.eligible.assumed
    return partition_names(job) if is_chosen else profile_of(job).name


def asks_cpu_nodes_for_gpus(job: Job) -> bool:
    pool = job.eligible.pool
    has_no_gpus = bool(pool) and all(node.gpus() == 0 for node in pool)
    return bool(job.request.gpu_options) and has_no_gpus and not job.eligible.nodes
