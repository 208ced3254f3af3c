"""Secrets among a program's arguments reach no file, results stay private, and no name can pass for another."""

import gzip
import os
import shlex
import shutil
import struct
import unittest

from packed_file import members
from steps import run_steps, program
from harness import Profile, build, fresh, gpucct, linked, main, missing, not_empty, pkg_config, source_file
from standin import CUDA_FLAGS, STANDIN, on_standin

SECRET = "hunter2x"
# As a shell would take them. Each § is a secret, and is to become ***.
MASKED = (
    "--api-token=§ --steps 5", "--token § in.dat", "-password § -v", "--db-passwd=§", "--client_secret §", "--key § in.dat",
    "--apiKey=§", "--APIKEY §", "--secretAccessKey §", "--token-prod=§", "--api-keys=§", "--key2 §", "--auth §", "--pass=§",
    "HF_TOKEN=§ in.dat", "WANDB.API_KEY § LR 1",
    "PGPASSWORD=§", "-Dservice.key=§", "+wandb.api_key=§ lr=0.1", "--env=AWS_SECRET_ACCESS_KEY=§",
    "--use-token --token §", "--use-token -password §", "-H 'Authorization: §' -v", "-H 'X-Api-Key: §'", "'Bearer §'",
    "https://§@host/a@v1", "--db=postgres://§@host:5432/db", "a://§@one,b://§@two", "--proxy me:§@host:3128",
    "'https://host/x?a=1&access_token=§&b=2&sig=§'", "'Server=x;Password=§'", "'jdbc:sqlserver://host:1433;password=§'",
    "-c 'train --token § --steps 5'", "-c 'login(name=1, token = § )'",
    "WANDB.KEY § LR 1", "db.password §", "\u2014token §", "apiKey § in.dat", "--set password § -v", "config set token § in.dat",
    "--api-keys § § § -v in.dat", "--token = § in.dat", "--token= §", "password : §", "secrets[0]=§", "'<password>§</password>'",
    "MinIO_SECRET_KEY=§", "--no-verify-token §", "--max-api-key §", "--secret-profile §",
    "--dbpass §", "--DBPass §", "SSHPASS=§", "--userpwd §", "--HFAuth=§", "--tokenvalue §", "--passwordhash §", "--keyid §",
    "--user me:§ in.dat", "-u me@site.org:§", "--proxy-user=me:§", """'{"login": "me:§", "n": 1}'""", "user:§@host:22",
)
# The same, where more than one word is to go.
REWRITTEN = {
    f"--password 'correct {SECRET}' -v": "--password *** -v",
    f"'--passphrase=correct {SECRET}' -v": "--passphrase=*** -v",
    f"-H 'Authorization: Bearer {SECRET}' -v": "-H Authorization: *** -v",
    f"--token -{SECRET} -v": "--token *** -v",
    f"https://me:{SECRET}@host/": "https://***@host/",
    f"https://me:p@{SECRET}@host/": "https://***@host/",
    f"s3://id:a/{SECRET}@bucket/x": "s3://***@bucket/x",
    f"""'{{"api_key": "a {SECRET}", "n": 1}}'""": '{"api_key": "***", "n": 1}',
    f"""'{{"tokens":["a", "{SECRET}"]}}'""": '{"tokens":[***]}',
    f"""-c 'login(token="a\\"{SECRET}")'""": '-c login(token="***")',
    **{f"mysql://{login}{SECRET}@db/x": "mysql://***@db/x"
       for login in ("me:12/", "me:1234#", "j.doe:1?", "me:a@b/", "me@site.org:1/")},
    f"'mysql://me:my {SECRET}@db'": "mysql://***@db",
    f"jdbc:oracle:thin:scott/{SECRET}@db:1521": "jdbc:oracle:thin:***@db:1521",
    f"""'jdbc:oracle:thin:scott/"{SECRET}"@db'""": "jdbc:oracle:thin:***@db",
    f"https://a/?u=https%3A%2F%2Fme%3A{SECRET}%40h b%2Fc": "https://a/?u=https://***@h b%2Fc",
    f"u=x%253Ftoken%253d{SECRET}": "u=x?token=***",
    f"--password --{SECRET} -v": "--password *** -v",
    f"--token --{SECRET} -v": "--token *** -v",
    f"--token -password {SECRET} -v": "--token *** *** -v",
    f"key password: {SECRET}": "key *** ***",
    f"--token -password = {SECRET}": "--token *** * ***",
    f"key API_KEY {SECRET} in.dat": "key *** *** in.dat",
    f"""'{{"secrets": {{"a": {{"b": "}}"}}, "c": "{SECRET}"}}, "n": 1}}'""": '{"secrets": {***}, "n": 1}',
    f"""-c 'f(token="a {SECRET}".strip())'""": "-c f(token=***",
    "MinIO_ACCESS_KEY=1234 --api-keys 1234 --token-value 1234": "MinIO_ACCESS_KEY=*** --api-keys *** --token-value ***",
    "--token 123456 --key=a": "--token *** --key=*",
}
PLAIN = ("--max-tokens 100 --tokens=512 --tokenizer gpt2 --key-bits 128 --num_key_value_heads 8 --keyframes a --monkey b "
         "--passes 3 --bypass c --key-file id.pem --token_path=t --no-password in.dat --use-token --sig 0.5 "
         "my_secret.txt a dir/my_key c --sort key -v --token --dry-run --use-auth-token --fp16 --token= --steps 5 --tokens 5 a "
         "--max-token 5 --max-tokens 4k maxTokens=auto --eos-token-id 2 --tokenfile t --password-stdin a --lowpass 3 "
         "--user me --user 1000:1000 -u http://localhost:80/a@v1 https://host/a%40b out%04d.png "
         "https://secrets.example.com:8200/a@v1 http://[::1]:80/ me@host:dir image:tag@sha256:ab Table::key::get --token")
