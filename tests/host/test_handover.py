"""Whatever surrounds `--submit`, sbatch is called as the user would have called it, and once."""

import contextlib
import fcntl
import os
import pty
import re
import select
import shlex
import signal
import subprocess
import sys
import termios
import tty

import pytest

from tests.host.test_submit import ANSWER, BAD, GOOD, received
from tests.support import ROOT

# This gets a warning wherever it is checked.
WARNED = "#!/bin/bash\n#SBATCH --time=10 --mem=4\necho\n"
FINDING = "[memory/missing-unit]"
QUESTION = b"Submit it anyway?"
PATIENCE = 60  # seconds, after which a test fails rather than hangs


def in_bash(node, commands, **variables):
    """`"$@"` in the commands is sbatchlint."""
    return subprocess.run(
        ["/bin/bash", "-c", commands, "bash", *node.tool], cwd=node.home, timeout=PATIENCE,
        env=node.variables | variables, input="", capture_output=True, text=True,
    )  # fmt: skip


def before_main(node, code):
    node.tool[-1] = node.tool[-1].replace("; main()", f"\n{code}\nmain()")


def sbatchs_environment(node):
    return dict(entry.split("=", 1) for entry in received(node, "environment").split("\0")[:-1])


class Terminal:
    """A command in the foreground of a terminal of its own."""

    def __init__(self, node, command, typed_ahead=b""):
        self.keyboard, self.device = pty.openpty()
        self.shown = b""
        self.type(typed_ahead)
        self.process = subprocess.Popen(
            command, cwd=node.home, env=node.variables, stdin=self.device, stdout=self.device,
            stderr=self.device, start_new_session=True, preexec_fn=self._take_over,
        )  # fmt: skip

    @staticmethod
    def _take_over():
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # CI may ignore it.

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self.keyboard)
        os.close(self.device)

    def type(self, keys):
        os.write(self.keyboard, keys)

    def wait_for(self, words):
        while words not in self.shown:
            assert select.select([self.keyboard], [], [], PATIENCE)[0], self.shown
            self.shown += os.read(self.keyboard, 4096)
        self.shown = self.shown.partition(words)[2]

    def exit_code(self):
        return self.process.wait(PATIENCE)


@pytest.fixture
def node(node):
    node.write("job.sh", WARNED)
    return node


# Ctrl-C


LOOP = 'for i in 1 2 3; do "$@"; done'
WAIT = "(os.write(2, b'waiting'), time.sleep(600))"
MOMENTS = {
    "checking": f"import sbatchlint.cli.submit_check as c; c.check_submission = lambda *_: {WAIT}",
    "importing": "sys.addaudithook(lambda event, details: event == 'import'"
    f" and details[0] == 'sbatchlint.slurm.getopt' and {WAIT})",
    "reading": "import sbatchlint.host.sbatch.handover as h; read = h._next_piece;"
    " h._next_piece = lambda number: (os.write(2, b'waiting'), read(number))[1]",
    # Python drops an exception that is raised in a finalizer.
    "finalizing": "import sbatchlint.cli.submit as s; s._check_first = lambda *_:"
    f" type('Slow', (), {{'__del__': lambda _: {WAIT}}})()",
    "asking": "",
}


@pytest.mark.parametrize("moment", MOMENTS)
def test_ctrl_c_ends_a_loop_of_submissions(node, moment):
    before_main(node, f"import os, time; {MOMENTS[moment]}")
    words = ["--submit"] if moment == "reading" else ["--submit", "job.sh"]
    with Terminal(node, ["/bin/bash", "-c", LOOP, "bash", *node.tool, *words]) as terminal:
        terminal.wait_for(QUESTION if moment == "asking" else b"waiting")
        terminal.type(b"\x03")
        assert (terminal.exit_code(), node.submissions) == (-signal.SIGINT, [])


@pytest.mark.parametrize("module", ["click", "sbatchlint.slurm.getopt"])
def test_ctrl_c_ends_a_loop_of_plain_checks(node, module):
    hook = f"lambda event, details: event == 'import' and details[0] == {module!r} and {WAIT}"
    before_main(node, f"import os, time; sys.addaudithook({hook})")
    with Terminal(node, ["/bin/bash", "-c", LOOP, "bash", *node.tool, "job.sh"]) as terminal:
        terminal.wait_for(b"waiting")
        terminal.type(b"\x03")
        assert terminal.exit_code() == -signal.SIGINT


def test_the_check_ends_with_the_process_that_started_it(node):
    before_main(node, f"import os, time; {MOMENTS['checking']}")
    command = [*node.tool, "--submit", "job.sh"]
    with subprocess.Popen(command, cwd=node.home, env=node.variables, stderr=-1) as process:
        assert process.stderr.read(7) == b"waiting"
        process.terminate()
        # The pipe ends only once no process holds it any more.
        assert process.communicate(timeout=PATIENCE)[1] == b""


