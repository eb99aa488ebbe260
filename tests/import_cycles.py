"""Fails if the modules of a crate import each other in a circle.

A folder counts as one module beside its siblings, so `a/x.rs -> b.rs -> a/y.rs` is a circle too. A `pub use` is followed
to the module that defines the name.
"""

import re
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ItemPath = tuple[str, ...]
USE = re.compile(r"^\s*(pub(?:\(\w+\))? )?use ([^;]+);", re.MULTILINE)


def read_modules(root: Path) -> dict[ItemPath, str]:
    modules = {}
    for file in root.rglob("*.rs"):
        name = tuple(part for part in file.relative_to(root).with_suffix("").parts if part not in ("mod", "lib"))
        modules[name] = re.sub(r"//.*", "", file.read_text().split("#[cfg(test)]")[0])
    return modules


def flatten(tree: str) -> set[str]:
    """`a::{b, c}` gives `a::b` and `a::c`."""
    group = re.search(r"\{([^{}]*)\}", tree)
    if not group:
        return {tree.strip()}
    items = [item.strip() for item in group[1].split(",") if item.strip()]
    return {path for item in items for path in flatten(tree[: group.start()] + item + tree[group.end() :])}


class Crate:
    def __init__(self, root: Path) -> None:
        self.modules = read_modules(root)
        self.aliases: dict[ItemPath, ItemPath] = {}
        for module, source in self.modules.items():
            for path in (path for _, tree in USE.findall(source) for path in flatten(tree)):
                if target := self.absolute(module, path):
                    self.aliases[(*module, re.split(r"::| as ", path)[-1])] = target

    def absolute(self, module: ItemPath, path: str) -> ItemPath | None:
        """None for a path into another crate."""
        parts = tuple(path.split(" as ")[0].split("::"))
        if parts[0] == "crate":
            return parts[1:]
        if parts[0] != "super" and (*module, parts[0]) not in self.modules:
            return None
        levels_up = parts.count("super")
        return module[: len(module) - levels_up] + parts[levels_up:]

    def home(self, item: ItemPath) -> ItemPath:
        """The module that defines an item."""
        module = next(item[:end] for end in range(len(item), -1, -1) if item[:end] in self.modules)
        alias = self.aliases.get(item[: len(module) + 1]) if item != module else None
        return self.home(alias) if alias and alias != item[: len(module) + 1] else module

    def imports(self) -> dict[ItemPath, set[ItemPath]]:
        graph = defaultdict(set)
        for module, source in self.modules.items():
            paths = {path for public, tree in USE.findall(source) if not public for path in flatten(tree)}
            paths.update(re.findall(r"(?<![\w:$])\w+(?:::\w+)+", USE.sub("", source)))
            for item in filter(None, (self.absolute(module, path) for path in paths)):
                other = self.home(item)
                # Each side as the child of their common folder, or as that folder's own `mod.rs`.
                depth = next(end for end in range(len(module), -1, -1) if module[:end] == other[:end])
                own, theirs = ((*side, "mod")[: depth + 1] for side in (module, other))
                if own != theirs:
                    graph[own].add(theirs)
        return graph


def main() -> int:
    status = 0
    for root in sys.argv[1:]:
        try:
            TopologicalSorter(Crate(Path(root)).imports()).prepare()
        except CycleError as error:
            print(f"{root}: {' -> '.join('/'.join(module) for module in reversed(error.args[1]))}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
