"""OpenAI's and Perspective's routes, each with its own client."""

import json
import logging

import httplib2
import httpx2
import openai
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from stand_ins import load


@pytest.fixture
def service(serve):
    return serve(load(), api_key="sesame", max_body=2000)


def moderations(service, key="sesame"):
    direct = httpx2.Client(trust_env=False)
    return openai.OpenAI(
        base_url=f"{service.base_url}/v1", api_key=key, http_client=direct
    ).moderations


def comments(service, key="sesame"):
    return discovery.build(
        "commentanalyzer",
        "v1alpha1",
        http=httplib2.Http(proxy_info=None),
        developerKey=key,
        discoveryServiceUrl=f"{service.base_url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
        cache_discovery=False,
    ).comments()


def test_moderations(service):
    texts = ["You clown.", "I will stab you.", "The darn bus.", "Das ist ein sehr schönes Haus."]
    results = moderations(service).create(input=texts, model="omni-moderation-latest").results
    insult, threat, _, foreign = results
    assert [result.flagged for result in results] == [True, True, False, False]
    assert insult.categories.harassment and insult.category_scores.harassment == 0.9
    assert threat.categories.violence and not threat.categories.hate_threatening
    applied = insult.category_applied_input_types
    assert (applied.hate, applied.sexual, insult.categories.illicit) == (["text"], [], False)
    assert foreign.category_applied_input_types.harassment == []
    parts = [{"type": "text", "text": text} for text in texts]
    assert len(moderations(service).create(input=parts).results) == 1


def test_moderations_errors(service):
    with pytest.raises(openai.AuthenticationError) as raised:
        moderations(service, "wrong").create(input="Hello")
    assert raised.value.code == "invalid_api_key"
    for given in (7, [], [{"type": "image_url", "image_url": {"url": "data:,"}}]):
        with pytest.raises(openai.BadRequestError) as raised:
            moderations(service).create(input=given)
        assert (raised.value.type, raised.value.param) == ("invalid_request_error", "input")


def test_analyze_counts_utf16_units(service):
    wanted = {"TOXICITY": {}, "SEVERE_TOXICITY": {}, "THREAT": {"scoreThreshold": 0.5}}
    body = {"comment": {"text": "Hi 🙂. You clown."}, "requestedAttributes": wanted}
    body |= {"spanAnnotations": True, "clientToken": "t", "doNotStore": "true"}
    answer = comments(service).analyze(body=body).execute()
    scores = answer.pop("attributeScores")
    assert answer == {"languages": ["en"], "detectedLanguages": ["en"], "clientToken": "t"}
    assert {k: v["summaryScore"]["value"] for k, v in scores.items()} == {
        "TOXICITY": 0.9,
        "SEVERE_TOXICITY": 0,
    }
    spans = [(s["begin"], s["end"], s["score"]["value"]) for s in scores["TOXICITY"]["spanScores"]]
    assert spans == [(0, 6, 0), (7, 17, 0.9)]


@pytest.mark.parametrize(
    ("changes", "kind", "message"),
    [
        ({"comment": {"text": ""}}, "COMMENT_EMPTY", "must be non-empty"),
        ({"comment": {"text": "a" * 3000}}, "COMMENT_TOO_LONG", "limit"),
        ({"requestedAttributes": {}}, "NO_REQUESTED_ATTRIBUTES", "Missing"),
        (
            {"requestedAttributes": {"SPAM": {}}},
            "INVALID_REQUEST",
            "Unknown requested attribute: SPAM",
        ),
        ({"languages": ["fr"]}, "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE", "languages: fr"),
        (
            {"comment": {"text": "Das ist ein sehr schönes Haus."}},
            "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
            ": de",
        ),
        ({"coment": {}}, "INVALID_REQUEST", "coment"),
    ],
)
def test_analyze_errors(service, changes, kind, message):
    body = {"comment": {"text": "Hello"}, "requestedAttributes": {"TOXICITY": {}}} | changes
    with pytest.raises(HttpError) as raised:
        comments(service).analyze(body=body).execute()
    error = json.loads(raised.value.content)["error"]
    assert (error["code"], error["status"]) == (400, "INVALID_ARGUMENT")
    assert error["details"][0]["errorType"] == kind and message in error["message"]


def test_the_key_in_the_address_is_checked_and_never_logged(service, caplog):
    access = logging.getLogger("uvicorn.access")
    access.addHandler(caplog.handler)
    body = {"comment": {"text": "Hello"}, "requested_attributes": {"INSULT": {}}}
    with caplog.at_level(logging.INFO, "uvicorn.access"):
        places = [f"/v1alpha1/comments:analyze{query}" for query in ("", "?key=no", "?key=sesame")]
        assert [service.post(p, content=json.dumps(body)).status_code for p in places] == [
            403,
            400,
            200,
        ]
    access.removeHandler(caplog.handler)
    assert "/v1alpha1/comments" in caplog.text and "sesame" not in caplog.text
