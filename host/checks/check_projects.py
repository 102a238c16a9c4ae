#!/usr/bin/env python3
"""Check API look-up against the compiler, in real solutions.

solutions.py builds the solutions with SDKs 8 and 10, from a local feed, and records
each project's references. api/Names.cs draws seeded names, half of which Roslyn
compiles in the project asked about. The server is started in each solution with an
empty library, and asked about each name over stdio. It must deny no real name, confirm
99% of them, and deny 99% of the others. "Could not be checked" counts as neither.

Then its evidence is taken away, one kind at a time, and it must stop denying.

Every disagreement is printed. The network is not used.
"""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from enum import Enum
from pathlib import Path

from check_api import Server, build_oracle, newest, run
from checks import check, finish, require
from solutions import FIXTURES, SOLUTIONS, Builder, Compilation, Solution

HERE = Path(__file__).resolve().parent
ORACLE = HERE / "api" / "Names.cs"
MIN_AGREEMENT = 0.99
# Kinds of name that the oracle draws beside the count.
UNPROVABLE, INTERNAL = "unprovable project", "internal"
SET_ASIDE = ".set-aside"


class Verdict(Enum):
    """What a reply says, with the pattern of its first words."""

    DENIED = r"NOT (REFERENCED by|AVAILABLE in) |No (API named|overload of) |`.+?` has no member "
    UNCHECKED = r"`.+?` could not be checked: |The call took longer than "
    CONFIRMED = r"URL: |Version: "
    UNRECOGNISED = r""


@dataclass(frozen=True)
class Question:
    compilation: Compilation
    name: str
    kind: str
    compiles: bool


@dataclass(frozen=True)
class Answer:
    question: Question
    reply: str

    @property
    def verdict(self) -> Verdict:
        return next(each for each in Verdict if re.match(each.value, self.reply))

    @property
    def agrees(self) -> bool:
        expected = Verdict.CONFIRMED if self.question.compiles else Verdict.DENIED
        return self.verdict is expected

    def show(self) -> None:
        question, where = self.question, self.question.compilation
        truth = "compiles" if question.compiles else "does not compile"
        print(
            f"  {self.verdict.name}: {question.name} ({question.kind}) {truth}"
            f" in {where.solution}/{where.project}, {where.framework}\n"
            f"    {self.reply[:240]!r}"
        )


def fingerprint(files: Iterable[Path], *values: object) -> str:
    contents = b"".join(file.read_bytes() for file in files)
    return hashlib.sha256(contents + repr(values).encode()).hexdigest()[:16]


def built_solutions(work: Path, roots: dict[int, Path]) -> Builder:
    """Build the solutions, unless the same ones are there from an earlier run."""
    builder = Builder(work / "built", roots)
    sdks = [newest(root / "sdk") for root in roots.values()]
    inputs = [HERE / "solutions.py", *sorted(FIXTURES.iterdir())]
    # A restore writes absolute paths, so the folder cannot be moved.
    stamp = builder.folder / f"done-{fingerprint(inputs, sdks, work)}"
    if not stamp.exists():
        shutil.rmtree(builder.folder, ignore_errors=True)
        builder.build_all()
        stamp.touch()
    # A run that was killed may have left some.
    put_back(builder.folder.rglob(f"*{SET_ASIDE}"))
    return builder


def judged_names(builder: Builder, seed: int, count: int) -> list[Question]:
    """Ask Roslyn, unless its verdicts are there from an earlier run."""
    compilations = builder.compilations()
    saved = builder.folder / f"names-{fingerprint([ORACLE], seed, count)}.jsonl"
    if not saved.exists():
        with tempfile.TemporaryDirectory() as folder:
            listing = Path(folder) / "compilations.json"
            listing.write_text(json.dumps([asdict(each) for each in compilations]))
            root = builder.roots[10]
            oracle = build_oracle(root, ORACLE, Path(folder))
            lines = run("nice", root / "dotnet", oracle, listing, str(seed), str(count))
        saved.write_text(lines, "utf-8")
    rows = map(json.loads, saved.read_text("utf-8").splitlines())
    return [Question(compilations[row.pop("compilation")], **row) for row in rows]


