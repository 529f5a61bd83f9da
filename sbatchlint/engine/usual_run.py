"""A file's jobs as they run when nothing overrides their defaults, which is what `plan` shows."""

from sbatchlint.analysis.variables.defaults import usual_defaults
from sbatchlint.core.source import Sources
from sbatchlint.engine.examination import read_scripts
from sbatchlint.engine.settings.resolver import Settings
from sbatchlint.job.model import Job, Scenario


def read_usual_jobs(
    path: str, chars: str, settings: Settings, encoding: str
) -> tuple[Sources, list[Job]]:
    """Each job's `trace.kept_defaults` names the defaults that it rests on."""
    sources = Sources()
    main = sources.add(path, chars, encoding)
    scripts = read_scripts(main, sources, settings)
    if defaults := usual_defaults(scripts):
        scripts = read_scripts(main, sources, settings, Scenario(frozenset(defaults)))
    kept = {name for script in scripts if not script.is_job for name in script.trace.kept_defaults}
    jobs = [script for script in scripts if script.is_job]
    for job in jobs:  # A job also rests on the defaults of the script that submits it.
        job.trace.kept_defaults |= kept
    return sources, jobs
