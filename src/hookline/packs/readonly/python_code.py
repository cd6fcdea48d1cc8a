"""The code of `python3 -c` that only reads its input or a named file, computes, and prints.

Code reaches the rest of Python only through imports, built-in names and attributes. So each of the three has a list.
"""

import ast
import builtins
import warnings

from hookline.packs.readonly.refusal import NotApproved


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_MODULES = _words("collections json re sys")
_BUILT_IN = _words(
    """abs all any bool dict enumerate filter float int isinstance len list map max min next print range repr reversed
    round set sorted str sum tuple zip Exception IndexError KeyError TypeError ValueError"""
)
# Names that Python's start-up adds, which Hookline's own process may lack.
_ADDED_BY_SITE = _words("copyright credits exit help license quit")
# Not `format`, which follows the attributes that its text names.
_ATTRIBUTES = _words(
    """Counter DOTALL I IGNORECASE JSONDecodeError M MULTILINE S add append count defaultdict dumps end endswith exit
    extend find findall finditer get group groups index isdigit items join keys load loads lower lstrip match
    most_common pop read readline readlines replace rfind rsplit rstrip search setdefault sort split splitlines start
    startswith stderr stdin strip sub update upper values"""
)
_SYNTAX = _words(
    """Module Expr Assign AugAssign For If Try ExceptHandler With withitem Break Continue Pass Import ImportFrom alias
    BoolOp BinOp UnaryOp Compare IfExp Lambda arguments arg Call keyword Attribute Subscript Slice Starred Name Constant
    JoinedStr FormattedValue Dict List Set Tuple ListComp SetComp DictComp GeneratorExp comprehension"""
)
_OPERATORS = (ast.boolop, ast.operator, ast.unaryop, ast.cmpop, ast.expr_context)


def files_read(code: str) -> list[str]:
    """The files that the code opens. Raises NotApproved if it may do more than read them."""
    try:
        with warnings.catch_warnings(action="ignore"):  # such as for an unknown escape
            nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise NotApproved("the Python code could not be parsed") from None
    files: dict[ast.AST, str] = {}  # by the `open` that reads each
    for node in nodes:
        match node:
            case ast.Call(func=ast.Name(id="open"), args=[ast.Constant(value=str(path))], keywords=[]):
                files[node.func] = path
    for node in nodes:
        if node not in files and (unlisted := _unlisted(node)):
            raise NotApproved(f"`{unlisted}` in Python code is not on the list")
    if not all(path.isprintable() for path in files.values()):
        raise NotApproved("the Python code opens a file with an odd name")
    return list(files.values())


def _unlisted(node: ast.AST) -> str:
    """What the node uses that is not on the lists, if anything."""
    match node:
        case ast.Import(names=names):
            return next((each.name for each in names if each.name not in _MODULES or each.asname), "")
        case ast.ImportFrom(module=module, names=names, level=level):
            if level or module not in _MODULES:
                return f"from {module}"
            return next((each.name for each in names if each.name not in _ATTRIBUTES or each.asname), "")
        case ast.Attribute(attr=name, ctx=context):
            return "" if name in _ATTRIBUTES and isinstance(context, ast.Load) else f".{name}"
        case ast.Name(id=name):
            # A variable that is not set yet is looked up among the built-in names, so none may be called like one.
            is_built_in = hasattr(builtins, name) or name in _ADDED_BY_SITE or name.startswith("__")
            return name if is_built_in and name not in _BUILT_IN else ""
    kind = type(node).__name__
    return "" if kind in _SYNTAX or isinstance(node, _OPERATORS) else kind
