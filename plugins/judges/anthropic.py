from scenewright.plugins.judges.prompted import PromptedJudge
from scenewright.plugins.vendors.anthropic import AnthropicOptions, AnthropicVendor


class Anthropic(PromptedJudge):
    """A Claude model, through Anthropic's API. Needs ANTHROPIC_API_KEY."""

    Options = AnthropicOptions
    vendor = AnthropicVendor