def put_back(files: Iterable[Path]) -> None:
    for file in list(files):
        file.replace(file.with_name(file.name.removesuffix(SET_ASIDE)))


@contextmanager
def set_aside(files: Sequence[Path]) -> Iterator[None]:
    """Renames the files for a while, which keeps their times."""
    require(files, "there is no file to take away")
    moved = [file.rename(file.with_name(file.name + SET_ASIDE)) for file in files]
    try:
        yield
    finally:
        put_back(moved)


@dataclass(frozen=True)
class Examiner:
    """Puts the questions to the server."""

    host: Path
    builder: Builder
    questions: list[Question]

    @contextmanager
    def server(
        self, solution: Solution, options: Sequence[str], has_sdk: bool
    ) -> Iterator[Server]:
        # The home folder has the NuGet cache, and the restores of file-based programs.
        variables = {"HOME": str(self.builder.home), "DOTNET_DOCS_OFFLINE": "true"}
        if has_sdk:
            variables["DOTNET_ROOT"] = str(self.builder.roots[solution.sdk])
            variables["PATH"] = os.pathsep.join(map(str, self.builder.roots.values()))
        opened = ["--project", solution.opened] if solution.opened else []
        with (
            tempfile.TemporaryDirectory() as library,
            subprocess.Popen(
                [str(self.host), "--stdio", "--data-dir", library, *opened, *options],
                cwd=self.builder.folder / solution.name,
                env=variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            ) as process,
        ):
            try:
                yield Server(process)
            finally:
                process.kill()

    def arguments(self, question: Question) -> dict[str, str]:
        where = question.compilation
        arguments = {"name": question.name, "project": where.project}
        if where.has_other_frameworks:
            arguments["version"] = where.framework
        return arguments

    def ask(
        self, *names: str, options: Sequence[str] = (), has_sdk: bool = True
    ) -> list[Answer]:
        """The answers in the solutions named, or else in all of them."""
        answers = []
        for solution in SOLUTIONS:
            if names and solution.name not in names:
                continue
            with self.server(solution, options, has_sdk) as server:
                for question in self.questions:
                    if question.compilation.solution == solution.name:
                        reply = server.call(
                            "lookup_dotnet_api", **self.arguments(question)
                        )
                        answers.append(Answer(question, reply))
        return answers


def require_none(answers: Sequence[Answer], is_wrong: Callable[[Answer], bool]) -> None:
    wrong = [answer for answer in answers if is_wrong(answer)]
    for answer in wrong:
        answer.show()
    require(answers, "nothing was asked")
    require(not wrong, f"{len(wrong)} of {len(answers)} are wrong")


def require_agreement(answers: Sequence[Answer]) -> None:
    agreed = sum(answer.agrees for answer in answers)
    require(answers, "nothing was asked")
    require(agreed >= MIN_AGREEMENT * len(answers), f"only {agreed} of {len(answers)}")


def is_unsafe(answer: Answer) -> bool:
    """Without proof, a reply may only confirm or say that it could not check."""
    return answer.verdict in (Verdict.DENIED, Verdict.UNRECOGNISED)


def print_table(answers: Sequence[Answer]) -> None:
    rows: dict[tuple[bool, str], Counter[Verdict]] = {}
    for answer in answers:
        key = (not answer.question.compiles, answer.question.kind)
        rows.setdefault(key, Counter())[answer.verdict] += 1
    print(f"{'':<46}" + "".join(f"{verdict.name.lower():>14}" for verdict in Verdict))
    for (is_absent, kind), counts in sorted(rows.items()):
        label = f"{'does not compile' if is_absent else 'compiles'}: {kind}"
        print(f"{label:<46}" + "".join(f"{counts[verdict]:>14}" for verdict in Verdict))


