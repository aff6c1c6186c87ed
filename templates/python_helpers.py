# NumPy is optional.
# mypy: disable-error-code="import-not-found"
# Times have no zone, `Self` needs Python 3.11, and every default is immutable.
# ruff: noqa: DTZ001, PYI019, RUF009, RUF100

from __future__ import annotations

import codecs
import functools
import operator
import struct
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from decimal import Decimal, InvalidOperation
from enum import IntEnum, IntFlag
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

if TYPE_CHECKING:
    from collections.abc import Callable

    import numpy as np
    from numpy.typing import NDArray

MOSCOW = timezone(timedelta(hours=3), "MSK")
"""The exchange's zone since October 2014. A record's times have no zone."""

_R = TypeVar("_R", bound="Record")
_F = TypeVar("_F", bound="_Field")


class Record:
    """A row or a message. Errors name the field at fault."""

    __slots__ = ()

    NAME: ClassVar[str]
    """The table's name in the scheme."""
    INDEX: ClassVar[int]
    """The table's position in the scheme."""
    MSG_ID: ClassVar[int] = 0
    """The message id, or 0 for none."""
    SIZE: ClassVar[int]
    """The number of bytes in a record."""
    _LAYOUT: ClassVar[_Layout]

    @classmethod
    def from_bytes(cls: type[_R], data: bytes | bytearray | memoryview, nulls: bytes = b"") -> _R:
        """Decode one record. A field that the message's map of `nulls` marks is read as zero bytes."""
        layout = cls._LAYOUT
        record = object.__new__(cls)
        for name, value in zip(layout.fields, layout.decode(data, nulls), strict=True):
            setattr(record, name, value)
        return record

    def __bytes__(self) -> bytes:
        """Encode the record. A value that does not fit is refused, never cut or rounded."""
        return self._LAYOUT.encode(self)

    @classmethod
    def null_fields(cls, nulls: bytes) -> set[str]:
        """Return the names of the fields that a message's map of `nulls` marks."""
        return {field.name for field in cls._LAYOUT.null_fields(nulls)}

    @classmethod
    def dtype(cls) -> np.dtype[np.void]:
        """Return the record's layout for `numpy.frombuffer`."""
        import numpy as np

        fields = cls._LAYOUT.fields.values()
        return np.dtype(
            {
                "names": [field.name for field in fields],
                "formats": [field.dtype for field in fields],
                "offsets": [field.offset for field in fields],
                "itemsize": cls.SIZE,
            }
        )

    @classmethod
    def mantissa_column(cls, rows: NDArray[np.void], name: str) -> NDArray[np.int64]:
        """Return a decimal column exactly, as integers at the field's scale."""
        return cls._LAYOUT.column(rows, name, _Decimal, _Decimal.mantissas)

    @classmethod
    def mantissa_scale(cls, name: str) -> int:
        """Return how many digits of a decimal's mantissa are after the point."""
        return cls._LAYOUT.field(name, _Decimal).scale

    @classmethod
    def float_column(cls, rows: NDArray[np.void], name: str) -> NDArray[np.float64]:
        """Return a decimal column as floats, which keep about 15 digits."""
        return cls._LAYOUT.column(rows, name, _Decimal, _Decimal.floats)

    @classmethod
    def time_column(cls, rows: NDArray[np.void], name: str) -> NDArray[np.datetime64]:
        """Return a time column in milliseconds, with NaT for no time."""
        return cls._LAYOUT.column(rows, name, _Time, _Time.times)

    @classmethod
    def text_column(cls, rows: NDArray[np.void], name: str) -> NDArray[np.str_]:
        """Return a column of Windows-1251 text as Unicode."""
        return cls._LAYOUT.column(rows, name, _Text, _Text.texts)


