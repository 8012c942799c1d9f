"""What a column's name says about it."""

import re

from foldwise.reading.units import UNITS
from foldwise.wording import words


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


SUBJECTS = _vocabulary(
    "subject subj patient participant person individual respondent customer cust client user "
    "student pupil employee player athlete speaker animal mouse rat chick cow specimen batch "
    "hospital clinic store shop firm site station"
)
# These name a subject only when numbered: `engine_no` does, while `engine` may be its size.
NUMBERED_SUBJECTS = SUBJECTS | _vocabulary(
    "school member driver household family device machine engine unit company account"
)
RECORDS = NUMBERED_SUBJECTS | _vocabulary(
    "row record rec entry line obs observation case sample serial sl sr s order invoice ticket "
    "receipt transaction item listing parcel policy reference ref registration phone run"
)
CATEGORIES = _vocabulary(
    "category cat class type kind group status grade segment neighborhood neighbourhood district "
    "region zone area city town county state zip zipcode postcode postal brand make model color "
    "colour genre gender sex occupation job education department channel payment rate weather "
    "season source currency language"
)
KEYS = _vocabulary("id uid uuid guid pid key hash ssn identifier isbn sku")
NUMBERINGS = _vocabulary("no nr num number # index idx code name")
ROW_LABELS = _vocabulary("row rowname rownames rownum record obs observation serial sno order case")
CALENDAR_YEARS = (1500, 2200)
YEARS = _vocabulary("year yr")
MOMENTS = _vocabulary("date datetime timestamp")
PERIODS = YEARS | _vocabulary("time quarter month week day period")
ORIGINS = _vocabulary("birth born dob built build renovated founded model vintage")
EVENTS = _vocabulary("sold sale order transaction survey report fiscal calendar observed measured")
EARLIER = _vocabulary("lag lagged prev previous prior last past yesterday baseline")
TOTALS = _vocabulary("total sum overall final net gross mean average avg log ln of the")
MEASUREMENTS = PERIODS | _vocabulary(
    "x y z t n k age dose dosage hour minute second step epoch cycle temperature temp pressure "
    "speed distance depth height weight length width size area volume mass concentration level "
    "price cost amount count quantity population income salary experience score rank percent "
    "angle frequency wavelength voltage load duration tenure"
)
_IN_A_UNIT = rf"[ _]*[(\[]({UNITS}|in\.?|inch(es)?|%)[)\]]$|[ _]({UNITS})$"  # ID (mm) is a bore


def mentions(name: str, vocabulary: frozenset[str]) -> bool:
    return any(word in vocabulary or word.removesuffix("s") in vocabulary for word in words(name))


def says_key(name: str) -> bool:
    """`id`, `order_no` and `index` do; `price_index` and `number_of_rooms` do not."""
    parts = _unglued(name)
    if not parts or mentions(name, YEARS | MOMENTS) or re.search(_IN_A_UNIT, name):
        return False
    if parts[-1] in KEYS or parts[0] == "id":
        return True
    if len(parts) == 1:
        return parts[0] in (NUMBERINGS | ROW_LABELS | SUBJECTS) - {"number", "num"}  # those count
    return parts[-1] in NUMBERINGS and parts[-2] in RECORDS


def says_subject(name: str) -> bool:
    """`patient`, `subject#` and `well_id` do; `patient_age` and `category_id` do not."""
    parts = _unglued(name)
    if not parts or mentions(name, CATEGORIES | MOMENTS | PERIODS) or re.search(_IN_A_UNIT, name):
        return False
    if parts[-1] in KEYS - {"key"} or parts[0] == "id":
        return True
    if len(parts) == 1:
        return parts[0] in SUBJECTS
    return parts[-1] in NUMBERINGS | KEYS and parts[-2] in NUMBERED_SUBJECTS


def says_same_quantity(name: str, target: str) -> bool:
    """`motor_score` is a kind of `total_score`; `petal_length` is no kind of `petal_width`."""
    quantity = set(words(target)) - TOTALS
    return bool(quantity) and quantity <= set(words(name)) and words(name) != words(target)


def _unglued(name: str) -> tuple[str, ...]:
    """The words, with `userid` as two and `humid` as one."""
    parts = words(name)
    if parts and parts[-1].endswith("id") and parts[-1][:-2] in RECORDS:
        return (*parts[:-1], parts[-1][:-2], "id")
    return parts
