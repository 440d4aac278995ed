"""A Guardrails validator. Needs the `guardrails` extra."""

from typing import Any

from unbarb.errors import require_extra
from unbarb.rewriter import Rewriter

require_extra("guardrails", "The Guardrails validator")

from guardrails.validator_base import (  # noqa: E402
    ErrorSpan,
    FailResult,
    PassResult,
    Validator,
    register_validator,
)

__all__ = ["Civil"]


@register_validator(name="unbarb/civil", data_type="string")
class Civil(Validator):
    """Fails a text that needs changing. Its fix is the rewrite."""

    def __init__(
        self, rewriter: Rewriter | None = None, on_fail: Any = "fix", **kwargs: Any
    ) -> None:
        super().__init__(on_fail=on_fail, **{"use_local": True} | kwargs)
        self._rewriter = rewriter or Rewriter.load()

    def _validate(self, value: Any, metadata: dict[str, Any]) -> Any:
        result = self._rewriter.rewrite(value)
        if not (rude := [s for s in result.sentences if s.status in ("rewritten", "unresolved")]):
            return PassResult()
        return FailResult(
            error_message=f"The text is not civil: {', '.join(result.flags) or 'a listed word'}.",
            fix_value=result.text,
            error_spans=[ErrorSpan(start=s.start, end=s.end, reason=s.status) for s in rude],
        )
