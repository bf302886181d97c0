"""What every vendor has in common: options, the key, and one attempt at a typed reply."""

import os
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from scenewright import TUNING, CallOptions, RetryableError, ScenewrightError, report_usage
from scenewright.plugins.vendors.faults import classify, quoted

if TYPE_CHECKING:
    import httpx2

_CONNECT_S = 10
# Without a key of some kind, the SDKs go looking for the user's other credentials.
_NO_KEY = "no-key-was-set"


class ReplyModel(BaseModel):
    """The shape of a reply. Give its fields no defaults: strict schemas require every one."""

    model_config = ConfigDict(extra="forbid", strict=True)


Parsed = TypeVar("Parsed", bound=ReplyModel)


class VendorOptions(CallOptions):
    model: str
    base_url: str | None = Field(None, description="Another server that speaks this API.")
    key_variable: Annotated[str | None, TUNING] = Field(
        None, description="The environment variable with the key. `base_url` gets no other key."
    )
    effort: str | None = Field(None, description="How much the model thinks, such as `low`.")
    max_tokens: int | None = Field(None, ge=1, description="A reply's limit, thinking included.")

    @field_validator("base_url")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("expected an address such as http://127.0.0.1:8000/v1.")
        if "@" in parts.netloc or parts.query:
            raise ValueError("settings are saved, so it takes no login or query: see key_variable.")
        return parts.geturl().rstrip("/")

    @field_validator("key_variable")
    @classmethod
    def _is_no_key(cls, name: str | None) -> str | None:
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name or ""):
            raise ValueError("expected a variable's name in capitals, such as MY_KEY, not a key.")
        return name


@dataclass(frozen=True)
class Completion:
    """A reply, out of its vendor's envelope."""

    model: str | None
    input_tokens: int
    output_tokens: int
    text: str
    fault: str | None = None
    """What makes it no answer, such as "truncated"."""


class Vendor(ABC):
    """One vendor's API. Retries, deadlines and the number of calls at once are the core's."""

    url: ClassVar[str]
    url_variable: ClassVar[str]
    """The SDK's own way to move the service, and the usual key with it."""
    key_variables: ClassVar[tuple[str, ...]]

    def __init__(self, options: VendorOptions) -> None:
        moved = os.environ.get(self.url_variable, "").strip()
        usual_hosts = [urlsplit(url)[:2] for url in (self.url, moved)]
        if moved and not options.base_url:
            try:
                options = options.model_validate(dict(options) | {"base_url": moved})
            except ValidationError as error:
                raise ScenewrightError(f"{self.url_variable}: {error.errors()[0]['msg']}") from None
        self.options = options
        """With the server that is really asked, since results depend on it."""
        self.base_url = options.base_url or self.url
        usual = self.key_variables if urlsplit(self.base_url)[:2] in usual_hosts else ()
        self._variables = (options.key_variable,) if options.key_variable else usual
        self._needs_key = (
            bool(options.key_variable) or urlsplit(self.base_url)[:2] == usual_hosts[0]
        )
        self._open: tuple[Any, httpx2.AsyncClient] | None = None

    @abstractmethod
    def connect(self, key: str, http: "httpx2.AsyncClient") -> Any:
        """The SDK's client, sending through `http`, with its own retries off."""

    @abstractmethod
    async def send(
        self, client: Any, instructions: str, content: str, reply_model: type[ReplyModel]
    ) -> Any:
        """One request. Not the SDK's `parse`, which loses the cause and cost of a bad reply."""

    @abstractmethod
    def read(self, response: Any) -> Completion: ...

    def problems(self) -> list[str]:
        variable, key = self._key()
        if self._needs_key and not key:
            return [f"There is no API key. Set {' or '.join(self._variables)} in the environment."]
        if not re.fullmatch(r"[!-~]*", key):
            return [f"{variable} holds a space or another character that no key has."]
        return []

    async def complete(self, instructions: str, content: str, reply_model: type[Parsed]) -> Parsed:
        """One attempt, and one HTTP request. Its errors tell the core what to do next."""
        client = self._client()
        variable, key = self._key()
        try:
            reply = self.read(await self.send(client, instructions, content, reply_model))
        except Exception as error:
            # Not chained: the SDK's message holds the server's, which may repeat the key.
            raise classify(error, self.base_url, self.options.model, variable, key) from None
        report_usage(reply.model, reply.input_tokens, reply.output_tokens)
        if reply.fault or not reply.text.strip():
            raise RetryableError(f"the reply was {quoted(reply.fault or 'empty', key)}")
        try:
            return reply_model.model_validate_json(reply.text)
        except ValidationError:
            raise RetryableError(f"the reply was malformed: {quoted(reply.text, key)}") from None

    async def close(self) -> None:
        """Connections belong to one event loop. The next call opens new ones."""
        if self._open:
            (_, http), self._open = self._open, None
            await http.aclose()

    def _key(self) -> tuple[str | None, str]:
        """The variable that holds the key, and the key."""
        keys = ((name, os.environ.get(name, "").strip()) for name in self._variables)
        return next(((name, key) for name, key in keys if key), (None, ""))

    def _client(self) -> Any:
        if self._open is None:
            import httpx2

            if problems := self.problems():
                raise ScenewrightError("\n".join(problems))
            http = httpx2.AsyncClient(
                timeout=httpx2.Timeout(None, connect=_CONNECT_S),
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
                follow_redirects=False,  # A key in a header of the vendor's own would go along.
            )
            self._open = self.connect(self._key()[1] or _NO_KEY, http), http
        return self._open[0]
