"""The thread that owns the session. Commands go in by a queue, and frames come out when asked for."""

import queue
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar

from rl_tui.session.background_compiler import INTERPRETED_SPEED, BackgroundCompiler
from rl_tui.session.background_saver import BackgroundSaver
from rl_tui.session.session import Session
from rl_tui.wording import sentence
from rl_tui_agents import InputError
from rl_tui_agents.training.run import WORTH_COMPILING
from rl_tui_agents.user_code import calls
from rl_tui_agents.user_code.blame import UserCodeError


class FrameLike(Protocol):
    """All that the worker needs to know of a frame."""

    @property
    def is_complete(self) -> bool:
        """Whether all of it was worked out in time. If not, such as a slow world's score, another frame follows."""


Frame = TypeVar("Frame", bound=FrameLike)
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

_FRAME_SECONDS = 1 / 32
_CHUNK_SECONDS = 0.004  # how long a command can be kept waiting
_SHORTEST_NAP = 0.004
# Stopping waits for the commands, then interrupts a user's agent that has hung for a while, and then waits again.
_STOP_SECONDS = 0.3
_HUNG_SECONDS = 0.25
_LAST_SECONDS = 0.7
_LONGEST_NOTICE = 230
_FOLLOWER_STEPS_AT_ONCE = 300
_WAITING_SECONDS = 0.15  # between frames that only wait for a score, or for a replay to arrive


