"""For jobs that run, sbatchlint knows the variables and the tasks that Slurm gives them."""

from collections import Counter

from hypothesis import strategies as st

from sbatchlint import Options, lint_text
from sbatchlint.analysis.distributed.layout import layout_of
from sbatchlint.core.text import Kind
from sbatchlint.launch.events import Launch
from tests.support import examples, job_of, sample

NAMES = (
    "SLURM_NNODES SLURM_JOB_NUM_NODES SLURM_NTASKS SLURM_NPROCS SLURM_NTASKS_PER_NODE SLURM_GPUS "
    "SLURM_CPUS_PER_TASK SLURM_GPUS_ON_NODE SLURM_GPUS_PER_NODE SLURM_GPUS_PER_TASK SLURM_NODEID "
    "SLURM_PROCID SLURM_LOCALID SLURM_NTASKS_PER_GPU SLURM_CPUS_PER_GPU SLURM_ARRAY_TASK_ID"
).split()
REPORT = " ".join(f'"${name}"' for name in NAMES)


def some(*choices):
    return st.sampled_from(["", *choices])


JOBS = st.tuples(
    st.tuples(
        some("-N1", "-N2", "-N2", "-N3"),
        some(
            "-n1",
            "-n2",
            "-n4",
            "-n6",
            "--ntasks-per-node=1",
            "--ntasks-per-node=2",
            "-n4 --ntasks-per-node=2",
            "--ntasks-per-gpu=1",
        ),
        some(
            "--gres=gpu:2",
            "--gpus-per-node=2",
            "--gpus-per-node=a100:4",
            "--gpus=2",
            "--gpus-per-task=1",
        ),
        some("", "-c2", "--exclusive", "--cpus-per-gpu=2", "-c2 --hint=nomultithread"),
    ).map(" ".join),
    some(
        "",
        "-n1",
        "-n2",
        "-N1",
        "-N1 -n1",
        "--ntasks-per-node=1",
        "-N2 --ntasks-per-node=1",
        "-c1",
        "--gpus-per-task=1",
    ),
)


def wrong(launch, printed):
    """The variables whose values sbatchlint claims to know, and gets wrong."""
    for name, word, real in zip(NAMES, launch.argv[2:], printed.split("|")[1:], strict=False):
        claimed = word.value.without(Kind.UNSET, Kind.ABSENT).known
        if claimed is not None and claimed != real:
            yield f"{launch.argv[1].chars} {name}={real!r}, not {claimed!r}"


def test_generated_jobs(slurm, version):
    report = slurm.work / "report"
    report.write_text('#!/bin/bash\nIFS="|"; echo "$*|$SLURMD_NODENAME|$CUDA_VISIBLE_DEVICES"\n')
    report.chmod(0o755)
    disagreements, ran = [], 0
    for header, step in sample(JOBS, examples(12)):
        script = f"#!/bin/bash\n#SBATCH {header}\n./report batch {REPORT}\n"
        script += f"srun --immediate=5 {step} bash -c './report task {REPORT}'\n"
        if slurm.run("sbatch", "--test-only", script=script).returncode:
            continue
        done = slurm.run("sbatch", "--wait", "--output=ran.log", "--error=ran.err", script=script)
        batch, *tasks = (slurm.work / "ran.log").read_text().splitlines()
        job = job_of(script, slurm_version=version)
        in_batch, in_task = job.events(Launch)
        faults = list(wrong(in_batch, batch))
        found = lint_text(script, options=Options(isolated=True, slurm_version=version))
        if any(d.rule == "step/exceeds-job" for d in found) and not done.returncode:
            faults.append("the step does not fail")
        if not done.returncode:
            ran += 1
            faults += {fault for task in tasks for fault in wrong(in_task, task)}
            step, nodes = in_task.step, Counter(task.split("|")[-2] for task in tasks)
            sure = not step.one_node_assumed
            visible = layout_of(job, in_task).most_visible
            seen = {len(task.split("|")[-1].split(",")) for task in tasks}
            for what, claimed, real in (
                ("tasks", {step.tasks}, {len(tasks)}),
                ("nodes", {step.nodes}, {len(nodes)}),
                (
                    "tasks per node",
                    {step.tasks_per_node if step.even and sure else None},
                    set(nodes.values()),
                ),
                ("GPUs of a task", {step.gpus_per_task}, seen),
                ("GPUs in sight", {visible if job.allocation.even_gpus and sure else None}, seen),
            ):
                if claimed not in ({None}, real):
                    faults.append(f"{what}: {real}, not {claimed}")
        disagreements += [
            f"{header} | srun {script.split('=5 ')[1].split(' bash')[0]}: {fault}"
            for fault in faults
        ]
    print(f"{ran} jobs ran, {len(disagreements)} disagreements")
    assert not disagreements, "\n".join(disagreements)
    assert ran
