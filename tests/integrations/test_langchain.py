import asyncio

from langchain_core.language_models import FakeListChatModel
from stand_ins import load

from unbarb.integrations.langchain import Unbarb

RUDE = "The darn bus is late. It is often late. I will stab you. Bye."
CIVIL = "The bus is late. It is often late. [removed] Bye."


def test_a_chain_gives_civil_text_whole_and_in_pieces(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    chain = FakeListChatModel(responses=[RUDE]) | Unbarb(load())

    async def streamed():
        return [piece async for piece in chain.astream("Well?")], await chain.ainvoke("Well?")

    pieces = list(chain.stream("Well?"))
    assert len(pieces) > 2 and "".join(pieces) == chain.invoke("Well?") == CIVIL
    assert asyncio.run(streamed()) == (pieces, CIVIL)
    assert Unbarb(load(), unresolved="drop").batch(["", "I will stab you.", "Hi."]) == [
        "",
        "",
        "Hi.",
    ]
