"""Finds the parts of a profile in its bytes, as doc/format.md lays them out."""

import collections
import struct

STRINGS, ROWS, INTERVALS, MEMBERS = 0, 10, 13, 16
HEAD = 64

Chunk = collections.namedtuple("Chunk", "at table record_size size")


def chunks(data, *tables):
    at, end = struct.unpack_from("=I4xQ", data, 16)
    while at < end:
        chunk = Chunk(at, *struct.unpack_from("=IIQ", data, at))
        if not tables or chunk.table in tables:
            yield chunk
        at += chunk.size


def place_of_count(table):
    return 192 + 8 * table


def members(data):
    (count,) = struct.unpack_from("=Q", data, place_of_count(MEMBERS))
    for at in struct.unpack_from(f"={count}Q", data, next(chunks(data, MEMBERS)).at + HEAD)[1:]:
        yield data[at:at + struct.unpack_from("=Q", data, at + 24)[0]]
