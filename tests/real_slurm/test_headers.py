"""sbatchlint and sbatch agree on whether a header is accepted, and on what it says."""

import re

from sbatchlint import Options, lint_text
from sbatchlint.slurm import values
from tests.real_slurm.headers import headers
from tests.support import examples, job_of, sample

# These depend on the cluster's nodes, which a header alone does not know. test_profile.py has them.
ABOUT_THE_CLUSTER = "Requested node configuration is not available|Node count specification invalid"


def refusals(script, version, claim="sbatch refuses"):
    found = lint_text(script, options=Options(isolated=True, slurm_version=version))
    return [diagnostic.message for diagnostic in found if re.search(claim, diagnostic.message)]


def shown(slurm, job_id):
    record = slurm.run("scontrol", "--oneliner", "show", "job", job_id).stdout.split("\n")[0]
    return dict(re.findall(r"(?:^| )([A-Za-z/:_]+)=(.*?)(?= [A-Z][A-Za-z/:_]+=|\s*$)", record))


def claims(job):
    """What sbatchlint says it knows, and how to read the same from `scontrol show job`."""
    request, allocation = job.request, job.allocation

    def gpus(text):
        return sum(entry.amount for entry in values.gres(text) if entry.name == "gpu")

    yield "TimeLimit", request.number("time"), values.minutes
    yield "JobName", request.text("job-name"), str
    yield "Features", request.text("constraint"), str
    yield "CPUs/Task", allocation.cpus_per_task, int
    yield "MinMemoryNode", request.number("mem"), megabytes
    yield "MinMemoryCPU", request.number("mem-per-cpu"), megabytes
    yield "TresPerJob", request.gpus("gpus"), gpus
    yield "TresPerTask", request.gpus("gpus-per-task"), gpus
    if "gpus-per-node" not in request:
        yield "TresPerNode", request.gpus("gres"), gpus
    if "nodes" in request and "," not in request.text("nodes"):  # of a list, it shows both ends
        yield "NumNodes", allocation.nodes, lambda text: int(text.split("-")[0])
    if not allocation.one_task_assumed:
        yield "NumTasks", allocation.tasks, int
    indices = request.array and sorted({index for part in request.array for index in part})
    yield "ArrayTaskId", indices, lambda text: [i for part in values.array(text) for i in part]


def megabytes(text):
    number, unit = re.fullmatch(r"([0-9.]+)([MG]?)", text).groups()
    return round(float(number) * (1024 if unit == "G" else 1))


def test_generated_headers(slurm, version):
    disagreements, accepted, refused, compared = [], 0, 0, 0
    for header in sample(headers(), examples(250)):
        script = header + "true\n"
        done = slurm.run("sbatch", "--hold", "--parsable", script=script)
        if done.returncode:
            refused += 1
            foreseen = refusals(script, version, "sbatch (refuses|misreads)")
            if not foreseen and not re.search(ABOUT_THE_CLUSTER, done.stderr):
                disagreements.append((header, done.stderr))
            continue
        accepted += 1
        record = shown(slurm, done.stdout.strip())
        slurm.run("scancel", done.stdout.strip())
        if ours := refusals(script, version):  # a held job skips the check that its tasks fit
            if not slurm.run("sbatch", "--test-only", script=script).returncode:
                disagreements.append((header, ours))
            continue
        for key, claimed, read in claims(job_of(script, slurm_version=version)):
            if claimed is not None:
                compared += 1
                if key not in record or read(record[key]) != claimed:
                    disagreements.append((header, f"{key}: {record.get(key)}, not {claimed}"))
    print(
        f"{accepted} accepted, {refused} refused, "
        f"{compared} values, {len(disagreements)} disagreements"
    )
    assert not disagreements, "\n".join(f"{header}  {why}" for header, why in disagreements[:40])
    assert accepted > refused / 4 and refused > accepted / 10


def test_pbs_headers(slurm, version):
    script = (
        "#!/bin/bash\n#SBATCH --nodes=1\n"
        "#PBS -l nodes=2:ppn=3:gpus=1,mem=2gb\ntrue\n#PBS -l walltime=1:30:00\n"
    )
    job_id = slurm.run("sbatch", "--hold", "--parsable", script=script).stdout.strip()
    record, job = shown(slurm, job_id), job_of(script, slurm_version=version)
    slurm.run("scancel", job_id)
    known = {key: (claimed, read(record[key])) for key, claimed, read in claims(job) if claimed}
    assert known == {
        "TimeLimit": (90, 90),
        "MinMemoryNode": (2048, 2048),
        "NumNodes": (2, 2),
        "NumTasks": (6, 6),
    }
    spelt = "gres/gpu:1" if version >= "23.11" else "gres:gpu:1"
    assert (record["TresPerNode"], job.allocation.gpus_per_node) == (spelt, 1)
