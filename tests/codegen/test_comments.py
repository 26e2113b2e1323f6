"""An editor can show a comment for each public class and function."""

import json

from .toolchains import INCLUDE, run

CLASSES = ("CXXRecordDecl", "ClassTemplateDecl")
FUNCTIONS = ("FunctionDecl", "FunctionTemplateDecl", "CXXMethodDecl", "CXXConstructorDecl")


def has_comment(node):
    """A template's comment may hang on what it declares."""
    inner = node.get("inner", [])
    declared = [child for child in inner if child["kind"] in CLASSES + FUNCTIONS][:1]
    return any(child["kind"] == "FullComment" for child in inner) or (
        "Template" in node["kind"] and any(map(has_comment, declared))
    )


def public_names(scope, prefix):
    """Yields each name, and whether this declaration of it has a comment."""
    is_public = scope.get("tagUsed") != "class"
    for node in scope.get("inner", []):
        kind, name = node["kind"], prefix + node.get("name", "")
        if kind == "AccessSpecDecl":
            is_public = node["access"] == "public"
        elif kind == "NamespaceDecl" and node.get("name") != "detail":
            yield from public_names(node, f"{name}::")
        elif kind in CLASSES + FUNCTIONS and is_public and not is_plumbing(node):
            yield name, has_comment(node)
            if kind in CLASSES:
                record = (
                    node
                    if kind == "CXXRecordDecl"
                    else next(n for n in node["inner"] if n["kind"] in CLASSES)
                )
                yield from public_names(record, f"{name}::")


def is_plumbing(node):
    is_guide = node.get("name", "").startswith("<deduction guide")
    return is_guide or any(
        node.get(flag) for flag in ("isImplicit", "explicitlyDefaulted", "explicitlyDeleted")
    )


def test_each_public_name_has_a_comment(mpi_header):
    headers = "".join(f'#include "{path}"\n' for path in sorted((INCLUDE / "atomsmith").glob("*.hpp")))
    dump = ["-fsyntax-only", "-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=atomsmith"]
    text = run("clang++-22", "-x", "c++", "-std=c++17", *dump, "-", stdin=headers)
    scopes = json.loads("[" + text.replace("\n}\n{", "\n},\n{") + "]")
    names = [pair for scope in scopes if scope.get("name") == "atomsmith" for pair in public_names(scope, "")]
    commented = {name for name, is_commented in names if is_commented}
    assert len(commented) > 200
    missing = sorted({name for name, _ in names} - commented)
    assert not missing, " ".join(missing)
