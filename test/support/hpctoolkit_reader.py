"""A strict reader of HPCToolkit databases, version 4: whatever breaks the format is an AssertionError."""

import collections
import struct
from dataclasses import dataclass, field
from pathlib import Path

KINDS = ["SUMMARY", "NODE", "RANK", "THREAD", "GPUDEVICE", "GPUCONTEXT", "GPUSTREAM", "CORE"]
FUNCTION, LOOP, LINE, INSTRUCTION, ENTRY = "function", "loop", "line", "instruction", "entry"
NESTED, CALLED, INLINED = range(3)

Scope = collections.namedtuple("Scope", "name type bit")
Summary = collections.namedtuple("Summary", "scope formula combine id")
Metric = collections.namedtuple("Metric", "name instances summaries")
Source = collections.namedtuple("Source", "path copied")
Function = collections.namedtuple("Function", "name module offset source line flags")
Id = collections.namedtuple("Id", "kind is_physical logical physical")
Profile = collections.namedtuple("Profile", "ids values")
Line = collections.namedtuple("Line", "profile samples")


@dataclass(eq=False)
class Context:
    id: int
    type: str
    parent: "Context" = field(repr=False)
    depth: int = 1
    relation: int = None
    flags: int = 0
    mask: int = 0
    name: str = None
    entry_kind: int = None
    function: Function = None
    source: Source = None
    line: int = None
    module: str = None
    offset: int = None
    children: list = field(default_factory=list, repr=False)


def rising(items):
    return all(a < b for a, b in zip(items, items[1:]))


class File:
    """Checks the frame of a .db file, and that each read is aligned and inside what it should be in."""

    def __init__(self, path, tag, footer, sections):
        self.data = Path(path).read_bytes()
        assert self.data[:16] == b"HPCTOOLKIT" + tag + b"\4\0", f"the preamble of {path}"
        assert self.data[-8:] == footer, f"the footer of {path}"
        self.body = range(16 + 16 * sections, len(self.data) - 8)
        table = struct.iter_unpack("<QQ", self.data[16:self.body.start])
        self.sections = [range(start, start + size) for size, start in table]
        ordered = sorted(self.sections, key=lambda x: (x.start, x.stop))
        assert self.body.start <= ordered[0].start, "a section starts in the table"
        assert all(a.stop <= b.start for a, b in zip(ordered, ordered[1:])), "sections overlap"
        assert ordered[-1].stop <= self.body.stop, "a section passes the footer"

    def array(self, layout, at, count, inside=None, alignment=8):
        """Padding is written as 'x', and must be zero. Without `inside`, it is outside every section."""
        record = struct.Struct("<" + layout)
        end = at + count * record.size
        if count == 0:
            return []
        bounds = self.body if inside is None else inside
        assert at % alignment == 0 and bounds.start <= at and end <= bounds.stop, f"{layout} at {at}"
        assert inside or all(end <= x.start or x.stop <= at for x in self.sections), f"{at} is in a section"
        records = list(record.iter_unpack(self.data[at:end]))
        assert "x" not in layout or b"".join(record.pack(*x) for x in records) == self.data[at:end], \
            f"padding in {layout} at {at}"
        return records

    def one(self, layout, at, inside):
        return self.array(layout, at, 1, inside)[0]

    def table(self, section, header, layout):
        """The records of a section that starts with a pointer, a count and a stride, by address."""
        inside = self.sections[section]
        at, count, stride = self.one(header, inside.start, inside)
        assert stride == struct.calcsize("<" + layout), f"the stride of {layout}"
        return {at + i * stride: x for i, x in enumerate(self.array(layout, at, count, inside))}

    def text(self, at, inside):
        assert at in inside, f"the string at {at}"
        return self.data[at:self.data.index(0, at, inside.stop)].decode()

    def sparse(self, block, value_layout, index_layout):
        """{outer key: {inner key: value}}, from packed values and the index that follows them."""
        count, values_at, keys, index_at = block
        value_size, index_size = (struct.calcsize("<" + x) for x in (value_layout, index_layout))
        alignment = 4 if index_size == 12 else 2
        values = self.array(value_layout, values_at, count, alignment=6 - alignment)
        index = self.array(index_layout, index_at, keys, alignment=alignment)
        starts = [start for _, start in index] + [count]
        assert starts[0] == 0 and rising(starts) and rising([key for key, _ in index]), "an index's order"
        assert not count or 0 <= index_at - values_at - count * value_size < alignment, "an index's place"
        assert all(value != 0 for _, value in values), "a stored zero"
        runs = {key: values[start:end] for (key, start), end in zip(index, starts[1:])}
        assert all(rising([key for key, _ in run]) for run in runs.values()), "the values' order"
        return {key: dict(run) for key, run in runs.items()}


