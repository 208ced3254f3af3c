"""Finds the parts of a profile in its bytes, as doc/format.md lays them out."""

import collections
import struct

STRINGS, ROWS, INTERVALS, MEMBERS = 0, 10, 13, 16
HEAD = 64
CHECKSUMS = 432

Chunk = collections.namedtuple("Chunk", "at table record_size size")


def chunks(data, *tables):
    at, end = struct.unpack_from("=I4xQ", data, 16)
    while at < end:
        chunk = Chunk(at, *struct.unpack_from("=IIQ", data, at))
        if not tables or chunk.table in tables:
            yield chunk
        at += chunk.size


def size_without_times(path):
    """Less the utilisation and the histograms, which gain a record when a time doubles. Those must be small."""
    data = path.read_bytes()
    of_times = sum(chunk.size for chunk in chunks(data, 19, 20))
    assert of_times < 128 * 1024, of_times
    return struct.unpack_from("=Q", data, 24)[0] - of_times


def place_of_count(table):
    return 192 + 8 * table


def member_offsets(data):
    (count,) = struct.unpack_from("=Q", data, place_of_count(MEMBERS))
    return struct.unpack_from(f"={count}Q", data, next(chunks(data, MEMBERS)).at + HEAD)[1:] if count else ()


def members(data):
    for at in member_offsets(data):
        yield data[at:at + struct.unpack_from("=Q", data, at + 24)[0]]


def without_checksums(data):
    """As a profile is before its end, so that a test can change it. Members lose theirs too."""
    data = bytearray(data)
    for at in 0, *member_offsets(data):
        data[at + CHECKSUMS:at + CHECKSUMS + 16] = bytes(16)
    return data


def hash_bytes(value, data):
    """`data` has whole words."""
    for word in len(data), *struct.unpack(f"<{len(data) // 8}Q", data), 0:
        value = (value + word + 1) * 0x9E3779B97F4A7C15 % 2**64
        value = (value ^ value >> 32) * 0xD6E8FEB86659FD93 % 2**64
        value ^= value >> 29
    return value


def checksums(data):
    """What the trace's and the main one should be."""
    def of(value, spans):
        for start, end in spans:
            for at in range(start, end, 65536):
                value = hash_bytes(value, data[at:min(at + 65536, end)])
        return max(value, 1)
    trace = [(x.at, x.at + x.size) for x in chunks(data, INTERVALS)]
    rest = [(x.at, x.at + (HEAD if x.table == 32 else x.size)) for x in chunks(data) if x.table != INTERVALS]
    return of(0, trace), of(0, [(0, CHECKSUMS + 8), (448, next(chunks(data)).at), *rest])
