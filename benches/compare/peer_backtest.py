"""`peer_backtest.py EVENTS quoting|idle` prints the processor time that hftbacktest takes for events in memory.

The strategy is that of examples/market_maker.rs. Compiling it is not counted.
"""

import sys
import time
from typing import Any

import hftbacktest as hft  # type: ignore[import-not-found]
import numba  # type: ignore[import-not-found]
import numpy as np
from numpy.typing import NDArray

MILLISECOND = 1_000_000
DAY = 86_400_000 * MILLISECOND
END_OF_DATA = 1
ORDER_RESPONSE = 3
MAX_POSITION = 5
GTC, LIMIT = hft.GTC, hft.LIMIT


def trade(backtest: Any, is_idle: bool) -> tuple[int, int]:  # noqa: ANN401
    """Gives the status with which it ended, and the number of commands."""
    ids = np.zeros(2, np.int64)
    commands = 0
    while True:
        status = backtest.wait_next_feed(True, DAY)
        if status == END_OF_DATA or status > ORDER_RESPONSE:
            return status, commands
        depth = backtest.depth(0)
        for side in range(2):
            best = depth.best_bid if side == 0 else depth.best_ask
            if is_idle or np.isnan(best):
                continue
            order = backtest.orders(0).get(ids[side])
            if order is not None and (order.cancellable or order.req != 0):
                if order.cancellable and order.price != best:
                    commands += 1
                    backtest.modify(0, ids[side], best, 1.0, False)
            elif backtest.position(0) * (1 - 2 * side) < MAX_POSITION:
                commands += 1
                ids[side] = commands
                backtest.clear_inactive_orders(0)
                if side == 0:
                    backtest.submit_buy_order(0, commands, best, 1.0, GTC, LIMIT, False)
                else:
                    backtest.submit_sell_order(0, commands, best, 1.0, GTC, LIMIT, False)


def seconds_for(events: NDArray[np.void], is_idle: bool) -> float:
    asset = hft.BacktestAsset().data(events).linear_asset(1.0).tick_size(1.0).lot_size(1.0)
    asset = asset.constant_order_latency(MILLISECOND, MILLISECOND).l3_fifo_queue_model().no_partial_fill_exchange()
    backtest = hft.HashMapMarketDepthBacktest([asset])
    started = time.process_time()
    status, commands = compiled(backtest, is_idle)
    seconds = time.process_time() - started
    assert status == END_OF_DATA, f"hftbacktest has stopped with the error {status}"
    assert is_idle or commands > 0
    print(f"{commands} commands, {backtest.state_values(0).num_trades} fills", file=sys.stderr)
    backtest.close()
    return seconds


compiled = numba.njit(trade)
all_events = np.fromfile(sys.argv[1], hft.event_dtype)
seconds_for(all_events[:1000].copy(), sys.argv[2] == "idle")
print(seconds_for(all_events, sys.argv[2] == "idle"))