class _Layout:
    """The fields of a record, in order."""

    def __init__(self, name: str, size: int, *fields: _Field) -> None:
        self.name = name
        self.fields = {field.name: field for field in fields}
        self.decoders = [(at, field.decoder) for at, field in enumerate(fields) if field.decoder]
        codes, end = "<", 0
        for field in fields:
            codes += "x" * (field.offset - end) + field.code
            end = field.offset + field.size
        self.unpadded_size = end
        self.struct = struct.Struct(codes + "x" * (size - end))

    def decode(self, data: bytes | bytearray | memoryview, nulls: bytes) -> list[Any]:
        if nulls or not isinstance(data, bytes) or len(data) != self.struct.size:
            data = self.whole_record(data, nulls)
        values = list(self.struct.unpack(data))
        for at, decoder in self.decoders:
            try:
                values[at] = decoder(values[at])
            except ValueError as error:
                raise ValueError(f"{self.name}.{list(self.fields)[at]}: {error}") from None
        return values

    def whole_record(self, data: bytes | bytearray | memoryview, nulls: bytes) -> bytearray:
        record = bytearray(memoryview(data))
        # A message's size may leave out the padding at the end.
        if not self.unpadded_size <= len(record) <= self.struct.size:
            raise ValueError(f"{self.name} has {self.struct.size} bytes, not {len(record)}")
        for field in self.null_fields(nulls):
            record[field.offset : field.offset + field.size] = bytes(field.size)
        return record.ljust(self.struct.size, b"\0")

    def null_fields(self, nulls: bytes) -> list[_Field]:
        if len(nulls) not in (0, len(self.fields)):
            raise ValueError(f"{self.name} has {len(self.fields)} fields, but the map of nulls has {len(nulls)}")
        return [field for field, is_null in zip(self.fields.values(), nulls, strict=False) if is_null]

    def encode(self, record: Record) -> bytes:
        values = []
        for name, field in self.fields.items():
            try:
                values.append(field.encode(getattr(record, name)))
            except TypeError as error:
                raise TypeError(f"{self.name}.{name}: {error}") from None
            except (ValueError, ArithmeticError) as error:
                raise ValueError(f"{self.name}.{name}: {error}") from None
        return self.struct.pack(*values)

    def field(self, name: str, kind: type[_F]) -> _F:
        field = self.fields.get(name)
        if not isinstance(field, kind):
            raise TypeError(f"{self.name} has no {kind.__name__[1:].lower()} field {name!r}")
        return field

    def column(
        self,
        rows: NDArray[np.void],
        name: str,
        kind: type[_F],
        convert: Callable[[_F, NDArray[Any]], NDArray[Any]],
    ) -> NDArray[Any]:
        import numpy as np

        field = self.field(name, kind)
        column = rows[name]
        if column.dtype != np.dtype(field.dtype):
            raise TypeError(f"{self.name}.{name}: the rows have another type for it")
        try:
            return convert(field, column.flatten()).reshape(column.shape)
        except ValueError as error:
            raise ValueError(f"{self.name}.{name}: {error}") from None


def _check_type(value: object, *types: type) -> None:
    if not isinstance(value, types):
        raise TypeError(f"expected {' or '.join(kind.__name__ for kind in types)}, not {type(value).__name__}")


def _check_length(length: int, limit: int) -> None:
    if length > limit:
        raise ValueError(f"the length is {length}, but only {limit} fit")


def _check_rows(is_valid: NDArray[np.bool_], fault: str) -> None:
    if not is_valid.all():
        raise ValueError(f"row {is_valid.argmin()} {fault}")


class _Field:
    """Where a field is, and its type for `struct` and for NumPy."""

    def __init__(self, name: str, offset: int, code: str, dtype: Any) -> None:
        self.name = name
        self.offset = offset
        self.code = code
        self.size = struct.calcsize("<" + code)
        self.dtype = dtype
        self.decoder: Callable[[Any], object] | None = None

    def encode(self, value: Any) -> object:
        """Check a value, and return what `struct` packs."""
        raise NotImplementedError


class _Integer(_Field):
    def __init__(self, name: str, offset: int, kind: str, values: type[_Enum | _Flags] | None = None) -> None:
        code = {"1": "b", "2": "h", "4": "i", "8": "q"}[kind[1]]
        is_signed = kind[0] == "i"
        super().__init__(name, offset, code if is_signed else code.upper(), "<" + kind)
        count = 1 << 8 * self.size
        self.least = -count // 2 if is_signed else 0
        self.most = self.least + count - 1
        if values is not None:
            self.decoder = functools.lru_cache(maxsize=1024)(values)

    def encode(self, value: Any) -> int:
        number = int(operator.index(value))
        if not self.least <= number <= self.most:
            raise ValueError(f"{number} is not between {self.least} and {self.most}")
        return number


