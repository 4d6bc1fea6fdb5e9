"""The types of kept fields, as in `--keep date:date,views:int`."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from email.utils import parsedate_to_datetime

import jdatetime
import pyarrow as pa
import pyarrow.compute as pc

from dastur.storage.records import RawDocument, Reject
from dastur.storage.schema import META_TYPES, dataset_schema

# No Solar Hijri year is as high, and no Gregorian one in a corpus is lower.
FIRST_GREGORIAN_YEAR = 1600
SOLAR_MONTHS = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند".split()  # noqa: SIM905
TRUTH = dict.fromkeys(("true", "yes", "1", "بله"), "true") | dict.fromkeys(
    ("false", "no", "0", "خیر"), "false"
)

_PLAIN = str.maketrans("۰۱۲۳۴۵۶۷۸۹٠١٢٣٤٥٦٧٨٩٫٬−ي", "01234567890123456789.,-ی", "\u200e\u200f\u061c")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")
_NAMED_MONTH = re.compile(rf"^(?:\D+ )?(\d\d?) ({'|'.join(SOLAR_MONTHS)})(?: ?ماه)?،? (\d{{4}})")
_DAY_AND_TIME = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:[Tt،, -]|ساعت)+(\d\d?)(:.+))?")


def kept_types(options: Iterable[str]) -> dict[str, str]:
    """Each path's type. A path may hold a colon itself, as XML's do."""
    parted = ((option, *option.rpartition(":")) for option in sorted(options))
    return dict(
        (path, kind) if path and kind in META_TYPES else (option, "string")
        for option, path, _, kind in parted
    )


def with_types(document: RawDocument, types: Mapping[str, str]) -> RawDocument | Reject:
    """The document with each typed value spelt as Arrow reads it, or a reject if one is not."""
    meta = dict(document.meta or {})
    for path, value in meta.items():
        if value is None or (kind := types.get(path, "string")) == "string":
            continue
        try:
            plain = value.translate(_PLAIN).strip()
            meta[path] = _SPELLINGS[kind](plain) if plain else None
        except (ValueError, LookupError, ArithmeticError):
            reason = f"its field {path!r} is {value[:60]!r}, which is no {kind}"
            return Reject(reason, document.text.encode())
    return document._replace(meta=meta)


def meta_column(values: pa.ChunkedArray, types: Mapping[str, str]) -> pa.Array:
    """A dataset's `meta`, from maps of the strings that `with_types` gave."""
    if not types:
        return pa.nulls(len(values))
    fields = list(dataset_schema(types).field("meta").type)
    maps = values.combine_chunks()
    columns = [pc.map_lookup(maps, field.name, "first").cast(field.type) for field in fields]
    return pa.StructArray.from_arrays(columns, fields=fields)


def _number(text: str) -> Decimal:
    number = Decimal(text.replace(",", "") if _GROUPED.fullmatch(text) else text)
    if not math.isfinite(number):
        raise ValueError(text)
    return number


def _integer(text: str) -> str:
    """Spreadsheets and pandas write 9 as 9.0."""
    if (number := _number(text)) != int(number) or abs(number) >= 1 << 63:
        raise ValueError(text)
    return str(int(number))


def _moment(text: str) -> datetime:
    """From a year, month and day in either calendar, a mail's date, or Unix time."""
    if re.fullmatch(r"\d{9,10}(?:\.\d+)?|\d{12,13}", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text)
    text = _NAMED_MONTH.sub(lambda at: f"{at[3]}-{SOLAR_MONTHS.index(at[2]) + 1}-{at[1]}", text)
    if not (found := _DAY_AND_TIME.fullmatch(text)):
        return parsedate_to_datetime(text)
    year, month, day = map(int, found.groups()[:3])
    if year < FIRST_GREGORIAN_YEAR:
        year, month, day = jdatetime.date(year, month, day).togregorian().timetuple()[:3]
    time = f"{found[4]:0>2}{found[5]}" if found[4] else "00"
    return datetime.fromisoformat(f"{year:04}-{month:02}-{day:02}T{time}")


def utc_moment(text: str) -> datetime:
    """A time with no zone is in UTC."""
    moment = _moment(text.translate(_PLAIN).strip())
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


_SPELLINGS: dict[str, Callable[[str], str]] = {
    "int": _integer,
    "float": lambda text: repr(float(_number(text))),
    "bool": lambda text: TRUTH[text.lower()],
    "date": lambda text: _moment(text).date().isoformat(),
    "timestamp": lambda text: utc_moment(text).isoformat(),
}
