"""env/: variables that are empty or wrong where the script uses them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sbatchlint.checks import edits, labels
from sbatchlint.checks.finding import Finding, Mend
from sbatchlint.job import Job
from sbatchlint.launch.layout import chosen_devices, lay_out
from sbatchlint.launch.model import THREAD_COUNTS, Launch, Started
from sbatchlint.severity import Severity
from sbatchlint.shell.trace import Assigned, Entered, Operand, Sourced
from sbatchlint.slurm.allocation import product
from sbatchlint.slurm.environment import DROPPED, NEEDS_OPTION, VARIABLES
from sbatchlint.spelling import counted, nearest
from sbatchlint.text import Kind, Note, Span, Text

# What a login, a site or a module commonly provides.
_USUAL = (
    r"_.*|(?:SLURM|PBS|SBATCH|EBROOT|EBVERSION|CUDA|CONDA|VSC|LMOD|XDG|NCCL|OMPI|PMI|HF|WANDB|PET|LD|BASH|TACC|IDR|PYTHON).*"
    r"|.*(?:HOME|SCRATCH|WORK|STORE|TMPDIR|PROJECT|ROOT|PREFIX|USER|PATH|TOKEN|KEY).*"
    r"|TMP|TEMP|PWD|OLDPWD|LOGNAME|HOSTNAME|SHELL|LANG|DISPLAY|VIRTUAL_ENV|CFS|DSDIR|DATA|GROUP"
)
_INSTEAD = {"SLURM_GPUS_PER_NODE": "SLURM_GPUS_ON_NODE", "SLURM_GPUS": "SLURM_GPUS_ON_NODE"}


def _uses(job: Job) -> Iterator[Text]:
    """The values that matter: arguments of work that is sure to run, exports and arithmetic."""
    for event in job.trace.events:
        if isinstance(event, Started):
            options = event.argv[: len(event.argv) - len(event.command)]
            yield from (word.value for word in options if event.certain)
        elif isinstance(event, Launch) and event.works and event.certain:
            optional = event.program.kind == "unknown"  # a generic launcher passes on what it has
            yield from (word.value for word in event.argv if not (optional and word.vanishes))
        elif isinstance(event, Operand) or (
            isinstance(event, Assigned) and event.exported and event.certain
        ):
            yield event.value


def _empty(job: Job) -> dict[str, Note]:
    """The first use of each variable that has no value, unless the script is ready for that."""
    found: dict[str, Note] = {}
    for value in _uses(job):
        for note in value.holes():
            if note.kind in (Kind.UNSET, Kind.ABSENT) and note.name not in job.trace.tested:
                found.setdefault(note.name, note)
    return found


def _span(note: Note) -> Span | None:
    return note.source.span if note.source else None


def _renamed(job: Job, note: Note, name: str) -> Mend:
    """Every use of the variable in the script."""
    text = job.script.text
    uses = re.finditer(rf"(?<=[${{(]){re.escape(note.name)}\b", text.chars)
    return Mend(f"use {name}", [edits.replace(text[use.start() : use.end()], name) for use in uses])


def empty_variables(job: Job) -> Iterator[Finding]:
    rendezvous = {
        note.name
        for launch in job.launches
        if launch.launcher and (launch.launcher.node_range or (2, 2))[1] > 1
        for note in launch.launcher.address.value.holes()
    }
    options = set()  # the lack of one may empty several variables
    for name, note in _empty(job).items():
        if (
            note.withheld
            and name not in rendezvous
            and (name in VARIABLES or not re.fullmatch(_USUAL, name))
        ):
            yield _not_exported(note, note.withheld)
        elif note.withheld or _is_dropped(job, name):
            continue
        elif name in NEEDS_OPTION:
            yield from () if NEEDS_OPTION[name] in options else _unset(job, note)
            options.add(NEEDS_OPTION[name])
        elif name.startswith("SLURM"):
            yield from _misspelt(job, note)


def pass_on(note: Note, assignment: Text) -> Mend:
    """For a variable that the script has, and a process that it starts has not."""
    if note.exported:
        return Mend("pass it into the container or the step, or let the batch shell expand it")
    span = assignment[:1].typed if assignment.chars.startswith(f"{note.name}=") else None
    return Mend(f"export {note.name}", [(span and Span(span.start, span.start), "export ")])


def _not_exported(note: Note, assignment: Text) -> Finding:
    mend = pass_on(note, assignment)
    message = f"{note.name} is empty here: it is not passed on to this process"
    related = (
        [(assignment.span, "set for the script only")] if assignment is not note.source else []
    )
    return Finding("env/not-exported", message, (_span(note), ""), mend, related)


def _unset(job: Job, note: Note) -> Iterator[Finding]:
    request, option = job.request, NEEDS_OPTION[note.name]
    by_name = rf"--{option}\b" + (
        r"|sbatch.* -a\b|%a|(?i:array job|job array)" if option == "array" else ""
    )
    if (
        re.search(by_name, re.sub(r"(?m)^[^#\n]*", "", job.script.text.chars))
        and not job.submission
    ):
        return  # a comment says that the option comes at submission
    sized = (
        request.gpu_options
        if "gpu" in option
        else request.among(
            "nodes", "ntasks", "ntasks-per-node", "cpus-per-task", "cpus-per-gpu", "time", "gres"
        )
    )
    if not sized:
        return  # the header leaves all that to the command line
    mend = Mend(f"add --{option} to the header, or give a default: ${{{note.name}:-1}}")
    if note.name in _INSTEAD and (job.allocation.nodes == 1 or note.name != "SLURM_GPUS"):
        mend = _renamed(job, note, _INSTEAD[note.name])
    message = f"{note.name} is empty: Slurm sets it only for a job with --{option}"
    related = labels.gpus(job) if "gpu" in option else []
    yield Finding(
        "env/unset-slurm-variable",
        message,
        (_span(note), ""),
        mend,
        related,
        assumes=f"that --{option} is not given on the command line",
    )


def _is_dropped(job: Job, name: str) -> bool:
    """Whether the job may meet a release that leaves it out although the option is given."""
    return (
        name in DROPPED and NEEDS_OPTION[name] in job.request and DROPPED[name] <= job.versions[-1]
    )


def dropped(job: Job) -> Iterator[Finding]:
    for name, since in DROPPED.items():
        if not _is_dropped(job, name) or job.mentions(rf"\b{name}:?[-=?+]|-[nvz] \W*{name}"):
            continue  # the script sets it, tests it or has a default
        origins = (origin for value in _uses(job) for origin in value.origins)
        if note := next((o for o in origins if isinstance(o, Note) and o.name == name), None):
            option = job.request.given[NEEDS_OPTION[name]]
            yield Finding(
                "env/unset-slurm-variable",
                f"{name} is empty from Slurm {since} on, which no longer sets it",
                (_span(note), ""),
                Mend(f"write the number out, or give a default: ${{{name}:-{option.chars}}}"),
                [(option.span, "")],
                Severity.WARNING if since <= job.versions[0] else Severity.ADVICE,
            )


def _misspelt(job: Job, note: Note) -> Iterator[Finding]:
    name = note.name
    # Without the prefix, which makes any two of them alike.
    tails = {known.removeprefix("SLURM"): known for known in VARIABLES}
    meant = tails.get(nearest(name.removeprefix("SLURM"), tails, 0.83) or "")
    start = max(
        (known for known in VARIABLES if name.startswith(f"{known}_")), key=len, default=None
    )
    if start and not name[len(start) :].isupper():
        mend = Mend(
            f"write ${{{start}}}", [edits.replace(note.source, f"${{{start}}}{name[len(start) :]}")]
        )
        yield Finding(
            "env/misspelt-slurm-variable",
            f"bash reads all of {name} as the name, and that is empty",
            (_span(note), ""),
            mend,
        )
    elif meant:
        yield Finding(
            "env/misspelt-slurm-variable",
            f"Slurm sets no {name}, so it is empty",
            (_span(note), ""),
            _renamed(job, note, meant),
        )


def model_in_arithmetic(job: Job) -> Iterator[Finding]:
    for operand in job.events(Operand):
        model, colon, _ = operand.value.chars.partition(":")
        if colon and (note := operand.value.note(len(model))).name.startswith("SLURM_GPUS"):
            value = job.request.text(NEEDS_OPTION[note.name])
            message = f"this arithmetic fails: {note.name} is `{value}`, which is not a number"
            yield Finding(
                "launch/not-a-number",
                message,
                (_span(note), ""),
                _renamed(job, note, "SLURM_GPUS_ON_NODE"),
                labels.gpus(job),
            )


def undefined(job: Job) -> Iterator[Finding]:
    chars, seen = job.script.text.chars, set(job.trace.tested)
    for launch in job.launches:
        in_image = launch.container and launch.code  # whose own variables its shell expands too
        if (
            launch.unread
            or in_image
            or not (launch.launcher or launch.step or launch.program.kind == "python")
        ):
            continue
        for note in (note for word in launch.argv for note in word.value.holes()):
            name = note.name
            if (
                note.kind is not Kind.UNKNOWN
                or not name.isidentifier()
                or name in seen
                or re.fullmatch(_USUAL, name)
            ):
                continue
            seen.add(name)
            if re.search(rf"(?<![\w${{]){name}\b", chars) or job.request.among(
                "export", "export-file"
            ):
                continue  # it is assigned on some path, or a comment speaks of it
            meant = nearest(name, {assigned.name for assigned in job.events(Assigned)}, 0.8)
            mend = (
                _renamed(job, note, meant)
                if meant
                else Mend(f"set it, or make a missing value an error: ${{{name}:?}}")
            )
            yield Finding(
                "env/undefined-variable",
                f"the script never sets {name}; it is empty unless the submitting shell exports it",
                (_span(note), ""),
                mend,
            )


def visible_devices(job: Job) -> Iterator[Finding]:
    for launch in job.launches:
        devices, gpus = chosen_devices(launch), lay_out(launch, job.allocation).gpus
        if (
            not (devices and gpus and launch.certain)
            or job.whole_nodes
            or not job.allocation.even_gpus
        ):
            continue
        numbers = [part.number for part in devices.value.split(",")]
        if beyond := [str(number) for number in numbers if number is not None and number >= gpus]:
            message = (
                f"{devices.flag} names GPU {', '.join(beyond[:8])}, "
                f"but the job has {counted(gpus, 'GPU')} on a node, which Slurm numbers from 0"
            )
            line = devices.span and job.sources.line_span(devices.span.start)
            alone = line and re.fullmatch(
                rf"(?:export +)?{devices.flag}=[\"'0-9,]+\s*", job.sources.chars(line)
            )
            mend = Mend("leave it as Slurm set it", [(line, "")] if alone else [])
            yield Finding(
                "env/visible-devices", message, (devices.span, ""), mend, labels.gpus(job, launch)
            )
            return


def threads(job: Job) -> Iterator[Finding]:
    allocation = job.allocation
    for launch in () if job.whole_nodes else job.launches:
        step = launch.step
        cpus = product(
            allocation.cpus_per_task,
            1
            if step and step.tasks_per_node == allocation.tasks_per_node
            else allocation.tasks_per_node,
        )
        option = job.request.given.get("cpus-per-task")
        if step and "cpus-per-task" in step.request:
            cpus, option = step.request.number("cpus-per-task"), step.request.given["cpus-per-task"]
        for setting in (launch.environment.get(name) for name in THREAD_COUNTS):
            if (
                setting
                and setting.words
                and cpus
                and option
                and launch.certain
                and (setting.number or 0) > cpus
            ):
                message = f"{launch.name} runs {setting.number} threads on {counted(cpus, 'CPU')}"
                mend = Mend(
                    "use as many threads as CPUs", [edits.replace(setting.value, str(cpus))]
                )
                yield Finding(
                    "env/too-many-threads", message, (setting.span, ""), mend, [(option.span, "")]
                )
                return


def spool_path(job: Job) -> Iterator[Finding]:
    for event in job.trace.events:
        if isinstance(event, Entered):
            paths = [event.folder.value] if event.certain else []
        elif isinstance(event, Sourced | Launch):
            paths = [word.value for word in event.argv if event.certain and "/" in word.chars]
        else:
            continue
        for note in (note for path in paths for note in path.holes()):
            if note.kind is Kind.SPOOL and note.number and not job.wrapped:
                message = (
                    "the script runs as a copy in Slurm's spool folder, "
                    "so its own path does not lead to the project"
                )
                mend = Mend("use $SLURM_SUBMIT_DIR, the folder in which sbatch was called")
                yield Finding("env/spool-path", message, (_span(note), "Slurm's copy"), mend)
                return


CHECKS = (
    empty_variables,
    dropped,
    model_in_arithmetic,
    undefined,
    visible_devices,
    threads,
    spool_path,
)
