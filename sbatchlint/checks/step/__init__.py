"""step/: srun lines and background commands, against the job that they run in."""

from sbatchlint.checks.kit import needs
from sbatchlint.checks.kit.signs import Sign, some_event, some_launch, some_srun, written_somewhere
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch, SrunCall


def _may_start_a_shell(job: Job) -> bool:
    return any(
        launch.argv[0].chars.endswith("sh") or any(w.chars == "shell" for w in launch.argv[1:3])
        for launch in job.events(Launch)
    )


SIGNS: dict[str, Sign] = {
    "assignment-as-program": some_srun(lambda call: call.command and "=" in call.command[0].chars),
    "cpus-not-inherited": needs.slurm_before("23.11").is_met,
    "eats-loop-input": some_srun(lambda call: call.loop_input is not None),
    "exceeds-job": some_srun(lambda call: call.step.request.all),
    "export-none": some_srun(lambda call: call.cleared_by),
    "ignored-tasks-per-node": some_srun(lambda call: call.step.ignores_tasks_per_node),
    "interactive-shell": _may_start_a_shell,
    "missing-wait": some_launch(lambda launch: launch.background),
    "same-rank": written_somewhere("procid", "nodeid", "localid"),
    "shell-command": some_event(SrunCall),
    "waits-for-memory": some_srun(lambda call: call.background),
}
