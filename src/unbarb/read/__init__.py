"""Read a text as a person sees it: sentences of prose that map back to the source."""

from unbarb.options import Markup
from unbarb.read.markup import check_nesting
from unbarb.read.passage import Passage
from unbarb.read.reader import read, speech_of, warm

__all__ = ["Markup", "Passage", "check_nesting", "read", "speech_of", "warm"]
