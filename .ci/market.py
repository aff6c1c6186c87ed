"""market.py SCHEMETOOL FOLDER: matches a real order log again, and holds the simulated exchange's rows to it.

The folder has one QScalp order log, and the same rows from another decoder in a `.csv.gz`.
"""

import csv
import gzip
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

Row = dict[str, str]

ROWS, TRADES, CONTRACTS, TURNOVER = 48_646, 275, 705, 19_630_994
FILL, BUY, END_OF_STEP = "2", "1", 1 << 12
LOG = "FORTS_ORDLOG_REPL"
COLUMNS = "TOPIC TIME sess_id isin_id public_order_id public_action dir price public_amount public_amount_rest xstatus"
DISAGREEMENT = "the matcher made a trade that the history does not have"


def require(holds: bool, fault: str) -> None:
    if not holds:
        sys.exit(f"market: {fault}")


def run(*arguments: str | Path, start: str | None = None) -> subprocess.CompletedProcess[str]:
    variables = {name: value for name, value in os.environ.items() if not name.startswith("SCHEMETOOL_")}
    if start:
        variables["SCHEMETOOL_START"] = start
    ran = subprocess.run([sys.argv[1], *arguments], env=variables, capture_output=True, text=True, check=False)
    require(ran.returncode == 0, ran.stderr)
    return ran


def simulate(feeds: Path, stream: str, table: str, end: str) -> tuple[list[Row], str]:
    """Gives the rows and the warnings. A market that starts at the day's end has the whole day in its snapshot."""
    ran = run("watch", "--feeds", feeds, "--stream", stream, "-t", table, "--format", "csv", "--snapshot", start=end)
    return list(csv.DictReader(ran.stdout.splitlines())), ran.stderr


def compare(what: str, expected: list[Row], simulated: list[Row]) -> None:
    for number, (wanted, got) in enumerate(zip_longest(expected, simulated), 1):
        require(bool(wanted and got), f"{what}: {len(simulated)} rows, not {len(expected)}; first odd: {wanted or got}")
        for name, value in wanted.items():
            if got[name] != value:
                require(False, f"{what}: row {number} has the {name} {got[name]}, not {value}\n{wanted}\n{got}")


def expected_log(decoded: list[Row], isin_id: str) -> list[Row]:
    """Open interest is not modelled, so `xpos` is the one field that is left out."""
    rows = []
    for revision, row in enumerate(decoded, 1):
        moment = datetime.fromisoformat(row["moment"] + "+03:00")
        wanted = {name: value for name, value in row.items() if name not in ("session", "snapshot", "xpos")}
        wanted |= {name: f"{Decimal(row[name]):.5f}" for name in ("price", "deal_price")}
        wanted |= {"replID": str(revision), "replRev": str(revision), "replAct": "0"}
        wanted |= {"sess_id": row["session"], "isin_id": isin_id, "moment": row["moment"].replace(" ", "T")}
        rows.append(wanted | {"moment_ns": str(round(moment.timestamp() * 1000) * 1_000_000)})
    return rows


def is_trade(row: Row) -> bool:
    return row["public_action"] == FILL and row["id_deal"] != "0"


def expected_deals(log: list[Row]) -> list[Row]:
    deals: dict[str, Row] = {}
    for fill in filter(is_trade, log):
        deal = deals.setdefault(fill["id_deal"], {"price": fill["deal_price"], "xamount": fill["public_amount"]})
        deal |= {name: fill[name] for name in ("id_deal", "sess_id", "isin_id", "moment", "moment_ns")}
        side = "buy" if fill["dir"] == BUY else "sell"
        deal[f"public_order_id_{side}"] = fill["public_order_id"]
        deal[f"xstatus_{side}"] = str(int(fill["xstatus"]) & ~END_OF_STEP)
    return list(deals.values())


def write_without_trades(log: list[Row], folder: Path) -> None:
    """Writes a history of the adds and cancels alone. Each step keeps the mark of its end."""
    kept: list[Row] = []
    for row in log:
        if not is_trade(row):
            kept.append({"TOPIC": "orders_log", "TIME": row["moment"], **row})
        elif int(row["xstatus"]) & END_OF_STEP:
            kept[-1]["xstatus"] = str(int(kept[-1]["xstatus"]) | END_OF_STEP)
    with (folder / f"{LOG}.tsv").open("w", newline="") as file:
        table = csv.DictWriter(file, COLUMNS.split(), delimiter="\t", extrasaction="ignore")
        table.writeheader()
        table.writerows(kept)


def without_deal_ids(log: list[Row]) -> list[Row]:
    return [{name: value for name, value in row.items() if name != "id_deal"} for row in log]


def check(source: Path, work: Path) -> None:
    (qscalp,) = source.glob("*.qsh")
    (decoding,) = source.glob("*.csv.gz")
    whole, blind = work / "whole", work / "blind"
    run("import", qscalp, "-o", whole)
    isin_id = (whole / "exchange.ini").read_text().split("\nisin_id=")[1].split()[0]
    with gzip.open(decoding, "rt", newline="") as file:
        log = expected_log(list(csv.DictReader(file)), isin_id)
    end = (datetime.fromisoformat(log[-1]["moment"]) + timedelta(seconds=1)).isoformat(timespec="seconds")
    require(len(log) == ROWS, f"{decoding} has {len(log)} rows, not {ROWS}")

    blind.mkdir()
    shutil.copy(whole / "exchange.ini", blind)
    write_without_trades(log, blind)
    with ThreadPoolExecutor() as pool:
        blind_log = pool.submit(simulate, blind, LOG, "orders_log", end)
        whole_log = pool.submit(simulate, whole, LOG, "orders_log", end)
        whole_deals = pool.submit(simulate, whole, "FORTS_DEALS_REPL", "deal", end)

    rows, warnings = whole_log.result()
    compare("the order log", log, rows)
    require(DISAGREEMENT not in warnings, warnings)

    deals, _ = whole_deals.result()
    compare("the deals", expected_deals(log), deals)
    contracts = sum(int(deal["xamount"]) for deal in deals)
    turnover = sum(Decimal(deal["price"]) * int(deal["xamount"]) for deal in deals)
    totals = (len(deals), contracts, turnover)
    require(totals == (TRADES, CONTRACTS, TURNOVER), f"the trades, contracts and turnover are {totals}")

    # Here there is no trade to copy, so each counterparty, price and amount is the matcher's own.
    rows, warnings = blind_log.result()
    compare("the order log, from a history with no trades", without_deal_ids(log), rows)
    require(DISAGREEMENT in warnings, "a history that lacks its trades gave no warning")
    print(f"market: {len(log)} rows and {len(deals)} trades agree, also from a history with no trades")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        check(Path(sys.argv[2]), Path(temporary))
