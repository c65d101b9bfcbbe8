"""A helper process ends cleanly, whenever it is ended."""

import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from rl_tui_agents.user_code import isolation
from rl_tui_agents.user_code.isolation import Helper, HelperEnded


def end_halfway_through_answering():
    def send_half(pipe, message):
        pipe.write(pickle.dumps(message)[:500])
        pipe.flush()
        os._exit(1)

    isolation._send = send_half
    return bytes(1000)


def sleep_for_ever():
    threading.Event().wait()


def test_an_answer_that_is_cut_short_is_not_waited_for():
    with closing(Helper(10)) as helper, pytest.raises(HelperEnded, match="ended its own process"):
        helper.call(end_halfway_through_answering)


def test_a_helper_answers_raises_and_stops_in_the_middle_of_a_call():
    with closing(Helper(10)) as helper, ThreadPoolExecutor(1) as threads:
        assert helper.call(divmod, 7, 2) == (3, 1)
        with pytest.raises(ZeroDivisionError):
            helper.call(divmod, 7, 0)
        call = threads.submit(helper.call, sleep_for_ever)
        helper.stop()
        with pytest.raises(HelperEnded, match="stopped"):
            call.result(30)
