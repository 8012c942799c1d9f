"""What a column's name says about it."""

import re
from functools import cache


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


SUBJECTS = _vocabulary(
    "subject subj patient participant person individual respondent customer cust client user "
    "member student pupil employee player athlete driver speaker household family animal mouse "
    "rat chick cow device machine engine specimen batch school hospital clinic store shop firm "
    "company site station account"
)
RECORDS = _vocabulary(
    "row record rec entry line obs observation case sample serial sl sr s order invoice ticket "
    "receipt transaction item listing parcel policy reference ref registration phone unit run"
)
KEYS = _vocabulary("id uid uuid guid pid key hash ssn identifier isbn sku")
NUMBERINGS = _vocabulary("no nr num number # index idx code name")
ROW_LABELS = _vocabulary("row rows rowname rownames rownum record obs observation serial sno order")
YEARS = _vocabulary("year yr")
MOMENTS = _vocabulary("date datetime timestamp")
PERIODS = YEARS | _vocabulary("time quarter month week day period")
MEASUREMENTS = PERIODS | _vocabulary(
    "x y z t n k age dose dosage hour minute second step epoch cycle temperature temp pressure "
    "speed distance depth height weight length width size area volume mass concentration level "
    "price cost amount count quantity population income salary experience score rank percent "
    "angle frequency wavelength voltage load duration tenure"
)


@cache
def words(name: str) -> tuple[str, ...]:
    """`customerID`, `customer_id` and `Customer Id 2` all give ("customer", "id")."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return tuple(re.findall(r"[^\W\d_]+|#", spaced.casefold()))


def mentions(name: str, vocabulary: frozenset[str]) -> bool:
    return any(word in vocabulary or word.removesuffix("s") in vocabulary for word in words(name))


def says_key(name: str) -> bool:
    """`id`, `order_no` and `index` do; `price_index` and `number_of_rooms` do not."""
    parts = words(name)
    if not parts or mentions(name, YEARS | MOMENTS):
        return False
    if parts[-1] in KEYS or parts[0] == "id":
        return True
    if len(parts) == 1:
        return parts[0] in NUMBERINGS | ROW_LABELS or _noun(name) in SUBJECTS | RECORDS - {"s"}
    return parts[-1] in NUMBERINGS and parts[-2] in SUBJECTS | RECORDS


def says_subject(name: str) -> bool:
    """`patient`, `subject#` and `userid` do; `patient_age` and `customer_type` do not."""
    return _noun(name) in SUBJECTS


def _noun(name: str) -> str:
    """The thing that a name of the form `thing`, `thing_id` or `thingid` refers to."""
    parts = words(name)
    nouns = [word for word in parts if word not in KEYS | NUMBERINGS]
    if len(nouns) != 1 or (parts[0] in NUMBERINGS and len(parts) > 1):  # `num_store` counts
        return ""
    return nouns[0].removesuffix("id")
