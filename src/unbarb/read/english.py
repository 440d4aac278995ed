"""Words that show a text to be English."""

from functools import cache
from importlib.resources import files

_ONLY_ENGLISH = """
about again ain't all also always and any are back because been being bunch but can cannot cant
could did didnt does doesnt doing don't dont down edit even finna from get give goes going gonna
good got gotta great have having he's hes him his how i'll i'm i've if into isnt it's its just keep
know like look made make many might more much need never new nope not now off omg one only other our
people please pls really right said say see shall she she's should some sorry still such than thank
thanks that that's thats the their them then there there's these they they're thing things think
this those thx time too two ur used very wanna way we're well were what what's when where which who
why with wont work works would wrong y'all yeah yes you you're your youre yours
"""
_ALSO_IN_OTHER_LANGUAGES = """
a am an article as at be by come complete do for go had has he her here i im in is it lol may me
most must my no of oh on or out over page piece so stop take to total u up us use want was we will
ya
"""
_CHAT = "afk brb ez gg ggwp gl hf idk lmao noob noobs plz rekt tbh wp"

MARKER_WORDS = frozenset(_ONLY_ENGLISH.split() + _CHAT.split())
COMMON_WORDS = MARKER_WORDS | frozenset(_ALSO_IN_OTHER_LANGUAGES.split())


@cache
def vocabulary() -> frozenset[str]:
    """The commonest words of English comments. `benchmarks/reading.py words` counts them."""
    counted = files("unbarb.read").joinpath("english.txt").read_text("ascii")
    return COMMON_WORDS.union(counted.split())
