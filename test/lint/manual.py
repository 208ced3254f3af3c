"""The manual keeps up with the command and the folders."""

import re
import unittest

from harness import BINDIR, SOURCE, gpucct, main

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "doc").glob("*.md"))]
WORDS = r"(?<![\w-])(?:--[a-z][a-z-]+|GPUCCT_[A-Z_]+)"


def help_texts():
    commands = re.findall(r"^  (\w+)  ", gpucct("--help").stdout, re.M)
    assert len(commands) >= 9
    return {command: gpucct(command, "--help").stdout for command in commands}


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


class Manual(unittest.TestCase):
    def test_the_installed_man_page_has_just_the_commands_options_and_variables(self):
        [page] = BINDIR.parent.glob("**/man1/gpucct.1")
        text = re.sub(r"\\f[BIR]", "", page.read_text().replace("\\-", "-"))
        helps = help_texts()
        self.assertEqual(re.findall(r"^\.SS (\w+)", text, re.M), list(helps))
        self.assertEqual(set(re.findall(WORDS, text.split(".SH ENVIRONMENT")[0])),
                         set(re.findall(WORDS, "".join(helps.values()))) - {"--steps"})

    def test_each_option_and_variable_is_on_some_page(self):
        documented = set(re.findall(WORDS, "".join(page.read_text() for page in PAGES)))
        self.assertEqual(set(re.findall(WORDS, "".join(help_texts().values()))) - documented,
                         {"--output", "--steps"} - documented)

    def test_the_architecture_lists_the_folders_in_their_order(self):
        folders = re.findall(r"^include (\S+)/module\.am$", (SOURCE / "lib/make/folders.am").read_text(), re.M)
        self.assertIn("cct/base", folders)
        self.assertEqual(re.findall(r"^\| `(\S+)/` \|", (SOURCE / "doc/architecture.md").read_text(), re.M), folders)

    def test_each_page_opens_with_its_title_and_closes_its_code_blocks(self):
        for page in PAGES:
            with self.subTest(page=page.name):
                text = page.read_text()
                self.assertRegex(text, r"\A# \S")
                fences = re.findall(r"^ *```(.*)", text, re.M)
                self.assertEqual(fences[1::2], [""] * len(fences[::2]))
                self.assertEqual([x for x in fences if " " in x], [])

    def test_each_link_leads_somewhere_and_the_readme_to_every_page(self):
        links = [(page, *x) for page in PAGES for x in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())]
        self.assertGreater(len(links), len(PAGES))
        for page, file, anchor in links:
            with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                target = page.parent / file if file else page
                self.assertTrue(target.exists() and (not anchor or anchor in anchors(target)))
        self.assertEqual([page.name for page in PAGES[1:] if f"(doc/{page.name})" not in PAGES[0].read_text()], [])


main()
