"""Writes `names.txt` and `words.txt`, the public vocabulary. `README.md` describes both."""

import argparse
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import dnfile
import Stemmer
import wordfreq

HERE = Path(__file__).parent
ENGLISH = Stemmer.Stemmer("english")
SPANISH = Stemmer.Stemmer("spanish")
# Learn's other translations in the Latin alphabet.
LANGUAGES = ["cs", "de", "fr", "hu", "id", "it", "nl", "pl", "pt", "sv", "tr"]
COMMON_WORDS = 20_000
SPANISH_WORDS = 60_000
# This must agree with `BEGINNING` in `src/privacy/vocabulary.rs`.
BEGINNING = 5
MAX_LENGTH = 80

WORD = re.compile(r"[A-Za-z][A-Za-z0-9]*")
JOINED = re.compile(r"(?<![\w/.%#-])[A-Za-z][A-Za-z0-9]*(?:[-_.]+[A-Za-z0-9]+)+(?![\w/])")
OWNER = re.compile(r"(?<![\w/.-])([A-Z][A-Za-z0-9]+)\.[A-Z]")
CALL = re.compile(r"[.`]([A-Z][a-z]+[A-Z]\w*)(?:<[\w, ]*>)?\(")
IMPORT = re.compile(r'(?:using |open |Include="|[Pp]ackage |/packages/|`)([A-Z]\w+\.[A-Z]\w+)')
MEMBER = re.compile(r'<member name="[MPFE]:[\w.]+?\.([A-Z][a-z]+)(?:`\d)?\.([A-Z][a-z]+)[`("]')
CODE = re.compile(r"\b([A-Z]{2,8})-?(\d{3,6})\b")
PART = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])")
NOT_PROSE = re.compile(r"https?://\S+|\]\([^)]*\)|\A\s*---.*?\n---", re.DOTALL)
# ECMA-335, II.23.1.15 and II.23.1.10.
TYPE_VISIBILITY, VISIBLE_TYPES = 7, (1, 2, 4, 7)
MEMBER_ACCESS, VISIBLE_MEMBERS = 7, (4, 5, 6)

Flags = defaultdict[str, set[str]]


def fold(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.lower())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def listed(name: str) -> list[str]:
    lines = (HERE / name).read_text(encoding="utf-8").splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()]


def dictionary(path: Path) -> list[str]:
    """A word list without its proper names and possessives."""
    words = path.read_text(encoding="utf-8").split()
    return [fold(word) for word in words if word.isalpha() and word.islower()]


def ordinary_words(english: list[Path], spanish: Path) -> set[str]:
    words = {f"en {ENGLISH.stemWord(word)}" for path in english for word in dictionary(path)}
    stems = {SPANISH.stemWord(word) for word in dictionary(spanish)}
    used = {SPANISH.stemWord(fold(word)) for word in wordfreq.top_n_list("es", SPANISH_WORDS)}
    words |= {f"es {stem}" for stem in stems & used}
    for language in LANGUAGES:
        common = wordfreq.top_n_list(language, COMMON_WORDS)
        words |= {f"{language} {fold(word)[:BEGINNING]}" for word in common if word.isalpha()}
    return words


def api_names(assembly: Path) -> Iterator[tuple[str, str]]:
    """The visible names of an assembly, each with its flags."""
    tables = dnfile.dnPE(str(assembly), clr_lazy_load=True).net.mdtables
    for row in tables.TypeDef or []:
        if row.struct.Flags & TYPE_VISIBILITY in VISIBLE_TYPES:
            yield str(row.TypeName).split("`")[0], "ao"
            namespace = str(row.TypeNamespace).split(".")
            yield from ((name, "a") for name in namespace)
            yield namespace[0], "o"
            yield ".".join(namespace[:2]), ""
    for table, flags in [(tables.MethodDef, "am"), (tables.Field, "a")]:
        for row in table or []:
            if row.struct.Flags & MEMBER_ACCESS in VISIBLE_MEMBERS:
                name = str(row.Name)
                accessor = re.match("(?:get|set|add|remove)_(.*)", name)
                yield (accessor[1], "a") if accessor else (name, flags)


