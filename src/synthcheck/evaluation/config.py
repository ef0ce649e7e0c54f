"""The settings file: TOML whose keys are the options."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from synthcheck.errors import InputError
from synthcheck.options import FLAGS
from synthcheck.output import PathLike
from synthcheck.wording import listed, quote, suggestion

KEYS = [name for name in FLAGS if name != "config"]


def with_config(options: Mapping[str, Any]) -> Any:
    """Fill in the options that were not given from the file that `config` names, if any."""
    given = {name: value for name, value in options.items() if value is not None}
    return dict(options) | (_read(given["config"]) if "config" in given else {}) | given


def _read(path: PathLike) -> dict[str, Any]:
    try:
        content = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the settings file {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"The settings file {path} is not UTF-8. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"The settings file {path} is not valid TOML: {error}.") from None
    options = {}
    for key, value in content.items():
        name = key.replace("-", "_")
        if name not in KEYS:
            hint = suggestion(name, KEYS) or f" The keys are {listed(KEYS)}."
            raise InputError(f"{path} has the key {quote(key)}, which is no option.{hint}")
        if name in options:
            raise InputError(f"{path} sets {name} twice. Keep one.")
        options[name] = _checked(name, value, path)
    return options


def _checked(name: str, value: Any, path: PathLike) -> Any:
    """Check the type of a value, and resolve a path against the folder of the settings file."""
    flag = FLAGS[name]
    if name == "ignore" and isinstance(value, dict):
        return dict(_waivers(value, path))
    if name == "fail_under" and isinstance(value, dict):
        return value
    if flag.metavar is None:
        fits, wanted = isinstance(value, bool), "true or false"
    else:
        allowed = (str, int, float) if name in ("missing", "memory") else (str,)
        items = value if flag.repeatable and isinstance(value, list) else [value]
        fits = all(type(item) in allowed for item in items)
        wanted = "text in quotes" + ", or a list of such" * flag.repeatable
    if not fits:
        tables = {"ignore": '"COLUMN" = "the reason"', "fail_under": "quality = 0.9"}
        wanted += f", or a table such as {{ {tables[name]} }}" if name in tables else ""
        raise InputError(f"In {path}, {name} must be {wanted}.")
    if (flag.metavar or "").startswith(("FILE", "PATH")) and value != "-" and "://" not in value:
        return os.path.join(os.path.dirname(path), os.path.expanduser(value))
    return value


def _waivers(table: dict[str, Any], path: PathLike) -> Iterator[tuple[str, str]]:
    """Give each waiver and its reason. TOML reads a key with an unquoted dot as a nested table."""
    for key, reason in table.items():
        if isinstance(reason, dict):
            yield from ((f"{key}.{rest}", why) for rest, why in _waivers(reason, path))
        elif key in FLAGS and not isinstance(reason, str):
            raise InputError(f"In {path}, {key} stands below [ignore]. Move it above that line.")
        elif not isinstance(reason, str) or not reason.strip():
            raise InputError(f"In {path}, the waiver {quote(key)} needs its reason, in quotes.")
        else:
            yield key, reason