FORMATS = "folded", "csv", "dot", "pprof", "html", "hpctoolkit", "perfetto"
VIEWS = "tree", "callers", "flat", "kernels", "ranges", "ranks", "memory", "advice"


def cases():
    yield from ((line.replace("§", SECRET), " ".join(shlex.split(line)).replace("§", "***")) for line in MASKED)
    yield from REWRITTEN.items()
    yield PLAIN, PLAIN


def arguments(profile):
    return profile.json()["command"].split(" -- ", 1)[1]


def contents(path):
    files = [file.read_bytes() for file in ([path] if path.is_file() else path.rglob("*")) if file.is_file()]
    return b"".join(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data for data in files)


def older(line):
    """A profile that has the line as it was typed. Its process is killed, so that it has no checksum."""
    blank = "x" * len(line.encode())
    profile = run_steps("launch", "k", "die", "--", blank, env={"GPUCCT_TRACE": 1}, status=-9)
    [file] = profile.directory.glob("*.gpucct")
    file.write_bytes(file.read_bytes().replace(blank.encode(), line.encode()))
    assert line.encode() in file.read_bytes()
    return profile


def outputs(run):
    """Everything that the commands make of a run."""
    commands = [("report", run, "--view", view, *more) for view in VIEWS for more in (("--all",), ("--json",))]
    commands += [(*words, *more) for words in (("top", run, "--interval", "10ms"), ("diff", run_steps("launch", "k").directory, run))
                 for more in (("--all",), ("--json",))]
    for words in *commands, ("events", run, "--lines"):
        result = gpucct(*words)
        yield words, (not_empty(result.stdout) + result.stderr).encode()
    for name in FORMATS:
        said = gpucct("export", run, "--format", name, "--ranges", "-o", out := fresh("out")).stderr
        # A database holds the source files as they are.
        shutil.rmtree(out / "src", ignore_errors=True)
        yield name, not_empty(contents(out)) + said.encode()


class Secrets(unittest.TestCase):
    def test_they_are_not_stored(self):
        for line, expected in not_empty(cases()):
            with self.subTest(line=line):
                profile = run_steps("launch", "k", "--", *shlex.split(line))
                self.assertEqual(arguments(profile), expected)
                self.assertIn(expected.encode(), contents(profile.directory))
                self.assertNotIn(SECRET.encode(), contents(profile.directory))

    def test_an_older_profile_is_masked_as_it_is_read(self):
        for line, expected in not_empty(cases()):
            with self.subTest(line=line):
                self.assertEqual(arguments(older(" ".join(shlex.split(line)))), expected)

    def test_no_output_of_an_older_profile_has_them(self):
        run = older(f"--api-token={SECRET} https://me:{SECRET}@host").directory
        made = dict(outputs(run))
        self.assertIn(b"--api-token=***", made["html"])
        for words, output in made.items():
            self.assertNotIn(SECRET.encode(), output, words)
        gpucct("merge", "-o", merged := fresh("merged.gpucct"), run)
        self.assertNotIn(SECRET.encode(), b"".join(not_empty(members(merged.read_bytes()))))
        self.assertEqual(arguments(Profile(merged)), "--api-token=*** https://***@host")

    def test_a_line_that_is_cut_inside_one(self):
        room = 4095 - len(f"{program()} launch k --  ")
        for start in "--token=", "https://", "https://me:", "https://me:a/":
            profile = run_steps("launch", "k", "--", "x" * (room - len(start + SECRET)), f"{start}{SECRET}tail@host")
            self.assertNotIn(SECRET.encode(), contents(profile.directory), start)
            self.assertTrue(arguments(profile).endswith("***"))


