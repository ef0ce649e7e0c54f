"""What the name of a column suggests that it holds."""

import re

from synthcheck.metadata import Name

KEY_WORDS = frozenset({"id", "key", "uuid", "guid", "pk"})
LABEL_ENDING = re.compile(r"(id|key|no|nr|nbr|num|number)$")
ORDINARY_WORD = re.compile(
    r"^(aid|bid|kid|mid)$|(paid|valid|acid|fluid|liquid|lipid|solid|humid|grid|hybrid|covid|void"
    r"|medicaid|(max|min|high|low)bid|turkey|hockey|casino|annum|platinum|aluminum)$"
)
SAVED_INDEX = re.compile(r"|index|Unnamed: \d+")
CODE_WORDS = frozenset(
    {"code", "zip", "zipcode", "postcode", "type", "category", "class", "status"}
)
COUNT_WORDS = frozenset(
    {"count", "counts", "cnt", "qty", "quantity", "total", "amount", "duration", "age", "times"}
    | {"years", "months", "weeks", "days", "nights", "hours", "minutes", "seconds"}
    | {"children", "kids", "visits"}
)
DATE_WORD = re.compile(r"^date|(?<!candi)date$|^(day|dt|dob|born|birth|birthday|on|ymd|yyyymmdd)$")
TIME_WORDS = frozenset(
    {"year", "yr", "quarter", "qtr", "month", "week", "day", "date", "time", "timestamp", "t"}
    | {"wave", "visit", "period", "round", "step", "session", "occasion", "cycle", "seq"}
)
PEOPLE = (
    "patient|person|people|user|customer|client|member|employee|staff|student|pupil|subject|"
    "participant|respondent|household|famil|account|donor|guest|resident"
)
PERSON_KEY = re.compile(rf"(id|nr|pid)|(id)?({PEOPLE}|family|device|sensor)(id|key|no|nr|number)?")
UNIT_WORDS = frozenset(
    {"firm", "company", "store", "plant", "school", "hospital", "station", "unit", "entity"}
    | {"country", "state", "county", "city", "district", "municipality"}
)
PERSONAL_WORDS = {
    **dict.fromkeys(("phone", "telephone", "mobile", "tel"), "phone_number"),
    **{word: word for word in ("ssn", "iban")},
}


def words(name: Name) -> list[str]:
    """Split a name at its underscores, spaces and capitals."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower())


def is_key_name(name: Name) -> bool:
    """Recognise `id`, `user_id`, `orderKey` and `id_client`."""
    parts = words(name)
    return bool(parts) and (parts[-1] in KEY_WORDS or parts[0] == "id")


def is_code_name(name: Name) -> bool:
    """Recognise `zip`, `area_code` and `store_id`, whose numbers stand for something else."""
    return is_key_name(name) or not CODE_WORDS.isdisjoint(words(name)[-1:])


def is_count_name(name: Name) -> bool:
    """Recognise `duration`, `visit_count` and `num_rooms`, but not `age_group`."""
    parts = words(name)
    leads = len(parts) > 1 and parts[0] in ("n", "num", "number")
    return leads or not COUNT_WORDS.isdisjoint(parts[-1:])


def is_date_name(name: Name) -> bool:
    """Recognise `visit_date`, `dob` and `created_on`."""
    return any(map(DATE_WORD.search, words(name)))


def may_be_key_name(name: Name) -> bool:
    """Recognise `customerid`, `order_no` and a saved index, which are keys only if unique."""
    last = "".join(words(name)[-1:])
    labels = LABEL_ENDING.search(last) and not ORDINARY_WORD.search(last)
    return bool(labels or SAVED_INDEX.fullmatch(str(name)))


def is_time_name(name: Name) -> bool:
    """Recognise `year`, `survey_wave` and `visit_no`, but not `birth_year`."""
    parts = [word for word in words(name) if word not in ("no", "nr", "num", "number")]
    return not TIME_WORDS.isdisjoint(parts[-1:]) and "birth" not in parts


def is_person_key_name(name: Name) -> bool:
    """Recognise `patient_id`, `subject`, `deviceKey` and a bare `id`."""
    return bool(PERSON_KEY.fullmatch("".join(words(name))))


def is_unit_name(name: Name) -> bool:
    """Recognise `firm`, `county` and `store_code`, which a panel may follow over time."""
    parts = words(name)
    return "".join(parts) in UNIT_WORDS or "".join(parts).endswith("code")