class _Float(_Field):
    def __init__(self, name: str, offset: int) -> None:
        super().__init__(name, offset, "d", "<f8")

    def encode(self, value: Any) -> float:
        _check_type(value, float, int)
        if isinstance(value, int) and float(value) != value:
            raise ValueError(f"a float would round {value}")
        return float(value)


class _Bytes(_Field):
    def __init__(self, name: str, offset: int, length: int) -> None:
        super().__init__(name, offset, f"{length}s", f"V{length}")

    def encode(self, value: Any) -> bytes:
        _check_type(value, bytes, bytearray)
        _check_length(len(value), self.size)
        return bytes(value)


class _Blob(_Field):
    """A 32-bit length, then that many bytes."""

    def __init__(self, name: str, offset: int, length: int) -> None:
        room = (length + 3) // 4 * 4
        super().__init__(name, offset, f"{4 + room}s", [("length", "<u4"), ("data", f"V{room}")])
        self.length = length
        self.decoder = self.decode

    def decode(self, raw: bytes) -> bytes:
        length = int.from_bytes(raw[:4], "little")
        _check_length(length, self.length)
        return raw[4 : 4 + length]

    def encode(self, value: Any) -> bytes:
        _check_type(value, bytes, bytearray)
        _check_length(len(value), self.length)
        return len(value).to_bytes(4, "little") + bytes(value)


def _check_text(value: Any) -> None:
    _check_type(value, str)
    if "\0" in value:
        raise ValueError("a NUL would end the text early")


class _Text(_Field):
    """Windows-1251, up to the first NUL."""

    # Python's own codec refuses the byte 0x98, which Windows keeps.
    CHARACTERS = bytes(range(256)).decode("cp1251", "replace").replace("\ufffd", "\x98")
    BYTES = codecs.charmap_build(CHARACTERS)

    def __init__(self, name: str, offset: int, length: int, *, has_nul: bool = True) -> None:
        super().__init__(name, offset, f"{length + has_nul}s", f"S{length + has_nul}")
        self.length = length
        self.decoder = self.decode

    def decode(self, raw: bytes) -> str:
        return codecs.charmap_decode(raw.partition(b"\0")[0], "strict", self.CHARACTERS)[0]

    def encode(self, value: Any) -> bytes:
        _check_text(value)
        _check_length(len(value), self.length)
        try:
            return codecs.charmap_encode(value, "strict", self.BYTES)[0]
        except UnicodeEncodeError as error:
            raise ValueError(f"Windows-1251 has no {value[error.start]!r}") from None

    def texts(self, column: NDArray[Any]) -> NDArray[Any]:
        import numpy as np

        raw = column.view(np.uint8).reshape(-1, self.size)
        before_nul = raw * np.logical_and.accumulate(raw != 0, axis=1)
        characters: NDArray[Any] = np.frombuffer(self.CHARACTERS.encode("utf-32-le"), "<u4")[before_nul]
        return characters.view(f"<U{self.size}")


