"""Builders that many tests share: notebooks, courses and runs of the real command."""

import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parent.parent


class Markdown(str):
    """A Markdown cell, for `notebook`."""


def notebook(*cells):
    """The bytes of an .ipynb file with these cells."""
    made = [
        {"cell_type": "markdown", "metadata": {}, "source": dedent(cell).strip("\n")}
        if isinstance(cell, Markdown)
        else {
            "cell_type": "code",
            "metadata": {},
            "source": dedent(cell).strip("\n"),
            "outputs": [],
            "execution_count": None,
        }
        for cell in cells
    ]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": made}).encode()


def write(folder, files):
    """Write {relative path: text or bytes} under `folder`, and return the folder."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
    return folder


def grader(*args, cwd=ROOT, env=None, timeout=600, **options):
    """Run the `grader` command in a process of its own. It must never end in a traceback."""
    done = subprocess.run(
        [sys.executable, "-m", "grader", *map(str, args)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done
