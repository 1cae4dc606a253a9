"""Typesets with pdflatex, and reads the text back out of the PDF."""

import re
from pathlib import Path

from .programs import run


def typeset(body, preamble="", options="twocolumn", bibliography=None, style="plain"):
    """The text of an article. It fails on any error and on any overfull box."""
    if bibliography:
        Path("paper.bib").write_text(bibliography)
        body += f"\\nocite{{*}}\\bibliographystyle{{{style}}}\\bibliography{{paper}}"
        Path("paper.aux").write_text(f"\\citation{{*}}\n\\bibstyle{{{style}}}\n\\bibdata{{paper}}\n")
        assert "error" not in run("bibtex", "paper").out
        Path("paper.aux").unlink()
    Path("paper.tex").write_text(
        f"\\documentclass[{options}]{{article}}\n{preamble}\n\\pagestyle{{empty}}\n"
        f"\\begin{{document}}\n{body}\n\\end{{document}}\n"
    )
    run("pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "paper")
    log = Path("paper.log").read_text(errors="replace")
    assert not re.findall(r"^(?:Overfull|Missing character).*\n.*", log, re.M)
    return run("pdftotext", "-raw", "paper.pdf", "-").out


def squeezed(text):
    """Without the white space that line breaks leave."""
    return "".join(text.split())
