"""Times the decoding of a row of orders_log, by generated code and by ctypes."""

import ctypes as c
import dataclasses
import statistics
import time
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal

import numpy as np
from trades import OrdersLog

COUNT = 2000
ROUNDS = 21


class Time(c.Structure):
    _fields_ = (
        ("year", c.c_uint16),
        *((name, c.c_uint8) for name in ("month", "day", "hour", "minute", "second")),
        ("msec", c.c_uint16),
    )


class Row(c.Structure):
    _layout_ = "ms"
    _pack_ = 4
    _fields_ = (
        *((name, c.c_int64) for name in ("repl_id", "repl_rev", "repl_act", "id_ord")),
        ("isin_id", c.c_int32),
        ("sess_id", c.c_int32),
        ("moment", Time),
        ("moment_ns", c.c_uint64),
        ("dir", c.c_int8),
        ("action", c.c_int8),
        ("price", c.c_uint8 * 11),
        *((name, c.c_int64) for name in ("amount", "amount_rest", "status", "id_deal")),
        ("deal_price", c.c_uint8 * 11),
        ("client_code", c.c_char * 8),
        ("comment", c.c_char * 21),
    )


def unchecked_decimal(field: "c.Array[c.c_uint8]") -> Decimal:
    raw = bytes(field)
    magnitude = 0
    for pair in raw[2:]:
        magnitude = 100 * magnitude + (pair & 0x7F)
    return Decimal(-magnitude if raw[2] & 0x80 else magnitude).scaleb(-6)


def by_ctypes(data: bytes) -> tuple[object, ...]:
    row = Row.from_buffer_copy(data)
    at = row.moment
    moment = datetime(at.year, at.month, at.day, at.hour, at.minute, at.second, 1000 * at.msec)
    return (
        *(row.repl_id, row.repl_rev, row.repl_act, row.id_ord, row.isin_id, row.sess_id, moment, row.moment_ns),
        *(row.dir, row.action, unchecked_decimal(row.price), row.amount, row.amount_rest, row.status, row.id_deal),
        *(unchecked_decimal(row.deal_price), row.client_code.decode("cp1251"), row.comment.decode("cp1251")),
    )


def by_columns(data: bytes) -> list[object]:
    rows = np.frombuffer(data, OrdersLog.dtype())
    prices = [OrdersLog.mantissa_column(rows, name) for name in ("price", "deal_price")]
    texts = [OrdersLog.text_column(rows, name) for name in ("client_code", "comment")]
    return [*prices, *texts, OrdersLog.time_column(rows, "moment")]


def main() -> None:
    moment = datetime.fromisoformat("2024-03-01T10:00:00.250")
    rows = [
        OrdersLog(id_ord=at, moment=moment, price=Decimal(at) / 4, deal_price=Decimal(at), comment="заявка")
        for at in range(COUNT)
    ]
    records = [bytes(row) for row in rows]
    joined = b"".join(records)
    assert [by_ctypes(record) for record in records] == [dataclasses.astuple(row) for row in rows]
    contenders: dict[str, Callable[[], object]] = {
        "ctypes, every field converted with no check": lambda: [by_ctypes(record) for record in records],
        "ctypes, only the copy": lambda: [Row.from_buffer_copy(record) for record in records],
        "`from_bytes`": lambda: [OrdersLog.from_bytes(record) for record in records],
        "NumPy columns": lambda: by_columns(joined),
    }
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, decode in contenders.items():
            started = time.thread_time()
            decode()
            times[name].append(time.thread_time() - started)
    medians = {name: statistics.median(figures) for name, figures in times.items()}
    peer = next(iter(medians.values()))
    print("| decoder | µs for a row | time against ctypes |\n| --- | --: | --: |")
    for name, median in medians.items():
        print(f"| {name} | {median / COUNT * 1e6:.2f} | {median / peer:.2f} |")


main()
