"""Common English words."""

_WORDS = """
a about again ain't all also always am an and any are article as at back be because been being bunch
but by can cannot cant complete could d did didnt do does doesnt doing don't dont down edit even
finna for from get give go goes going gonna good got gotta great had has have having he he's her
here hes him his how i i'll i'm i've if im in into is isnt it it's its just keep know like lol look
m made make many may me might more most much must my need never new nope not now of off oh omg on
one only or other our out over page people piece please pls really right s said say see shall she
she's should so some sorry still stop such t take than thank thanks that that's thats the their them
then there there's these they they're thing things think this those thx time to too total two u up
ur us use used very wanna want was way we we're well were what what's when where which who why will
with wont work works would wrong y'all ya yeah yes you you're your youre yours
"""
COMMON_WORDS = frozenset(_WORDS.split())