def compare(examiner: Examiner, count: int) -> None:
    answers = examiner.ask()
    beside = {kind: list[Answer]() for kind in (UNPROVABLE, INTERNAL)}
    counted: list[Answer] = []
    for answer in answers:
        beside.get(answer.question.kind, counted).append(answer)
    for answer in counted:
        if not answer.agrees:
            answer.show()
    print_table(answers)
    real = [answer for answer in counted if answer.question.compiles]
    absent = [answer for answer in counted if not answer.question.compiles]

    with check(f"Roslyn compiles {len(real)} names, and refuses {len(absent)}"):
        require(len(real) == len(absent) == count // 2, "the oracle ran out of names")
    with check("no real API is denied"):
        denied = sum(map(is_unsafe, real))
        require(denied == 0, f"{denied} of {len(real)} are, or got no verdict")
    with check("99% of real APIs are confirmed"):
        require_agreement(real)
    with check("99% of the others are flagged"):
        require_agreement(absent)
    with check("the packages of packages.config, and their project, are confirmed"):
        require_none(beside[UNPROVABLE], lambda answer: not answer.agrees)
    with check("no internal name that a project can use is denied"):
        require_none(beside[INTERNAL], is_unsafe)


def take_evidence_away(examiner: Examiner) -> None:
    folder, home = examiner.builder.folder, examiner.builder.home

    def require_caution(
        answers: list[Answer], lacks_proof: Callable[[Compilation], bool]
    ) -> None:
        affected = {
            id(answer) for answer in answers if lacks_proof(answer.question.compilation)
        }
        require(affected, "no project was affected")
        watched = [
            each for each in answers if each.question.compiles or id(each) in affected
        ]
        require_none(watched, is_unsafe)

    with check("with the SDK hidden, nothing is denied"):
        # Older frameworks' reference packs are in the NuGet cache as well.
        answers = examiner.ask(has_sdk=False)
        require_caution(answers, lambda each: each.framework == "net10.0")

    with check("with no restore, nothing is denied"):
        with set_aside(list(folder.rglob("project.assets.json"))):
            answers = examiner.ask()
        require_caution(answers, lambda _: True)

    with check("with a referenced project not built, nothing is denied"):
        with set_aside(list((folder / "shop").rglob("Shop.Domain.dll"))):
            answers = examiner.ask("shop")
        require_caution(answers, lambda _: True)

    with check(
        "a corrupt package stops denials in its own projects, and costs nothing else"
    ):
        assembly = next(home.glob(".nuget/packages/newtonsoft.json/*/lib/*/*.dll"))
        start = assembly.read_bytes()[:1000]
        with set_aside([assembly]):
            assembly.write_bytes(start)
            answers = examiner.ask("shop")
        require_caution(answers, lambda each: str(assembly) in each.references)
        spared = [
            answer
            for answer in answers
            if str(assembly) not in answer.question.compilation.references
            and answer.question.kind != INTERNAL
        ]
        require_agreement(spared)

    with check("with a deadline that cuts indexing short, nothing real is denied"):
        answers = examiner.ask("shop", options=["--call-seconds", "1"])
        early = sum("still being indexed" in answer.reply for answer in answers)
        print(f"  {early} replies came before indexing had finished")
        require_none(
            [answer for answer in answers if answer.question.compiles], is_unsafe
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--host", type=Path, required=True, help="the server's binary")
    add(
        "--dotnet-root",
        type=Path,
        required=True,
        help="holds sdk/ and packs/ of .NET 10",
    )
    add("--dotnet8-root", type=Path, required=True, help="the same of .NET 8")
    add(
        "--work",
        type=Path,
        help="keeps builds and Roslyn's verdicts; for one run at a time",
    )
    add("--seed", type=int, default=1)
    add("--count", type=int, default=2000, help="names to ask about")
    add("--compare-only", action="store_true", help="take no evidence away")
    args = parser.parse_args()
    if args.count < 2:
        parser.error("--count must be at least 2")
    if not args.host.is_file():
        parser.error(f"no such file: {args.host}")
    roots = {8: args.dotnet8_root.resolve(), 10: args.dotnet_root.resolve()}

    with tempfile.TemporaryDirectory() as scratch:
        builder = built_solutions((args.work or Path(scratch)).resolve(), roots)
        questions = judged_names(builder, args.seed, args.count)
        examiner = Examiner(args.host.resolve(), builder, questions)
        compare(examiner, args.count)
        if not args.compare_only:
            take_evidence_away(examiner)
    finish()


if __name__ == "__main__":
    main()
