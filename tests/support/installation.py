"""Builds the wheel and installs it away from the checkout, with no network."""

import os
import pwd
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from tests.support.server import CHECKOUT


def ordinary_user():
    """Options for `subprocess` that give up root, if this is root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def install(folder):
    """Returns the installed command, and the variables that it needs."""
    python, env = _python_for_everyone(folder)
    venv = folder / "venv"
    for command in [
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, CHECKOUT],
        [python, "-m", "venv", "--without-pip", venv],
    ]:
        subprocess.run(command, check=True, env=os.environ | env)
    [wheel] = folder.glob("*.whl")
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", wheel], check=True, env=os.environ | env)

    [packages] = venv.glob("lib/*/site-packages")
    [installed] = metadata.distributions(path=[str(packages)])
    # Only what the wheel asks for, so that a dependency that it forgets to declare is missed.
    for distribution in _needed_by(installed):
        for file in distribution.files:
            if file.parts[0] != ".." and file.suffix != ".po" and file.locate().exists():
                (packages / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file.locate(), packages / file)
    return venv / "bin/action-tracker", env


def _needed_by(root):
    found, seen, waiting = {}, set(), [(root, "")]
    while waiting:
        distribution, extra = waiting.pop()
        for requirement in map(Requirement, distribution.requires or []):
            if requirement.marker is None or requirement.marker.evaluate({"extra": extra}):
                needed = metadata.distribution(requirement.name)
                found[needed.name] = needed
                new = {(needed.name, each) for each in ("", *requirement.extras)} - seen
                seen |= new
                waiting += [(needed, each) for _, each in new]
    return found.values()


def _python_for_everyone(folder):
    """This Python, or a copy of it where root keeps it in a folder that an ordinary user cannot enter."""
    python, prefix = Path(sys.executable).resolve(), Path(sys.base_prefix).resolve()
    if subprocess.run(["test", "-x", python], **ordinary_user()).returncode == 0:
        return python, {}
    copy = folder / "python"
    library = Path(sysconfig.get_path("stdlib")).resolve()
    unused = shutil.ignore_patterns("site-packages", "test", "config-*", "idlelib", "*.opt-?.pyc")
    shutil.copytree(library, copy / library.relative_to(prefix), ignore=unused)
    for file in [python, *prefix.glob("lib/*.so*")]:
        (copy / file.relative_to(prefix)).parent.mkdir(exist_ok=True)
        shutil.copy2(file, copy / file.relative_to(prefix))
    return copy / python.relative_to(prefix), {"LD_LIBRARY_PATH": str(copy / "lib")}
