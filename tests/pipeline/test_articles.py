import pytest

from unbarb.write.articles import with_articles_mended


@pytest.mark.parametrize(
    ("source", "rewrite", "expected"),
    [
        ("Get a damn accountant.", "Get a accountant.", "Get an accountant."),
        ("An effing mess.", "An mess.", "A mess."),
        ("It took a damn hour", "It took a hour", "It took an hour"),
        ("an effing union", "an union", "a union"),
        ("WHAT A DAMN ORDEAL", "WHAT A ORDEAL", "WHAT AN ORDEAL"),
        ("a apple, damn it", "a apple", "a apple"),
        ("an effing FBI agent", "an FBI agent", "an FBI agent"),
        ("Plan A damn obviously", "Plan A obviously", "Plan A obviously"),
    ],
)
def test_an_article_suits_a_word_that_newly_follows_it(source, rewrite, expected):
    assert with_articles_mended(source, rewrite) == expected