class Database:
    def __init__(self, directory):
        self.directory = Path(directory)
        self.meta = File(self.directory / "meta.db", b"meta", b"_meta.db", 8)
        self.string_starts = []
        self.read_general()
        self.read_metrics()
        self.read_functions()
        self.read_tree()
        self.read_profiles()
        self.check_transpose()
        self.lines = self.read_trace() if (self.directory / "trace.db").exists() else None

    def read_general(self):
        meta = self.meta
        general, kinds = meta.sections[:2]
        self.title, self.description = (meta.text(x, general) for x in meta.one("QQ", general.start, general))
        self.kinds = [meta.text(x, kinds) for x, in meta.array("Q", *meta.one("QB", kinds.start, kinds), kinds)]

    def read_metrics(self):
        meta, inside = self.meta, self.meta.sections[2]
        at, count, *strides, scopes_at, scope_count, scope_stride = meta.one("QIBBBxQHB", inside.start, inside)
        assert (*strides, scope_stride) == (32, 16, 24, 16), "the metrics' strides"
        scopes = {scopes_at + 16 * i: Scope(meta.text(name, inside), *rest)
                  for i, (name, *rest) in enumerate(meta.array("QBB6x", scopes_at, scope_count, inside))}
        self.scopes = list(scopes.values())
        self.metrics = {}
        for name, instances, summaries, instance_count, summary_count in meta.array("QQQHH4x", at, count, inside):
            self.metrics[meta.text(name, inside)] = Metric(
                meta.text(name, inside),
                {scopes[scope].name: id for scope, id in meta.array("QH6x", instances, instance_count, inside)},
                [Summary(scopes[scope].name, meta.text(formula, inside), ("sum", "min", "max")[combine], id)
                 for scope, formula, combine, id in meta.array("QQBxH4x", summaries, summary_count, inside)])
        assert len(self.metrics) == count, "two metrics have one name"
        self.value_ids = [id for x in self.metrics.values() for id in x.instances.values()]
        self.statistic_ids = [summary.id for x in self.metrics.values() for summary in x.summaries]
        assert all(len(ids) == len(set(ids)) for ids in (self.value_ids, self.statistic_ids)), "an id is reused"

    def string(self, at):
        self.string_starts.append(at)
        return self.meta.text(at, self.meta.sections[4])

    def read_functions(self):
        meta = self.meta
        self.modules = {at: self.string(path) for at, (path,) in meta.table(5, "QIH", "8xQ").items()}
        self.sources = {at: Source(self.string(path), (False, True)[flags])
                        for at, (flags, path) in meta.table(6, "QIH", "I4xQ").items()}
        self.functions = {}
        # HPCToolkit itself leaves garbage in the flags.
        for at, (name, module, offset, source, line, flags) in meta.table(7, "QIH", "QQQQII").items():
            assert name or module or source, "an empty function"
            self.functions[at] = Function(self.string(name) if name else None, module and self.modules[module],
                                          offset, source and self.sources[source], line, flags)

    def read_tree(self):
        self.contexts = {}
        self.entries = []
        pending = []
        for size, at, id, kind, name in self.meta.table(3, "QHB", "QQIH2xQ").values():
            self.entries.append(Context(id, ENTRY, None, name=self.string(name), entry_kind=kind))
            pending.append((self.entries[-1], at, size))
        while pending:
            parent, at, size = pending.pop()
            assert parent.id > 0 and parent.id not in self.contexts, f"context id {parent.id}"
            self.contexts[parent.id] = parent
            end = at + size
            while at < end:
                at = self.read_context(parent, at, pending)
            assert at == end, "a child passes its array"

    def read_context(self, parent, at, pending):
        inside = self.meta.sections[3]
        size, children, id, flags, relation, type, count, mask = self.meta.one("QQIBBBBH6x", at, inside)
        context = Context(id, (FUNCTION, LOOP, LINE, INSTRUCTION)[type], parent, parent.depth + 1, relation,
                          flags, mask)
        words = [x for x, in self.meta.array("Q", at + 32, count, inside)]
        if flags & 1:
            context.function = self.functions[words.pop(0)]
            context.name = context.function.name
        if flags & 2:
            context.source, context.line = self.sources[words.pop(0)], words.pop(0)
        if flags & 4:
            context.module, context.offset = self.modules[words.pop(0)], words.pop(0)
        assert not words and flags < 8 and relation <= INLINED and mask == (relation == NESTED), context
        parent.children.append(context)
        pending.append((context, children, size))
        return at + 32 + 8 * count

    def read_profiles(self):
        file = File(self.directory / "profile.db", b"prof", b"_prof.db", 2)
        self.tuple_section = inside = file.sections[1]
        self.tuple_spans = []
        self.profiles = []
        for number, (*block, at, flags) in enumerate(file.table(0, "QIB", "QQI4xQQI4x").values()):
            assert (flags, at == 0) == ((0, False) if number else (1, True)), f"profile {number}"
            ids = file.array("BxHIQ", at + 8, *file.one("H6x", at, inside), inside) if at else []
            self.tuple_spans += [range(at, at + 8 + 16 * len(ids))] if at else []
            values = file.sparse(block, "Hd", "IQ")
            known = set(self.value_ids if number else self.statistic_ids)
            assert all(known.issuperset(x) for x in values.values()), "a value of no metric"
            self.profiles.append(Profile([Id(self.kinds[kind], *rest) for kind, *rest in ids], values))

    def check_transpose(self):
        file = File(self.directory / "cct.db", b"ctxt", b"__ctx.db", 1)
        blocks = list(file.table(0, "QIB", "QQH6xQ").values())
        assert len(blocks) > max(self.contexts), "cct.db lacks a context"
        expected = [collections.defaultdict(dict) for _ in blocks]
        for number, profile in enumerate(self.profiles[1:], 1):
            for context, values in profile.values.items():
                for id, value in values.items():
                    expected[context][id][number] = value
        for context, block in enumerate(blocks):
            assert file.sparse(block, "Id", "HQ") == expected[context], f"cct.db differs at context {context}"

    def read_trace(self):
        file = File(self.directory / "trace.db", b"trce", b"trace.db", 1)
        *_, self.earliest, self.latest = file.one("QIB3xQQ", file.sections[0].start, file.sections[0])
        lines = []
        for profile, start, end in file.table(0, "QIB", "I4xQQ").values():
            assert 0 < profile < len(self.profiles) and start <= end and (end - start) % 12 == 0, "a line"
            samples = file.array("QI", start, (end - start) // 12, alignment=4)
            assert rising([time for time, _ in samples]), "the samples' order"
            assert all(self.earliest <= time <= self.latest for time, _ in samples), "the trace's bounds"
            assert all(a or b for (_, a), (_, b) in zip(samples, samples[1:])), "two idle samples in a row"
            lines.append(Line(profile, samples))
        return lines

    def value(self, metric, context=0, scope="execution", profile=0):
        metric = self.metrics[metric]
        id = metric.instances[scope] if profile else \
            next(x.id for x in metric.summaries if (x.scope, x.formula) == (scope, "$$"))
        return self.profiles[profile].values.get(context, {}).get(id, 0)
