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


def may_be_key_name(name: Name) -> bool:
    """Recognise `customerid`, `order_no` and a saved index, which are keys only if unique."""
    last = "".join(words(name)[-1:])
    labels = LABEL_ENDING.search(last) and not ORDINARY_WORD.search(last)
    return bool(labels or SAVED_INDEX.fullmatch(str(name)))
