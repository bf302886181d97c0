"""Turn a video into a script: continuous, timestamped scenes, described in six dimensions.

The names here and in `scenewright.media` are the public API, for programs and plugins alike.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scenewright.captioning import Batch as Batch
    from scenewright.captioning import CaptionOptions as CaptionOptions
    from scenewright.captioning import caption as caption
    from scenewright.contracts import AnswersPrompts as AnswersPrompts
    from scenewright.contracts import Backbone as Backbone
    from scenewright.contracts import DataSource as DataSource
    from scenewright.contracts import DetectsSpeech as DetectsSpeech
    from scenewright.contracts import Plugin as Plugin
    from scenewright.contracts import Step as Step
    from scenewright.errors import MediaError as MediaError
    from scenewright.errors import ScenewrightError as ScenewrightError
    from scenewright.errors import suggest as suggest
    from scenewright.hooks import hookimpl as hookimpl
    from scenewright.logs import log as log
    from scenewright.options import InputPath as InputPath
    from scenewright.options import ModelName as ModelName
    from scenewright.options import PluginOptions as PluginOptions
    from scenewright.options import Use as Use
    from scenewright.replies import read_reply as read_reply
    from scenewright.runs import run as run
    from scenewright.schema import DIMENSIONS as DIMENSIONS
    from scenewright.schema import NO_SPEECH as NO_SPEECH
    from scenewright.schema import Clip as Clip
    from scenewright.schema import Failure as Failure
    from scenewright.schema import Line as Line
    from scenewright.schema import Reply as Reply
    from scenewright.schema import Scene as Scene
    from scenewright.schema import Script as Script
    from scenewright.scripts import load_scripts as load_scripts
    from scenewright.scripts import readable as readable
    from scenewright.settings import merge_settings as merge_settings
    from scenewright.timestamps import format_span as format_span
    from scenewright.timestamps import parse_span as parse_span
    from scenewright.timestamps import parse_time as parse_time
else:
    # Each name is imported on first use, so that `scenewright --help` starts at once.
    _MODULES = {
        name: module
        for module, names in {
            "captioning": "Batch CaptionOptions caption",
            "contracts": "AnswersPrompts Backbone DataSource DetectsSpeech Plugin Step",
            "errors": "MediaError ScenewrightError suggest",
            "hooks": "hookimpl",
            "logs": "log",
            "options": "InputPath ModelName PluginOptions Use",
            "replies": "read_reply",
            "runs": "run",
            "schema": "DIMENSIONS NO_SPEECH Clip Failure Line Reply Scene Script",
            "scripts": "load_scripts readable",
            "settings": "merge_settings",
            "timestamps": "format_span parse_span parse_time",
        }.items()
        for name in names.split()
    }
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'scenewright' has no attribute {name!r}")
        return getattr(import_module(f"scenewright.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