class _WideText(_Field):
    """UTF-16, up to the first NUL."""

    def __init__(self, name: str, offset: int, length: int) -> None:
        super().__init__(name, offset, f"{2 * length + 2}s", ("<u2", (length + 1,)))
        self.length = length
        self.decoder = self.decode

    def decode(self, raw: bytes) -> str:
        return raw.decode("utf-16-le", "replace").partition("\0")[0]

    def encode(self, value: Any) -> bytes:
        _check_text(value)
        raw = str.encode(value, "utf-16-le")
        _check_length(len(raw) // 2, self.length)
        return raw


class _Time(_Field):
    """A date and a time of day, to the millisecond. All zeros is no time."""

    PARTS = struct.Struct("<H5BxH")

    def __init__(self, name: str, offset: int) -> None:
        parts = [(part, "u1") for part in ("month", "day", "hour", "minute", "second", "padding")]
        super().__init__(name, offset, "10s", [("year", "<u2"), *parts, ("millisecond", "<u2")])
        self.decoder = self.decode

    def decode(self, raw: bytes) -> datetime | None:
        year, month, day, hour, minute, second, millisecond = parts = self.PARTS.unpack(raw)
        if not any(parts):
            return None
        try:
            return datetime(year, month, day, hour, minute, second, 1000 * millisecond)
        except ValueError:
            raise ValueError(f"the bytes {raw.hex(' ')} are no time") from None

    def encode(self, value: Any) -> bytes:
        if value is None:
            return b""
        _check_type(value, datetime)
        time = value if value.utcoffset() is None else value.astimezone(MOSCOW)
        millisecond, rest = divmod(time.microsecond, 1000)
        # The times of pandas have nanoseconds too.
        if rest or getattr(time, "nanosecond", 0):
            raise ValueError(f"{value} is not a whole number of milliseconds")
        return self.PARTS.pack(time.year, time.month, time.day, time.hour, time.minute, time.second, millisecond)

    def times(self, column: NDArray[Any]) -> NDArray[Any]:
        import numpy as np

        names = ("year", "month", "day", "hour", "minute", "second", "millisecond")
        parts = np.array([column[name] for name in names], np.int64)
        year, month, day, hour, minute, second, millisecond = parts
        months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
        days = months + (day - 1).astype("timedelta64[D]")
        is_date = (year >= 1) & (year <= 9999) & (month >= 1) & (month <= 12) & (days.astype(months.dtype) == months)
        is_time = (hour < 24) & (minute < 60) & (second < 60) & (millisecond < 1000)
        is_none = ~parts.any(axis=0)
        _check_rows(is_date & is_time | is_none, "is no time")
        since_midnight = ((hour * 60 + minute) * 60 + second) * 1000 + millisecond
        return np.where(is_none, np.datetime64("NaT", "ms"), days + since_midnight.astype("timedelta64[ms]"))


class _Decimal(_Field):
    """The scale, the number of digits, then the magnitude in base 100 with the sign in its top bit."""

    SIGN = 0x80
    # Turns a byte of base 100 into one whose hexadecimal form is its two digits, or "ff" if it is above 99.
    TO_HEX = 2 * bytes.fromhex("".join(f"{pair:02}" for pair in range(100))).ljust(128, b"\xff")

    def __init__(self, name: str, offset: int, digits: int, scale: int) -> None:
        # Zeros fill each side of the point to whole bytes.
        self.start = (digits - scale) % 2
        self.end = self.start + digits
        size = 2 + (self.end + scale % 2) // 2
        super().__init__(name, offset, f"{size}s", f"V{size}")
        self.digits = digits
        self.scale = scale
        self.header = bytes([scale, digits])
        self.exponent = f"E-{scale}"
        self.zero = Decimal("0" + self.exponent)
        self.decoder = self.decode

    def decode(self, raw: bytes) -> Decimal:
        text = raw[2:].translate(self.TO_HEX).hex()
        if raw[:2] == self.header and "f" not in text and not (text[: self.start] + text[self.end :]).strip("0"):
            number = Decimal(text[self.start : self.end] + self.exponent)
            return number.copy_negate() if raw[2] & self.SIGN and number else number
        # A field that was never written has no header.
        if not any(raw):
            return self.zero
        raise ValueError(f"the bytes {raw.hex(' ')} are no d{self.digits}.{self.scale}")

    def encode(self, value: Any) -> bytes:
        _check_type(value, Decimal, int, str)
        try:
            number = Decimal(value)
        except InvalidOperation:
            raise ValueError(f"{value!r} is not a number") from None
        if not number.is_finite():
            raise ValueError(f"{value!r} is not a finite number")
        if not number:
            return self.header
        # Decimal's own arithmetic would round to the precision of the caller's context.
        significant = "".join(map(str, number.as_tuple().digits)).rstrip("0")
        leading_zeros = self.digits - self.scale - number.adjusted() - 1
        if leading_zeros < 0:
            raise ValueError(f"{value} has more than {self.digits - self.scale} digits before the point")
        if leading_zeros + len(significant) > self.digits:
            raise ValueError(f"{value} has more than {self.scale} digits after the point")
        text = ("0" * (self.start + leading_zeros) + significant).ljust(2 * (self.size - 2), "0")
        pairs = bytearray(int(text[at : at + 2]) for at in range(0, len(text), 2))
        if number.is_signed():
            pairs[0] |= self.SIGN
        return self.header + pairs

    def split(self, column: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return whether each row is negative, and its decimal digits."""
        import numpy as np

        raw = column.view(np.uint8).reshape(-1, self.size)
        pairs = raw[:, 2:] & 0x7F
        digits = np.stack(np.divmod(pairs, 10), axis=2).reshape(-1, 2 * (self.size - 2))
        has_header = (raw[:, 0] == self.scale) & (raw[:, 1] == self.digits)
        is_too_long = digits[:, : self.start].any(axis=1) | digits[:, self.end :].any(axis=1)
        is_valid = has_header & (pairs < 100).all(axis=1) & ~is_too_long
        _check_rows(is_valid | ~raw.any(axis=1), f"is no d{self.digits}.{self.scale}")
        return (raw[:, 2] >= self.SIGN) & pairs.any(axis=1), digits[:, self.start : self.end]

    def mantissas(self, column: NDArray[Any]) -> NDArray[Any]:
        import numpy as np

        is_negative, digits = self.split(column)
        # Any 19 digits fit in 64 bits without a sign.
        high, low = digits[:, :-19], digits[:, -19:]
        powers = np.array([10**power for power in reversed(range(low.shape[1]))], np.uint64)
        magnitudes = low @ powers
        limits = np.where(is_negative, np.uint64(2**63), np.uint64(2**63 - 1))
        _check_rows((magnitudes <= limits) & ~high.any(axis=1), "does not fit in 64 bits")
        mantissas: NDArray[Any] = np.where(is_negative, -magnitudes, magnitudes)
        return mantissas.view(np.int64)

    def floats(self, column: NDArray[Any]) -> NDArray[Any]:
        import numpy as np

        is_negative, digits = self.split(column)
        powers = np.array([float(10**power) for power in reversed(range(self.digits))])
        magnitudes = digits @ powers / float(10**self.scale)
        numbers: NDArray[Any] = np.where(is_negative, -magnitudes, magnitudes)
        return numbers


class _Enum(IntEnum):
    """An enumeration that keeps a number which has no name."""

    @classmethod
    def _missing_(cls, value: object) -> _Enum | None:
        if not isinstance(value, int):
            return None
        member = int.__new__(cls, value)
        member._value_ = int(value)
        member._name_ = str(int(value))
        return member

    def __reduce_ex__(self, protocol: object) -> tuple[type[_Enum], tuple[int]]:
        return type(self), (self.value,)

    def __str__(self) -> str:
        return self.name

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else str(self)

    def __repr__(self) -> str:
        kind = type(self)
        return f"{kind.__name__}.{self.name}" if self.name in kind.__members__ else f"{kind.__name__}({self.value})"


class _Flags(IntFlag):
    """Flags that keep the bits which have no name."""

    @staticmethod
    def _masks() -> dict[str, int]:
        """Return, for each flag that is one of several choices, the bits that those share."""
        return {}

    def __contains__(self, other: _Flags) -> bool:
        mask = self._masks().get(other.name or "", other.value)
        return self.value & mask == other.value

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: object, **options: object) -> Any:
        """Act as a plain `int` in NumPy, which has no `&` between a column of `uint64` and a subclass."""
        plain = [each.value if isinstance(each, _Flags) else each for each in inputs]
        return getattr(ufunc, method)(*plain, **options)

    def _split(self) -> tuple[list[str], int]:
        """Return the names of the flags that are set, and the other bits."""
        names, named_bits, masks = [], 0, self._masks()
        for name, flag in type(self).__members__.items():
            # A flag of no bits names only the value zero.
            mask = masks.get(name, flag.value) or -1
            if self.value & mask == flag.value:
                names.append(name)
                named_bits |= mask
        return names, self.value & ~named_bits

    def __str__(self) -> str:
        names, rest = self._split()
        return "|".join([*names, hex(rest)] if rest else names) or "0"

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else str(self)

    def __repr__(self) -> str:
        names, rest = self._split()
        kind = type(self).__name__
        parts = [f"{kind}.{name}" for name in names]
        return " | ".join([*parts, f"{kind}({rest:#x})"] if rest or not parts else parts)
