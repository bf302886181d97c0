from scenewright.plugins.judges.prompted import PromptedJudge
from scenewright.plugins.vendors.openai import OpenAIOptions, OpenAIVendor


class OpenAI(PromptedJudge):
    """An OpenAI model (needs OPENAI_API_KEY), or any model on a compatible server."""

    Options = OpenAIOptions
    vendor = OpenAIVendor
