import json
from typing import NamedTuple

import pytest

from rl_tui.cli import main


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)

    def assert_refused(self, cause):
        assert (self.code, self.out) == (2, "")
        assert cause in self.err
        assert len(self.err.splitlines()) == 1


@pytest.fixture
def cli(capsys):
    def run(line, *more):
        with pytest.raises(SystemExit) as stopped:
            main([*line.split(), *map(str, more)])
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run
