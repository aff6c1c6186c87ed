"""Follows the stream TRADES, and buys once at the price of a live offer. docs/python.md shows how to run it."""

import ctypes as c
import signal
import sys
from contextlib import ExitStack

import commands
import trades

CLOSE, REPLY, ROW, TIMEOUT, NEW_LIFE, ONLINE = 0x101, 0x110, 0x120, 0x1001, 0x1110, 0x1112
CLOSED, ERROR, ACTIVE, KEY_NAME, NEED_REPLY = 0, 1, 3, 2, 1
STREAM = f"p2repl://TRADES;scheme={trades.SCHEME_STRING}"
SERVICE = f"p2mq://ORDERS;category=FORTS_MSG;name=orders;timeout=60000;scheme={commands.SCHEME_STRING}"
cgate = c.CDLL(sys.argv[1])
inbox: list[tuple[int, int, bytes]] = []

class Message(c.Structure):  # cg_msg_t. In a row or a reply, msg_index follows it.
    _fields_ = (("type", c.c_uint32), ("size", c.c_size_t), ("data", c.c_void_p), ("owner", c.c_int64))

def receive(_conn: int, _listener: int, address: int, _user: int) -> int:  # ctypes would swallow an error here.
    message = Message.from_address(address)
    index = c.c_size_t.from_address(address + c.sizeof(Message)).value if message.type in (ROW, REPLY) else -1
    inbox.append((message.type, index, c.string_at(message.data, message.size) if index >= 0 else b""))
    return 0

def call(name: str, *arguments: object) -> None:
    if code := cgate[f"cg_{name}"](*arguments):
        sys.exit(f"cg_{name} failed with {code:#x}")

def create(kind: str, *arguments: object) -> tuple[str, c.c_void_p]:
    call(f"{kind}_new", *arguments, c.byref(handle := c.c_void_p()))
    cleanup.callback(cgate[f"cg_{kind}_destroy"], handle)
    cleanup.callback(cgate[f"cg_{kind}_close"], handle)
    return kind, handle

def keep_open(kind: str, handle: c.c_void_p) -> bool:
    call(f"{kind}_getstate", handle, c.byref(state := c.c_uint32()))
    if state.value == ERROR:
        cgate[f"cg_{kind}_close"](handle)
    elif state.value == CLOSED:
        cgate[f"cg_{kind}_open"](handle, b"")
    return state.value == ACTIVE

def post(order: commands.Record) -> None:
    call("pub_msgnew", publisher[1], KEY_NAME, order.NAME.encode(), c.byref(message := c.POINTER(Message)()))
    cleanup.callback(cgate.cg_pub_msgfree, publisher[1], message)
    memoryview((c.c_char * message[0].size).from_address(message[0].data)).cast("B")[:] = bytes(order)
    call("pub_post", publisher[1], message, NEED_REPLY)

callback = c.CFUNCTYPE(c.c_uint32, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p)(receive)
signal.signal(signal.SIGINT, lambda *_: inbox.append((signal.SIGINT, -1, b"")))
with ExitStack() as cleanup:
    call("env_open", b"key=11111111")
    cleanup.callback(cgate.cg_env_close)
    conn = create("conn", b"p2tcp://127.0.0.1:4001;app_name=trader")
    publisher = create("pub", conn[1], SERVICE.encode())
    listeners = [create("lsn", conn[1], url.encode(), callback, None) for url in ("p2mqreply://;ref=orders", STREAM)]
    is_live = has_posted = False
    while True:
        # The stream opens last, so no row comes before an order can leave.
        is_ready = all(keep_open(*each) for each in (conn, publisher, *listeners))
        cgate.cg_conn_process(conn[1], 10, None)
        while inbox:
            event, index, data = inbox.pop(0)
            if event in (ONLINE, CLOSE, NEW_LIFE):
                is_live = event == ONLINE
            elif event == ROW and index == trades.OrdersLog.INDEX:
                row = trades.OrdersLog.from_bytes(data)
                print(f"order {row.id_ord}: {row.amount_rest} at {row.price} {row.comment}")
                if is_ready and is_live and not has_posted and row.dir == 2 and not row.repl_act:
                    has_posted = True  # Never again, since a post that has failed may still have left.
                    post(commands.PlaceOrder(isin_id=row.isin_id, dir=1, amount=2, price=f"{row.price:f}"))
            elif event == REPLY:
                print(commands.TABLES[index].from_bytes(data))
                sys.exit()
            elif event in (TIMEOUT, signal.SIGINT):
                sys.exit("no reply" if event == TIMEOUT else None)