class Permissions(unittest.TestCase):
    ACCESS, DEFAULT = "system.posix_acl_access", "system.posix_acl_default"

    def setUp(self):
        self.addCleanup(os.umask, os.umask(0o022))
        self.run_directory = run_steps("launch", "k").directory
        self.output = self.run_directory.with_name("all.gpucct")

    def restrict(self, path, group, other, user=None, kind=ACCESS):
        """Gives it an access control list, in which `user` has the rights of user 1234."""
        entries = [(1, 7, -1), *[(2, user, 1234)] * (user is not None), (4, group, -1), (0x10, 5, -1), (0x20, other, -1)]
        try:
            os.setxattr(path, kind, struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries))
        except OSError as error:
            missing(f"access control lists ({error})")

    def merged(self):
        gpucct("merge", "-o", self.output, self.run_directory)
        return self.output.stat().st_mode & 0o66

    def test_whoever_a_list_shuts_out_of_an_input_cannot_read_the_merged_file(self):
        for path in self.run_directory, *self.run_directory.glob("*.gpucct"):
            for *rights, expected in (0, 0, 5, 0), (0, 5, 5, 0), (5, 5, 0, 0), (5, 0, 5, 0o40), (5, 5, 5, 0o44):
                self.restrict(path, *rights)
                self.assertEqual(self.merged(), expected, (path, rights))
                self.output.unlink()

    def test_a_file_of_names_is_an_input(self):
        self.assertEqual(self.merged(), 0o44)
        next(self.run_directory.glob("*-names")).chmod(0o600)
        self.assertEqual(self.merged(), 0)

    def test_a_default_list_admits_only_those_who_can_read_the_inputs(self):
        [file] = self.run_directory.glob("*.gpucct")
        file.chmod(0o640)
        self.restrict(self.output.parent, 5, 0, user=5, kind=self.DEFAULT)
        self.assertEqual(self.merged(), 0)
        self.output.unlink()
        self.restrict(file, 5, 0, user=5)
        self.assertEqual(self.merged(), 0o40)
        self.restrict(file, 5, 0)
        self.assertEqual(self.merged(), 0)

    def test_a_replaced_result_keeps_its_list_and_gains_none(self):
        output = fresh("out.csv")
        words = "export", self.run_directory, "--format", "csv", "-o", output
        gpucct(*words)
        self.restrict(output.parent, 5, 0, user=5, kind=self.DEFAULT)
        gpucct(*words)
        self.assertNotIn(self.ACCESS, os.listxattr(output))
        self.restrict(output, 0, 0, user=4)
        before = os.getxattr(output, self.ACCESS)
        gpucct(*words)
        self.assertEqual(os.getxattr(output, self.ACCESS), before)


class Names(unittest.TestCase):
    def test_what_hides_or_reorders_text_is_escaped(self):
        for character in "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u200e\u200f\u061c\u200b\u2060\ufeff\xad\U000e0041":
            escaped = "".join(f"\\x{byte:02x}" for byte in character.encode())
            self.assertEqual(run_steps("launch", f"a{character}b").json("--view", "kernels")["kernels"][0]["name"], f"a{escaped}b")
        for name in "שלום", "می\u200cخواهم", "\u2764\ufe0f\u200d\U0001f525":
            self.assertEqual(run_steps("launch", name).json("--view", "kernels")["kernels"][0]["name"], name)

    def test_in_every_output(self):
        name = "a\u202eb"
        (folder := fresh(name)).mkdir()
        source = shutil.copy(source_file("steps.c"), folder / f"{name}.c")
        binary = build("gcc", "-g", "-DON_CUDA", *CUDA_FLAGS, source, STANDIN / "libcuda.so",
                       "-ldl", *pkg_config(), name=name)
        run = folder / "run"
        said = linked(binary, "range", name, "launch", name, "mark", name, env={
            **on_standin(), "GPUCCT_OUTPUT": run, "GPUCCT_TRACE": 1, "GPUCCT_UNWINDER": name + "\033" * 1000}).result.stderr
        self.assertRegex(said, r"^gpucct: GPUCCT_UNWINDER=a\\xe2\\x80\\xaeb(\\x1b)+\n")
        (run / f"{name}.gpucct").write_text("no profile")
        made = dict(outputs(run))
        self.assertIn(rb"a\xe2\x80\xaeb", made["folded"])
        for words, output in made.items():
            for raw in name.encode(), b"u202e", b"u202E":
                self.assertNotIn(raw, output, words)


main()
