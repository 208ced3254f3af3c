"""Takes a profile of version 2 apart and puts it together, as doc/format.md describes it."""

import ctypes
import struct

from profile_file import CHECKSUMS, HEAD, MEMBERS, STRINGS, checksums, chunks

PROPERTIES, MEMBERS_CHUNK, DIGEST_CHUNK = 1, 32, 33
SUM_TABLES = range(34, 44)
SUM_LEAVES, SUM_SAMPLES = 38, 39
HEADER = 448

ZSTD = ctypes.CDLL("libzstd.so.1")
ZSTD.ZSTD_compress.restype = ZSTD.ZSTD_decompress.restype = ctypes.c_size_t


def zstd(function, room, data, *level):
    result = ctypes.create_string_buffer(room)
    size = function(result, ctypes.c_size_t(room), bytes(data), ctypes.c_size_t(len(data)), *level)
    assert size <= room
    return result.raw[:size]


def transposed(data, columns):
    return b"".join(data[column::columns] for column in range(columns))


def tables(data):
    """Each table's size of a record, and its records."""
    found = {}
    for chunk in chunks(data):
        if chunk.table not in (MEMBERS_CHUNK, DIGEST_CHUNK):
            size, frame = struct.unpack_from("=2Q", data, chunk.at + 16)
            columns = zstd(ZSTD.ZSTD_decompress, size, data[chunk.at + HEAD:][:frame])
            found.setdefault(chunk.table, (chunk.record_size, bytearray()))[1].extend(
                transposed(columns, size // chunk.record_size))
    return found


def profile_at(data, at):
    return data[at:at + struct.unpack_from("=Q", data, at + 24)[0]]


def member_offsets(data):
    return [at for at, in struct.iter_unpack("=Q", tables(data)[MEMBERS][1])][1:]


def stored_members(data):
    return [profile_at(data, at) for at in member_offsets(data)]


def sums_offset(data):
    found = tables(data)
    texts = [[bytes(found[STRINGS][1][x:]).split(b"\0")[0] for x in pair]
             for pair in struct.iter_unpack("=II", found[PROPERTIES][1])]
    return int(dict(texts)[b"sums"])


def chunk_of(table, record_size, content, *sizes):
    content = bytes(content) + bytes(-len(content) % HEAD)
    return struct.pack("=IIQ2Q32x", table, record_size, HEAD + len(content), *sizes) + content


def joined(header, version, parts):
    """It has no checksums."""
    data = bytearray(header[:CHECKSUMS] + bytes(16) + b"".join(parts))
    struct.pack_into("=I", data, 12, version)
    struct.pack_into("=Q", data, 24, len(data))
    return data


def members(data):
    """Each as a profile of version 1."""
    return [bytes(joined(member, 1, [chunk_of(table, *content, 0, 0) for table, content in tables(member).items()]))
            for member in stored_members(data)]


def packed_chunk(table, record_size, records):
    frame = zstd(ZSTD.ZSTD_compress, len(records) + 1024, transposed(records, record_size), 1)
    return chunk_of(table, record_size, frame.ljust(len(records) // 256, b"\0"), len(records), len(frame))


def sealed(data):
    for which in 0, 1:
        struct.pack_into("=Q", data, CHECKSUMS + 8 * which, checksums(data)[which])
    return bytes(data)


def with_tables(data, change):
    """`change` alters what tables() gives. A first chunk that is no table stays."""
    found = tables(data)
    change(found)
    kept = [data[x.at:x.at + x.size] for x in chunks(data, MEMBERS_CHUNK, DIGEST_CHUNK)]
    return sealed(joined(data, 2, kept + [packed_chunk(table, *content) for table, content in found.items()]))


def with_sums(data, change):
    """The sums come last in the members' chunk, so nothing else moves."""
    at = sums_offset(data)
    sums = with_tables(profile_at(data, at), change)
    first = next(chunks(data))
    result = joined(data, 2, [data[HEADER:at], sums, data[first.at + first.size:]])
    struct.pack_into("=Q", result, HEADER + 8, at + len(sums) - HEADER)
    return sealed(result)
