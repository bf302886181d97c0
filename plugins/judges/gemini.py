from scenewright.plugins.judges.prompted import PromptedJudge
from scenewright.plugins.vendors.gemini import GeminiOptions, GeminiVendor


class Gemini(PromptedJudge):
    """A Gemini model, through Google's API. Needs GEMINI_API_KEY."""

    Options = GeminiOptions
    vendor = GeminiVendor