# Descriptors and signals


@pytest.mark.parametrize("mode", ["ask", "warn", "off"])
@pytest.mark.parametrize("closing", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams_stay_closed(node, closing, mode):
    note = "for n in 0 1 2 3 4 5 6 7 8 9; do [ -e /proc/$$/fd/$n ] && open=$open$n; done"
    node.answers('"sbatch job.sh"', f"{note}; echo $open >> $desk/open")
    commands = f'sbatch job.sh {closing}; "$@" --submit job.sh {closing}'
    done = in_bash(node, commands, SBATCHLINT_SUBMIT=mode)
    plain, ours = received(node, "open").splitlines()
    assert (done.returncode, ours) == (0, plain)
    assert (FINDING in done.stderr) == (mode != "off" and "2>" not in closing)


def test_a_closed_input_is_not_taken_for_an_empty_script(node):
    node.answers('"sbatch -t1"', "[ ! -e /proc/$$/fd/0 ]")
    assert in_bash(node, '"$@" --submit -t1 <&-').returncode == 0


def test_a_piped_script_arrives_whole_when_both_outputs_are_closed(node):
    node.write("piped.sh", WARNED + "# more than a pipe holds\n" * 9000)
    in_bash(node, '/bin/cat piped.sh | "$@" --submit >&- 2>&-')
    assert received(node, "input") == (node.home / "piped.sh").read_text()


@pytest.mark.parametrize("setting", ["exec >&- 2>&-", "trap '' CHLD"])
def test_an_error_still_stops_the_job(node, setting):
    node.write("job.sh", BAD)
    done = in_bash(node, f'{setting}; exec "$@" --submit job.sh')
    assert (done.returncode, node.submissions) == (1, [])


@pytest.mark.parametrize(
    "setting", [[], ["--ignore-signal=HUP,INT,QUIT,CHLD", "--block-signal=USR1,TERM"]]
)
def test_signals_are_ignored_and_blocked_as_they_were(node, setting):
    # A shell would change them, so grep stands for sbatch, and its words are the job's arguments.
    node.write("^Sig[BI]", WARNED)
    words = ["^Sig[BI]", "/proc/self/status"]
    tool, node.tool = node.tool, ["/usr/bin/env", *setting]
    plain = node.run("/bin/grep", *words)
    ours = node.run(
        *tool, "--submit", *words, SBATCHLINT_SBATCH="/bin/grep", SBATCHLINT_SUBMIT="warn"
    )
    assert ours.stdout == plain.stdout != "" and FINDING in ours.stderr


# Wrappers


def wrapper(node, folder, text):
    """Puts it first on PATH. One that calls itself gives up, rather than fill the machine."""
    node.write("tools/sbatchlint", f'#!/bin/bash\nexec {shlex.join(node.tool)} "$@"\n', 0o755)
    count = f"echo >> {node.desk}/{folder}; [ $(/usr/bin/wc -l < {node.desk}/{folder}) -le 20 ]"
    path = node.write(f"{folder}/sbatch", text.replace("COUNT", f"{count} || exit 99"), 0o755)
    node.variables["PATH"] = f"{path.parent}:{node.home}/tools:{node.variables['PATH']}"
    return path


def assert_checked_and_submitted_once(node, done, arguments="job.sh"):
    assert (done.returncode, done.stdout) == (0, ANSWER), done.stderr
    assert node.submissions == [f"sbatch {arguments}"]
    assert done.stderr.count(FINDING) == 1, done.stderr
    assert len(node.calls("sbatch --test-only")) <= 1
    assert set(sbatchs_environment(node)) - {"PWD", "SHLVL", "_"} == set(node.variables)


IN_PYTHON = f"#!/bin/bash\nCOUNT\nLC_ALL=C exec {sys.executable} -c 'import os, subprocess, sys\n"
IN_PYTHON += 'del os.environ["LC_ALL"]; words = ["sbatchlint", "--submit", *sys.argv[1:]]\n'
WRAPPERS = {
    "plain": '#!/bin/bash\nCOUNT\nexec sbatchlint --submit "$@"\n',
    "quoted": '#!/bin/bash\nCOUNT\nexec sbatchlint "--submit" "$@"\n',
    "array": '#!/bin/bash\nCOUNT\nargs=(--submit "$@"); exec sbatchlint "${args[@]}"\n',
    "helper": '#!/bin/bash\nCOUNT\nhelper "$@"\nexit\n',
    "no first line": 'COUNT\nexec sbatchlint --submit "$@"\n',
    "no first line, and a helper": 'COUNT\nhelper "$@"\n',
    "execvp": IN_PYTHON + 'os.execvp(words[0], words)\' "$@"\n',
    "closes its files": IN_PYTHON + 'sys.exit(subprocess.call(words))\' "$@"\n',
}


@pytest.mark.parametrize("form", WRAPPERS)
def test_a_wrapper_that_leads_back_is_passed_over(node, form):
    node.write("tools/helper", '#!/bin/bash\nsbatchlint --submit "$@"\n', 0o755)
    wrapper(node, "first", WRAPPERS[form])
    assert_checked_and_submitted_once(node, in_bash(node, "sbatch job.sh"))


def test_several_wrappers_and_a_link_to_one(node):
    for folder, form in (("third", "quoted"), ("second", "closes its files"), ("first", "array")):
        wrapper(node, folder, WRAPPERS[form])
    (node.home / "link").symlink_to("third")
    node.variables["PATH"] = f"{node.home}/link:{node.variables['PATH']}"
    assert_checked_and_submitted_once(node, in_bash(node, "sbatch job.sh"))


@pytest.mark.parametrize("form", ["plain", "quoted"])
def test_the_variable_may_name_the_wrapper(node, form):
    node.variables["SBATCHLINT_SBATCH"] = str(wrapper(node, "first", WRAPPERS[form]))
    assert_checked_and_submitted_once(node, in_bash(node, "sbatch job.sh"))


def test_a_piped_script_passes_through_a_wrapper(node):
    wrapper(node, "first", WRAPPERS["closes its files"])
    assert_checked_and_submitted_once(node, in_bash(node, "/bin/cat job.sh | sbatch -t1"), "-t1")
    assert received(node, "input") == WARNED


@pytest.mark.parametrize(
    "text",
    [
        '#!/bin/bash\n# sbatchlint --submit comes first.\nexec REAL "$@" site\n',
        'exec REAL "$@" site\n',
        '#!/bin/bash\nCOUNT\nsbatch "$@" site\nexit\n',
        '#!/bin/bash\nCOUNT\nPATH=${PATH/site:/none:} exec sbatch "$@" site\n',
    ],
    ids=["by its path", "no first line", "by its name", "leaves PATH"],
)
def test_a_sites_own_wrapper_is_still_called(node, text):
    wrapper(node, "site", text.replace("REAL", f"{node.desk}/bin/sbatch"))
    wrapper(node, "first", WRAPPERS["quoted"])
    done = in_bash(node, "sbatch job.sh")
    assert_checked_and_submitted_once(node, done, "job.sh site")


def test_a_sites_wrapper_that_is_the_only_way_to_slurm_may_call_itself(node):
    node.variables["PATH"] = "/nonexistent"
    again = f'[ "${{*: -1}}" = site ] && exec {node.desk}/bin/sbatch "$@"\nsbatch "$@" site\n'
    wrapper(node, "site", f"#!/bin/bash\nCOUNT\n{again}")
    wrapper(node, "first", WRAPPERS["plain"])
    assert in_bash(node, "sbatch job.sh").stdout == ANSWER
    assert node.submissions == ["sbatch job.sh site"]


@pytest.mark.parametrize("form", ["plain", "closes its files"])
def test_a_wrapper_with_no_sbatch_behind_it_ends(node, form):
    node.variables["PATH"] = "/nonexistent"
    wrapper(node, "first", WRAPPERS[form])
    done = in_bash(node, "sbatch job.sh", SBATCHLINT_SUBMIT="off")
    assert done.returncode == 127 and "sbatch is not on PATH" in done.stderr


def test_a_job_that_calls_the_wrapper_is_checked_in_its_turn(node):
    wrapper(node, "first", WRAPPERS["quoted"])
    in_bash(node, "sbatch job.sh")
    node.write("next.sh", BAD)
    done = in_bash(node, "sbatch next.sh", **sbatchs_environment(node))
    assert (done.returncode, node.submissions) == (1, ["sbatch job.sh"])


def test_a_trial_through_a_wrapper_is_not_checked_again(node):
    wrapper(node, "first", WRAPPERS["quoted"])
    node.answers('"sbatch --test-only"*', "echo 'sbatch: error: Invalid license' >&2; false")
    node.write("job.sh", "#!/bin/bash\n#SBATCH --licenses=matlab\necho\n")
    (found,) = node.findings("--here", "job.sh")
    assert (found["rule"], len(node.calls("sbatch"))) == ("host/refused", 1)


def documented_wrapper(marker, installation):
    page = (ROOT / "docs/submission.md").read_text(encoding="utf-8")
    (text,) = (block for block in re.findall(r"```\w+\n(#!.*?)```", page, re.S) if marker in block)
    return text.replace("/opt/sbatchlint", str(installation))


def test_the_documented_wrapper_keeps_functions_and_runs_no_startup_file(node):
    node.write("startup.sh", "echo it ran\n")
    wrapper(node, "first", documented_wrapper("python", sys.prefix))
    variables = {"BASH_FUNC_module%%": "() {  echo loaded\n}", "BASH_ENV": "startup.sh"}
    node.variables |= variables
    node.tool = ["sbatch"]
    assert node.run("job.sh").stdout == ANSWER
    assert sbatchs_environment(node).items() >= variables.items()


def test_the_wrappers_privileged_mode_does_not_reach_the_job(node):
    wrapper(node, "first", documented_wrapper("python", sys.prefix))
    node.tool = ["sbatch"]
    assert node.run("job.sh", SHELLOPTS="braceexpand:hashall").stdout == ANSWER
    assert "privileged" not in sbatchs_environment(node)["SHELLOPTS"]


# Isolation


def plant_modules(node, at_start=False):
    """Fills the working folder with modules that leave a trace, and gives the variables to match.

    `at_start` adds what Python acts on before the first line of sbatchlint.
    """
    ours = ["click", "rich", "bashlex", "yaml", "signal", "typing", "socket", "__future__"]
    optional = ["msvcrt", "org", "colorama", "linkify_it"]
    early = ["sitecustomize", "re", "types", "sbatchlint"] if at_start else []
    for name in (*ours, *optional, *early):
        node.write(f"{name}.py", f"open({str(node.desk / 'imported')!r}, 'a').write('{name} ')\n")
    return {"PYTHONPATH": f":{node.home}"} | ({"PYTHONHOME": "/nonexistent"} if at_start else {})


def assert_is_checked_and_submitted(node, *words, **variables):
    node.write("job.sh", WARNED)
    done = node.run(*words, "job.sh", FORCE_COLOR="1", **variables)
    assert not (node.desk / "imported").exists(), received(node, "imported")
    assert (done.stdout, len(node.submissions)) == (ANSWER, 1) and FINDING in done.stderr, done
    assert sbatchs_environment(node).items() >= variables.items()


COMMANDS = {"command": [f"{sys.prefix}/bin/sbatchlint"], "-m": [sys.executable, "-m", "sbatchlint"]}


@pytest.mark.parametrize("way", COMMANDS)
def test_no_module_of_the_project_is_imported(node, way):
    node.tool = COMMANDS[way]
    variables = plant_modules(node)
    assert FINDING in node.run(".", FORCE_COLOR="1", **variables).stdout
    assert_is_checked_and_submitted(node, "--submit", **variables)


def test_the_documented_wrapper_runs_python_isolated(node):
    node.tool = [wrapper(node, "first", documented_wrapper("python", sys.prefix))]
    assert_is_checked_and_submitted(node, **plant_modules(node, at_start=True))


def test_as_a_library_it_leaves_the_path_alone(node):
    code = (
        "import sys; before = sys.path[:]; import sbatchlint.cli;"
        f"assert sbatchlint.lint_text({WARNED!r}) and sys.path == before"
    )
    subprocess.run([sys.executable, "-c", code], cwd=node.home, check=True)


def test_broken_dependencies_do_not_cost_the_job(node):
    names = ["bashlex", "click", "markdown_it", "pathspec", "rich", "tomli", "yaml"]
    node.tool[-1] = f"import sys; sys.modules.update(dict.fromkeys({names})); {node.tool[-1]}"
    done = node.run("--ignore=host", "--submit", stdin=GOOD)
    assert (done.stdout, received(node, "input")) == (ANSWER, GOOD)
    assert "was not checked" in done.stderr


# The question


@pytest.mark.parametrize(
    ("answers", "code"),
    [([b"y\n"], 0), ([b"\n"], 1), ([b"no\n"], 1), ([b"\x04"], 1), ([b"squeue\n", b"Yes\n"], 0)],
)
def test_a_warning_asks_on_a_terminal(node, answers, code):
    node.answers('"sbatch job.sh"', "echo 8")
    with Terminal(node, [*node.tool, "--submit", "job.sh"]) as terminal:
        for answer in answers:
            terminal.wait_for(QUESTION)
            terminal.type(answer)
        assert (terminal.exit_code(), len(node.submissions)) == (code, 1 - code)


@pytest.mark.parametrize("typed", [b"squeue\n", b"n\nls\n", b"sque"])
def test_what_was_typed_ahead_is_left_for_the_shell(node, typed):
    node.answers('"sbatch job.sh"', "echo 8")
    with Terminal(node, [*node.tool, "--submit", "job.sh"], typed_ahead=typed) as terminal:
        terminal.wait_for(FINDING.encode())
        assert (terminal.exit_code(), len(node.submissions)) == (0, 1)
        assert termios.tcgetattr(terminal.device)[tty.LFLAG] & termios.ICANON
        tty.setcbreak(terminal.device, termios.TCSANOW)  # A shell's line editor does this.
        os.set_blocking(terminal.device, False)
        assert os.read(terminal.device, 100) == typed