class Worker(Generic[Frame]):
    """The worker does the commands that it is sent, lets time pass for the session, and makes frames."""

    def __init__(
        self,
        session: Session,
        make_frame: Callable[[], Frame],
        on_frame: Callable[[], object],
        on_error: Callable[[Exception], object],
    ) -> None:
        """Both callbacks are called on the worker's thread. After `on_frame`, read `newest`."""
        self._session = session
        self._workspace = session.workspace
        self._make_frame = make_frame
        self._on_frame = on_frame
        self._on_error = on_error
        self._jobs: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="rl-tui worker", daemon=True)
        self._asked_to_stop = False
        self._stopping = False  # the thread has come to that request, after the commands before it
        # How many commands were sent, applied, and shown in a frame.
        self._sent = 0
        self._applied = 0
        self._shown = 0
        self.busy_since = time.monotonic()
        self._frame_wanted = False
        self._next_frame = 0.0
        self._steps_at_once: defaultdict[object, int] = defaultdict(lambda: 16)
        self.compiler = BackgroundCompiler(
            lambda error: self._jobs.put(partial(_raise, error)), on_change=lambda: self._jobs.put(self._note_compiling)
        )
        self.saver = BackgroundSaver(lambda notice: self._jobs.put(partial(self._announce, notice)))
        self.newest: Frame = self._make_frame()
        self._changed = not self.newest.is_complete

    def start(self) -> None:
        if not self._thread.ident:
            self._thread.start()

    def stop(self) -> bool:
        """Finish the commands already sent, and end. Returns whether it did, leaving the session whole."""
        if not self._asked_to_stop:
            self._asked_to_stop = True
            self._jobs.put(partial(setattr, self, "_stopping", True))
            self.start()  # the app may end before it has started the thread
            self._thread.join(timeout=_STOP_SECONDS)
            self._end_hang(patience=_HUNG_SECONDS)
            self._thread.join(timeout=_LAST_SECONDS)
        self.compiler.stop()
        return not self._thread.is_alive()

    def send(
        self,
        command: Callable[Concatenate[Session, Arguments], Answer],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Future[Answer | None]:
        """Call a command with the session on the worker's thread, and then make a frame.

        The answer is None if the command refuses. While a user's agent hangs, this only ends the hang: the command
        is dropped, and no answer comes.
        """
        answer: Future[Answer | None] = Future()
        answer.set_running_or_notify_cancel()  # from now on it cannot be cancelled
        if not self._end_hang(calls.PATIENCE_SECONDS):
            if not self.is_busy:
                self.busy_since = time.monotonic()
            self._sent += 1
            self._jobs.put(partial(self._apply, lambda: command(self._session, *arguments, **options), answer))
        return answer

    def sender(self, command: Callable[Concatenate[Session, Arguments], object]) -> Callable[Arguments, None]:
        """Return a function that sends this command with the arguments that it is given."""

        def send(*arguments: Arguments.args, **options: Arguments.kwargs) -> None:
            self.send(command, *arguments, **options)

        return send

    def ask_quietly(self, question: Callable[[Session], Any]) -> Future[Any]:
        """Ask the session something, from any thread, without leaving a mark on it or on the screen."""
        answer: Future[Any] = Future()

        def work_out() -> None:
            try:
                answer.set_result(question(self._session))
            except Exception as error:
                answer.set_exception(error)

        self._jobs.put(work_out)
        return answer

    @property
    def is_busy(self) -> bool:
        """Whether `newest` has yet to show all that the commands so far have asked for."""
        return not self._stopping and self._shown < self._sent

    @property
    def answered(self) -> int:
        """How many commands `newest` shows the whole effect of."""
        return self._shown

    @property
    def is_breaking_new_ground(self) -> bool:
        """Whether the run travels through steps never taken before, which is running like any other."""
        timeline = self._session.timeline
        return self._session.is_travelling and not (timeline.in_past or timeline.to_replay)

    @property
    def hang(self) -> str:
        """A sentence that says where a user's agent is stuck, or nothing."""
        return calls.describe_hang(self._thread)

    def _end_hang(self, patience: float) -> bool:
        if hangs := bool(calls.describe_hang(self._thread, patience)):
            calls.interrupt(self._thread)
        return hangs

    def want_frame(self) -> None:
        """Ask for one frame, when there is something new to show and the last is old enough."""
        self._jobs.put(partial(setattr, self, "_frame_wanted", True))

    def _apply(self, command: Callable[[], object], answer: Future[Any]) -> None:
        self._applied += 1
        self._clear_notice()
        self.saver.note_change()
        result = None
        try:
            result = command()
            self._session.followers.follow(_FOLLOWER_STEPS_AT_ONCE, self._session.playback)
        except InputError as refusal:
            if isinstance(refusal, UserCodeError) or len(str(refusal)) > _LONGEST_NOTICE:
                raise
            self._session.say(sentence(refusal))
        finally:
            self._put_away_what_was_left()
            answer.set_result(result)

    def _put_away_what_was_left(self) -> None:
        """Autosave the runs from before, if others have been opened."""
        if self._session.workspace is not self._workspace:
            self.saver.put_away(self._workspace)
            self._workspace = self._session.workspace

    def _clear_notice(self) -> None:
        self._announce("")

    def _announce(self, notice: str) -> None:
        self._hurry_frame()
        self._session.say(notice)

    def _note_compiling(self) -> None:
        self._session.is_compiling = self.compiler.is_busy
        self._changed = True

    def _hurry_frame(self) -> None:
        self._changed = self._frame_wanted = True
        self._next_frame = 0.0

    def _work(self) -> None:
        last_tick = time.perf_counter()
        self._guard(partial(self._tick, 0.0))
        while not self._stopping:
            was_paused = self._session.paused
            self._guard(self._do_jobs)
            self._guard(self._publish)
            now = time.perf_counter()
            self._guard(partial(self._tick, 0.0 if was_paused else now - last_tick))
            self._guard(self._publish)
            self._guard(partial(self.saver.autosave_if_due, self._session.workspace))
            last_tick = now

    def _guard(self, work: Callable[[], object]) -> None:
        """Do some work. If it fails, pause and report the error."""
        try:
            work()
        except Exception as error:
            self._session.set_paused(True)
            if self._session.followers.are_behind:  # or the same failure would come again at once
                self._session.workspace.other_agents = []
            if work != self._publish:  # a frame that cannot be taken is not tried again and again
                self._clear_notice()
                self._guard(self._publish)
            self._on_error(error)

    def _do_jobs(self) -> None:
        """Wait for a job until steps fall due, and then do all that are waiting."""
        wait = self._session.seconds_until_due()
        # Plain Python holds the interpreter's lock, so it leaves gaps for the screen and the compiler.
        if wait is not None and (wait > 0 or not self._is_compiled):
            wait = max(wait, _SHORTEST_NAP)
        waits = [wait, self.saver.seconds_until_due()]
        if self._changed and self._frame_wanted:
            waits.append(max(0.0, self._next_frame - time.perf_counter()))
        with suppress(queue.Empty):
            self._jobs.get(timeout=min((wait for wait in waits if wait is not None), default=None))()
            while True:
                self._jobs.get_nowait()()

    @property
    def _is_compiled(self) -> bool:
        return all(each.run.is_compiled for each in self._session.workspace.on_show) and not self._session.playback

    def _compile_if_worthwhile(self) -> None:
        session = self._session
        if session.lesson:
            self.compiler.prepare(session.lesson.lesson)
        is_fast = not session.paused and (session.is_automatic or session.speed > INTERPRETED_SPEED)
        if is_fast or session.timeline.end > WORTH_COMPILING:  # going back in a long run replays a lot
            for timeline in session.workspace.on_show:
                if not timeline.run.is_compiled:
                    self.compiler.request(timeline.learner)

    def _tick(self, seconds: float) -> None:
        """Let time pass for the session. It takes only as many steps at once as fit into a few milliseconds."""
        session = self._session
        self._compile_if_worthwhile()
        is_idle = session.paused and not (session.followers.are_behind or session.awaits_news)
        if is_idle or self._stopping:
            return
        was_playing = bool(session.playback)
        was_travelling = session.is_travelling
        shown_before = (session.notice, session.pace.measured)
        # How many steps fit is learned for each kind of work.
        runs = [timeline.run for timeline in session.workspace.on_show]
        kind = (was_playing, *((run.title, run.is_compiled, run.world) for run in runs))
        limit = self._steps_at_once[kind]
        began = time.perf_counter()
        steps = session.tick(seconds, limit)
        took = time.perf_counter() - began
        if steps == limit or took > _CHUNK_SECONDS:
            growth = min(2.0, max(0.5, _CHUNK_SECONDS / took))
            self._steps_at_once[kind] = max(1, int(limit * growth))
        self._put_away_what_was_left()
        if was_travelling and not session.is_travelling:
            self._hurry_frame()
        if steps or shown_before != (session.notice, session.pace.measured):
            self._changed = True
        if steps and not was_playing:
            self.saver.note_change()

    def _publish(self) -> None:
        """Make a frame, if one is wanted and due and there is something new to show."""
        now = time.perf_counter()
        if self._changed and self._frame_wanted and now >= self._next_frame:
            self._changed = self._frame_wanted = False
            # A frame that is a little late does not delay the next, so that their rate holds.
            on_time = now - self._next_frame < _FRAME_SECONDS / 2
            self._next_frame = (self._next_frame if on_time else now) + _FRAME_SECONDS
            try:
                self.newest = self._make_frame()
            finally:  # even if that failed, or the worker would count as busy for ever
                if not self._session.is_travelling:
                    self._shown = self._applied
            self._changed = not self.newest.is_complete
            # A slow world is scored by playing many episodes, which frequent frames would only hold up.
            waits_for_score = self._changed and self._session.paused and not self._session.run.world.is_quick
            if waits_for_score or (self._session.is_travelling and not self.is_breaking_new_ground):
                self._next_frame += _WAITING_SECONDS
            self._on_frame()


def _raise(error: Exception) -> None:
    raise error
