"""A LangChain runnable. Needs the `langchain` extra."""

from collections.abc import AsyncIterator, Iterator
from typing import Any, Unpack

from unbarb.errors import require_extra
from unbarb.options import Overrides
from unbarb.rewriter import Rewriter

require_extra("langchain", "The LangChain runnable")

from langchain_core.messages import BaseMessage  # noqa: E402
from langchain_core.runnables import RunnableGenerator  # noqa: E402

__all__ = ["Unbarb"]


class Unbarb(RunnableGenerator):
    """Takes a string or a model's message, whole or in pieces, and gives its civil text."""

    def __init__(self, rewriter: Rewriter | None = None, **options: Unpack[Overrides]) -> None:
        loaded = rewriter or Rewriter.load()

        def transform(chunks: Iterator[Any]) -> Iterator[str]:
            stream = loaded.stream(map(_text, chunks), **options)
            yield from stream
            if not stream.result.text:  # LangChain makes None of no pieces.
                yield ""

        async def atransform(chunks: AsyncIterator[Any]) -> AsyncIterator[str]:
            stream = loaded.astream((_text(chunk) async for chunk in chunks), **options)
            async for piece in stream:
                yield piece
            if not stream.result.text:
                yield ""

        super().__init__(transform, atransform, name="unbarb")


def _text(chunk: Any) -> Any:
    return str(chunk.text) if isinstance(chunk, BaseMessage) else chunk
