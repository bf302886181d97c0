"""Gemini's Interactions API, with an API key. Its temperature is deprecated, so none is sent."""

from typing import TYPE_CHECKING, Any

from pydantic import Field

from scenewright.plugins.vendors.base import Completion, ReplyModel, Vendor, VendorOptions

if TYPE_CHECKING:
    import httpx2
    from google.genai import Client
    from google.genai.interactions import Interaction

_FAULTS = {"completed": None, "incomplete": "truncated", "requires_continuation": "truncated"}


class GeminiOptions(VendorOptions):
    model: str = Field("gemini-3.8-flash", min_length=1, description="The model's id.")


class GeminiVendor(Vendor):
    url = "https://generativelanguage.googleapis.com"
    url_variable = "GOOGLE_GEMINI_BASE_URL"
    key_variables = ("GOOGLE_API_KEY", "GEMINI_API_KEY")  # In the SDK's order.

    def connect(self, key: str, http: "httpx2.AsyncClient") -> "Client":
        from google.genai import Client, types

        return Client(
            api_key=key,
            vertexai=False,  # Or the environment could turn it on, with default credentials.
            http_options=types.HttpOptions(
                base_url=self.base_url,
                httpx_async_client=http,
                retry_options=types.HttpRetryOptions(attempts=1),
            ),
        )

    async def send(
        self, client: "Client", instructions: str, content: str, reply_model: type[ReplyModel]
    ) -> Any:
        optional = {
            "thinking_level": self.options.effort,
            "max_output_tokens": self.options.max_tokens,
        }
        config: Any = {name: value for name, value in optional.items() if value}
        return await client.aio.interactions.create(
            model=self.options.model,
            system_instruction=instructions,
            input=content,
            response_format={
                "type": "text",
                "mime_type": "application/json",
                "schema": reply_model.model_json_schema(),
            },
            generation_config=config,
            store=False,
            automatic_continuation=False,  # It would send further requests of its own.
        )

    def read(self, response: "Interaction") -> Completion:
        fault = _FAULTS.get(response.status, f"unfinished ({response.status})")
        if fault and response.errors:
            fault += ": " + "; ".join(f"{error.code}: {error.message}" for error in response.errors)
        tokens = (0, 0)
        if usage := response.usage:
            written = (usage.total_output_tokens or 0) + (usage.total_thought_tokens or 0)
            tokens = (usage.total_input_tokens or 0, written)
        return Completion(response.model, *tokens, response.output_text or "", fault)
