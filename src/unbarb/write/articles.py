"""Keep "a" and "an" right where an edit changes the word that follows.

A model sees word pieces, which hide their first letter.
"""

import re

from unbarb.write.typing_style import is_shouted

_VOWEL_SOUND = re.compile(
    r"(?!eu|one\b|once|u[bcfkrst][aeiou]|uni(?![mnd]))[aeiou]|hour|hon[eo][sru]|heir"
)
_PAIR = re.compile(r"(?<![\w'’-])(an?|^An?) +(?=([a-z]\w+|[A-Z][a-z]+))")


def article_ending(following: str) -> str:
    return "n" if _VOWEL_SOUND.match(following.lower()) else ""


def with_articles_mended(source: str, rewrite: str) -> str:
    """The author's own pairs stay, right or wrong. So does an article before an abbreviation."""
    if is_shouted(source) and rewrite.isupper():
        return with_articles_mended(source.lower(), rewrite.lower()).upper()
    own = {(article.lower(), word) for article, word in _PAIR.findall(source)}

    def mended(pair: re.Match[str]) -> str:
        if (pair[1].lower(), pair[2]) in own:
            return pair[0]
        return pair[0][0] + article_ending(pair[2]) + pair[0][len(pair[1]) :]

    return _PAIR.sub(mended, rewrite)
