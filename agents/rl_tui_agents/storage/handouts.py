"""The saved run that viewers take home. It holds what they were shown, and no path of the presenter's."""

import re
import sys
from collections.abc import Mapping
from functools import singledispatch
from pathlib import Path, PureWindowsPath
from typing import Any

from rl_tui_agents.playback.script_workspace import ScriptWorkspace, lines_of
from rl_tui_agents.storage.archive import write_archive
from rl_tui_agents.storage.saved_runs import contents_of
from rl_tui_agents.storage.script_files import described_for_saving
from rl_tui_agents.storage.trust import code_named, file_name_in, with_names_changed
from rl_tui_agents.timeline.workspace import Workspace
from rl_tui_agents.user_code.agent_files import is_python_file
from rl_tui_agents.worlds.files import is_world_file

# A string comes first, since a # inside one begins no comment.
_TOML_STRING_OR_COMMENT = re.compile(
    r'''("""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*')|#[^\n]*''', re.DOTALL
)
# How a whole path begins: C:\, ~/ or /, but not the slash in `a/b`, `f(x)/n` or `http://`.
_ROOT = r"(?<![\w.:/\\)\]}])(?:[A-Za-z]:[\\/]|~?/(?=[\w.]))"
_FOLDERS = r"""(?:[\\/]*[^\s\\/'"(){}\[\]]+(?=[\\/]))"""  # one name that a slash follows


@singledispatch
def save_handout(workspace: Workspace, path: Path, seen: Mapping[str, str]) -> None:
    """Save what `Workspace.as_shown` gave, with the bare name of each file in place of its path.

    `seen` has, for each printed line, as much of it as was on the screen. Only a script's output is ever saved.
    """
    manifest, arrays = contents_of(workspace)
    manifest["lesson"] = _as_far_as_shown(workspace.lesson)
    python_files = _bare_names(list(filter(is_python_file, code_named(manifest))))
    manifest = with_names_changed(manifest, lambda name: python_files.get(name) or _without_folders(name))
    write_archive(path, manifest, arrays)


def _as_far_as_shown(lesson: dict[str, Any] | None) -> dict[str, Any] | None:
    """Return the lesson up to the first caption that needs a world's file which has not been on the screen."""
    if lesson is None:
        return None
    captions = lesson["captions"]
    files = [{agent.get("env_text") for agent in caption["agents"]} for caption in captions]
    shown = {None}.union(*files[: lesson["caption"] + 1])
    end = next((index for index, needed in enumerate(files) if not needed <= shown), len(captions))
    return lesson | {"captions": captions[:end]}


def _bare_names(python_files: list[str]) -> dict[str, str]:
    """Return a name without folders for each. Of two agents in files of one name, the second becomes 2-agent.py."""
    names = list(map(file_name_in, python_files))
    bare = {}
    for place, (path, name) in enumerate(zip(python_files, names, strict=True)):
        namesakes = names[:place].count(name)
        bare[path] = f"{namesakes + 1}-{name}" if namesakes else name
    return bare


def _without_folders(text: str) -> str:
    """Return a setting without the folders of any file that it names, and a world's file without its comments."""
    name, newline, content = text.partition("\n")
    if is_world_file(name):
        return file_name_in(name) + newline + _TOML_STRING_OR_COMMENT.sub(r"\1", content)
    is_a_path = not newline and (PureWindowsPath(text).root or text.startswith(("~/", "~\\")))
    return file_name_in(text) if is_a_path else text


@save_handout.register
def _save_script(workspace: ScriptWorkspace, path: Path, seen: Mapping[str, str]) -> None:
    """Save a script's recording, with its folders masked and with only the output that was on the screen."""
    manifest, arrays = contents_of(workspace)
    recording = workspace.recording
    script = manifest["script"]
    script["described"] = described_for_saving(recording, is_for_viewers=True)
    script["printed"] = [(step, f"{seen[line]}\n") for step, line in lines_of(script["printed"]) if seen.get(line)]
    if workspace.hides_ending and script["ending"]["kind"] != "finished":
        script["ending"] = {"kind": "stopped"}
    location = script["path"]
    script["path"] = file_name_in(location)
    files = script["described"]["files"]
    script["described"]["files"] = [
        file | {"path": script["path"]} if file["path"] == location else file for file in files
    ]
    manifest["script"] = _with_folders_masked(script, _folder_pattern(Path(location).parent))
    write_archive(path, manifest, arrays)


def _folder_pattern(scripts_folder: Path) -> re.Pattern[str]:
    """Return a pattern for the folders of a whole path. Those that are known are found even with spaces in them."""
    folders = [str(each) for each in (scripts_folder, Path.home(), Path(sys.prefix)) if len(each.parts) > 2]
    as_in_strings = [folder.replace("\\", "\\\\") for folder in folders]
    known = map(re.escape, sorted({*folders, *as_in_strings}, key=len, reverse=True))
    return re.compile("|".join([*(f"{folder}{_FOLDERS}*" for folder in known), f"{_ROOT}{_FOLDERS}+"]))


def _with_folders_masked(data: Any, folders: re.Pattern[str]) -> Any:
    if isinstance(data, dict):
        return {key: _with_folders_masked(value, folders) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_with_folders_masked(item, folders) for item in data]
    return folders.sub(_masked, data) if isinstance(data, str) else data


def _masked(folders: re.Match[str]) -> str:
    """Return a _ for each byte of each name, since the recording finds things in the source by their byte columns."""
    return re.sub(r"\w+", lambda name: "_" * len(name[0].encode()), folders[0])
