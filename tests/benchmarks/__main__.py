import os
import platform
import sys
import tempfile

from tests.benchmarks import (
    advice,
    app,
    comparing,
    course,
    debugging,
    family,
    learning,
    remote,
    scripts,
    sharing,
    worlds,
)

SECTIONS = {
    function.__name__.replace("_", "-"): function
    for module in (learning, app, debugging, remote, family, worlds, comparing, scripts, advice, course, sharing)
    for function in module.SECTIONS
}


def main(names):
    if unknown := set(names) - set(SECTIONS):
        sys.exit(f"unknown: {', '.join(unknown)}; the sections are {', '.join(SECTIONS)}")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    missed = False
    with tempfile.TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = state
        for name in names or SECTIONS:
            print(f"\n{name}")
            for figure in SECTIONS[name]():
                print(f"  {figure}", flush=True)
                missed |= not figure.met
    sys.exit(missed)


if __name__ == "__main__":
    main(sys.argv[1:])
