"""rendezvous/: how the nodes of a launch find each other."""

from sbatchlint.analysis.rendezvous import address_fault
from sbatchlint.checks.kit.signs import Sign, some_launch, some_launcher
from sbatchlint.core.text import Kind
from sbatchlint.launch.events import Launch
from sbatchlint.launch.launcher import Backend, Launcher


def _may_have_a_wrong_address(launch: Launch) -> bool:
    if launch.program.facts.needs or launch.program.joins:
        return True
    return bool(launch.step and launch.launcher and address_fault(launch.launcher.address))


def _needs_a_rank(launch: Launch) -> bool:
    is_static = launch.launcher and launch.launcher.backend is Backend.STATIC
    return bool((is_static and launch.step) or launch.program.facts.needs)


def _may_have_a_wrong_port(launcher: Launcher) -> bool:
    is_given_none = launcher.port.words and not launcher.port.number
    values = (launcher.port.value, launcher.run_id.value)
    differs = any(value.has(Kind.RANDOM, Kind.NODE_RANK, Kind.TASK_RANK) for value in values)
    return bool(is_given_none or differs)


SIGNS: dict[str, Sign] = {
    "master-addr": some_launch(_may_have_a_wrong_address),
    "node-rank": some_launch(_needs_a_rank),
    "port": some_launcher(_may_have_a_wrong_port),
    "shared-port": some_launcher(lambda launcher: launcher.node_range.most == 1),
    "standalone": some_launcher(lambda launcher: launcher.backend is Backend.STANDALONE),
}
