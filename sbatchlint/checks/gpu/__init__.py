"""gpu/: how many GPUs a job asks for, in which form, and of which model."""

from sbatchlint.analysis.requests import gpus_not_per_node
from sbatchlint.checks.kit.signs import Sign, some_request
from sbatchlint.job.model import Job


def _may_need_a_better_model(job: Job) -> bool:
    request = job.request
    return bool(job.profile or request.gpu_models or "constraint" in request)


SIGNS: dict[str, Sign] = {
    "account-model": lambda job: "@" in (job.request.text("account") or ""),
    "conflicting-counts": some_request(lambda asked: "gres" in asked and "gpus-per-node" in asked),
    "mixed-models": lambda job: job.profile,
    "model-conflict": lambda job: job.request.gpu_models and "constraint" in job.request,
    "model-dependent": lambda job: not job.request.among("constraint", "partition"),
    "model-too-old": _may_need_a_better_model,
    "prefer-per-node": gpus_not_per_node,
    "require-model": lambda job: not (job.request.gpu_models or "constraint" in job.request),
    "respell-gres": lambda job: "gres" in job.request,
    "uneven-nodes": gpus_not_per_node,
}
