"""Breaks a program's writes from outside, and works out what a power cut could leave of them."""

import os
import random
import shutil
from dataclasses import dataclass
from pathlib import Path

from .programs import BUILD

WAYS = ("lost", "landed", "torn", "killed")
PAGE = 4096


def injected(root, **settings):
    """The environment for a program under tests/fault/inject.c: injected(root, at=3, how="lost")."""
    names = {f"FAULT_{name.upper()}": value for name, value in settings.items()}
    return {"LD_PRELOAD": BUILD / "tests/fault/inject.so", "FAULT_ROOT": root, **names}


@dataclass
class Step:
    verb: str
    path: Path
    argument: str
    data: bytes


def read_trace(path):
    steps = []
    with open(path, "rb") as trace:
        while line := trace.readline():
            verb, name, argument, size = line.decode().rstrip("\n").split("\t")
            steps.append(Step(verb, Path(name), argument, trace.read(int(size))))
    return steps


class _Node:
    """A file or a folder: what is on the disk, and the changes that are only in memory."""

    def __init__(self, durable):
        self.durable, self.pending = durable, []

    def content(self, keep=lambda: True):
        content = self.durable.copy()
        for place, value in filter(lambda _: keep(), self.pending):
            if isinstance(content, dict):
                content |= dict(zip(place, value))
            else:
                content.extend(bytes(max(0, place - len(content))))
                content[place : place + len(value)] = value
        return content

    def sync(self):
        self.durable, self.pending = self.content(), []

    def sync_all(self):
        self.sync()
        for child in filter(None, self.durable.values() if isinstance(self.durable, dict) else ()):
            child.sync_all()


class Disk:
    """POSIX's promise and no more: a file's bytes last once it is synced, a name once its folder
    is, and of the rest any pages and any names may last."""

    def __init__(self, root):
        self.root, self.top = root, self._load(root)

    def _load(self, path):
        if path.is_dir():
            return _Node({child.name: self._load(child) for child in path.iterdir()})
        return _Node(bytearray(path.read_bytes()))

    def _find(self, path):
        path = Path(os.path.normpath(path))
        return self.top if path == self.root else self._find(path.parent).content().get(path.name)

    def _name(self, path, node):
        self._find(path.parent).pending.append(([path.name], [node]))
        return node

    def apply(self, step):
        if step.verb == "failed" or step.path.name.endswith(" (deleted)"):
            return
        node = self._find(step.path)
        if step.verb == "mkdir":
            self._name(step.path, _Node({}))
        elif step.verb == "unlink":
            self._name(step.path, None)
        elif step.verb == "link":
            self._name(Path(step.argument), node)
        elif step.verb == "rename":
            self._rename(step.path, Path(step.argument), node)
        elif step.verb == "sync-all":
            self.top.sync_all()
        else:
            self._write(node or self._name(step.path, _Node(bytearray())), step)

    def _rename(self, source, target, node):
        if source.parent == target.parent:
            self._find(target.parent).pending.append(([source.name, target.name], [None, node]))
        else:
            self._name(source, None)
            self._name(target, node)

    @staticmethod
    def _write(node, step):
        if step.verb == "sync":
            return node.sync()
        earlier, offset = node.pending, int(step.argument)
        pages = [(offset + at, step.data[at : at + PAGE]) for at in range(0, len(step.data), PAGE)]
        if step.verb == "write-through":
            node.pending = pages
            node.sync()
            pages = []
        node.pending = earlier + pages

    def cut_power(self, seed):
        """Replaces the real files. With seed 0 nothing that was not synced lasts."""
        chance = random.Random(seed)
        shutil.rmtree(self.root)
        self._store(self.root, self.top, lambda: seed and chance.random() < 0.5)

    def _store(self, path, node, keep):
        content = node.content(keep)
        if isinstance(content, dict):
            path.mkdir()
            for name, child in content.items():
                if child:
                    self._store(path / name, child, keep)
        else:
            path.write_bytes(content)
            path.chmod(0o600)
