"""The runtime's table of offsets agrees with each interpreter's own headers."""

from harness import HERE, SOURCE, build, execute, main
from interpreters import on_each


@on_each
class Layout:
    def test_every_field_is_where_the_headers_have_it(self):
        program = build("gcc", *self.python.includes, HERE / "layouts.c", SOURCE / "lib/runtime/python/layout.c")
        rows = [line.split() for line in execute(program).stdout.splitlines()]
        self.assertEqual(rows[-1][0], "unchecked")
        self.assertEqual({name: ours for name, ours, _ in rows}, {name: theirs for name, _, theirs in rows})


main()