def add_sdk(names: Flags, root: Path) -> None:
    patterns = [
        "packs/*.Ref/*/ref/*/*.dll",
        "sdk/*/Newtonsoft.Json.dll",
        "sdk/*/FSharp/FSharp.Core.dll",
    ]
    for pattern in patterns:
        for assembly in sorted(root.glob(pattern)):
            for name, flags in api_names(assembly):
                if re.fullmatch(r"\w+(\.\w+)?", name, re.ASCII):
                    names[name.strip("_")].update(flags)
    for graph in root.glob("sdk/*/PortableRuntimeIdentifierGraph.json"):
        for runtime in json.loads(graph.read_text(encoding="utf-8-sig"))["runtimes"]:
            names[runtime].update()


def add_members_of_plain_types(names: Flags, root: Path, words: set[str]) -> None:
    """`Path.Combine` is the SDK's and `Window.Garbage` is not, though the SDK has each word."""
    for comments in sorted(root.glob("packs/*.Ref/*/ref/*/*.xml")):
        for owner, member in MEMBER.findall(comments.read_text(encoding="utf-8-sig")):
            if f"en {ENGLISH.stemWord(owner.lower())}" in words:
                names[f"{owner}.{member}"].update()


def pages_needed(word: str) -> int:
    """Sample keys and people's names are each on a page or two, and real words on more."""
    if re.search(r"\d{4}", word) or len(re.findall(r"\d+", word)) > 2:
        return 10
    return 3 if re.search(r"[\d.-]", word) else 2


def add_documentation(names: Flags, corpus: Path) -> None:
    words: Counter[str] = Counter()
    owners: Counter[str] = Counter()
    codes: defaultdict[str, set[str]] = defaultdict(set)
    for path in sorted(corpus.rglob("*.md")):
        text = NOT_PROSE.sub(" ", path.read_text(encoding="utf-8-sig", errors="replace"))
        # A dotted name in code is judged by its pieces, so only files and sites are kept whole.
        joined = [name for name in JOINED.findall(text) if not re.search(r"\.[A-Z]\w*$", name)]
        words.update({*WORD.findall(text), *joined, *IMPORT.findall(text)})
        owners.update(set(OWNER.findall(text)))
        for method in CALL.findall(text):
            names[method].add("m")
        for family, number in CODE.findall(text):
            codes[family].add(number)
    in_any_case: Counter[str] = Counter()
    for word, pages in words.items():
        in_any_case[word.lower()] += pages
    for word in words:
        if in_any_case[word.lower()] >= pages_needed(word):
            names[word].update()
    for owner, pages in owners.items():
        if pages >= 3:
            names[owner].add("o")
    for family, numbers in codes.items():
        if len(numbers) >= 5:
            names[family].add("d")


def add_parts(names: Flags) -> None:
    parts = Counter(part.lower() for name in names for part in set(PART.findall(name)))
    for part, count in parts.items():
        if count >= 8 and len(part) > 2:
            names[part].add("p")


def lines(names: Flags, words: set[str]) -> list[str]:
    placeholders = re.compile("|".join(listed("placeholders.txt")))
    folded: Flags = defaultdict(set)
    for name, flags in names.items():
        if "a" in flags or not placeholders.search(name.lower()):
            folded[name.lower()] |= flags
    kept = []
    for name, flags in folded.items():
        if f"en {ENGLISH.stemWord(name)}" in words:
            flags.discard("p")
            if not flags:
                continue
        if name and (len(name) <= MAX_LENGTH or "a" in flags):
            kept.append(f"{name} {''.join(sorted(flags))}".strip())
    return sorted(kept)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--dotnet-root", type=Path, required=True)
    parser.add_argument("--english", type=Path, nargs="+", required=True)
    parser.add_argument("--spanish", type=Path, required=True)
    arguments = parser.parse_args()

    words = ordinary_words(arguments.english, arguments.spanish)
    names: Flags = defaultdict(set)
    add_sdk(names, arguments.dotnet_root)
    add_documentation(names, arguments.corpus)
    add_parts(names)
    add_members_of_plain_types(names, arguments.dotnet_root, words)
    for entry in listed("newer.txt"):
        name, _, flags = entry.partition(":")
        names[name].update(flags or "op")
    for file, entries in [("names.txt", lines(names, words)), ("words.txt", sorted(words))]:
        (HERE / file).write_text("\n".join(entries) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
