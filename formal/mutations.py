"""Small changes to SystemVerilog, of the kind that a designer could make by mistake.

A change is written beside the original, under a condition, so one simulator holds any number.
That leaves out what is fixed at elaboration: parameters, widths, part-selects, the bounds of
loops, generate conditions and indices, and functions that only compute constants.
Assertions are left out too, and the `unused` signals that only quiet the linters.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from pyslang import Bag, SourceManager, parsing, syntax  # type: ignore[import-not-found, unused-ignore]

OPERATORS = {
    "Add": "-",
    "Subtract": "+",
    "Multiply": "+",
    "BinaryAnd": "|",
    "BinaryOr": "&",
    "BinaryXor": "|",
    "LogicalAnd": "||",
    "LogicalOr": "&&",
    "Equality": "!=",
    "Inequality": "==",
    "CaseEquality": "!==",
    "LessThan": "<=",
    "GreaterThan": ">=",
    "GreaterThanEqual": ">",
    "LogicalShiftLeft": ">>",
    "LogicalShiftRight": "<<",
}
BLOCKS = ("AlwaysBlock", "AlwaysCombBlock", "AlwaysFFBlock")
RUN_TIME = (*BLOCKS, "ContinuousAssign", "NamedPortConnection")
FIXED = (
    "EventControlWithExpression",
    "SimpleRangeSelect",
    "AscendingRangeSelect",
    "DataDeclaration",
)
# The one child of each of these that is a value in the running design.
VALUE_OF = {
    "ForLoopStatement": "statement",
    "CastExpression": "right",
    "MultipleConcatenationExpression": "concatenation",
    "StandardCaseItem": "clause",
    "AssignmentExpression": "right",
    "NonblockingAssignmentExpression": "right",
    "OrAssignmentExpression": "right",
    "AndAssignmentExpression": "right",
    "AddAssignmentExpression": "right",
}


class Mutation(NamedTuple):
    module: str
    line: int
    start: int
    end: int
    right: str
    wrong: str  # empty if the statement is dropped

    def __str__(self) -> str:
        right, wrong = (" ".join(text.split()) for text in (self.right, self.wrong))
        return f"{self.module}: {right} => {wrong or 'dropped'}"


def _is_generated(name: Any) -> bool:
    """Whether it picks a generate block, as `gen_slice[k-1]` does."""
    return bool(name.identifier.valueText.startswith("gen_"))


def _running(node: Any, inside: bool = False) -> Iterator[Any]:
    """The nodes that are evaluated as the design runs."""
    kind = node.kind.name
    if kind in FIXED or (kind == "IdentifierSelectName" and _is_generated(node)):
        return
    if kind == "AssignmentExpression" and str(node.left).strip().startswith("unused"):
        return
    if inside:
        yield node
    if kind in VALUE_OF and inside:
        children = [getattr(node, VALUE_OF[kind])]
    else:
        children = [child for child in node if isinstance(child, syntax.SyntaxNode)]
    for child in children:
        yield from _running(child, inside or kind in RUN_TIME)


def _wrong_forms(node: Any, text: Callable[[Any], str]) -> list[str]:
    kind = node.kind.name.removesuffix("Expression")
    if kind in OPERATORS:
        left, right = text(node.left), text(node.right)
        halves = [left, right] if kind in ("LogicalAnd", "LogicalOr", "Add") else []
        return [f"({left}) {OPERATORS[kind]} ({right})", *halves]
    if kind in ("UnaryLogicalNot", "UnaryBitwiseNot", "UnaryMinus"):
        return [text(node.operand)]
    if kind == "ConditionalPredicate":
        return ["1'b0", "1'b1"]
    if kind == "UnbasedUnsizedLiteral":
        return ["'1" if text(node) == "'0" else "'0"]
    if kind in ("IntegerLiteral", "IntegerVector"):
        return [f"{text(node)} ^ 1'b1"]
    if kind == "ExpressionStatement" and node.expr.kind.name.startswith("Nonblocking"):
        return [""]
    return []


def mutations(module: str, source: str) -> Iterator[Mutation]:
    def span(node: Any) -> tuple[int, int]:
        return node.sourceRange.start.offset, node.sourceRange.end.offset

    def text(node: Any) -> str:
        return source[slice(*span(node))]

    hardware = parsing.PreprocessorOptions()
    hardware.predefines = ["SYNTHESIS"]
    tree = syntax.SyntaxTree.fromText(source, SourceManager(), options=Bag([hardware]))
    nodes = list(_running(tree.root))
    called = {text(node.left) for node in nodes if node.kind.name == "InvocationExpression"}
    for member in _running(tree.root, inside=True):
        if member.kind.name == "FunctionDeclaration" and text(member.prototype.name) in called:
            nodes += (node for item in member.items for node in _running(item, inside=True))
    for node in nodes:
        start, end = span(node)
        line = source.count("\n", 0, start) + 1
        for wrong in _wrong_forms(node, text):
            yield Mutation(module, line, start, end, text(node), wrong)


def planted(source: str, conditions: Iterable[tuple[Mutation, str]]) -> str:
    """The source in which each mutation takes effect while its condition holds."""
    inserts = []
    for order, (mutation, condition) in enumerate(conditions):
        start, end = mutation.start, mutation.end
        opening, closing = f"({condition} ? ({mutation.wrong}) : (", "))"
        if not mutation.wrong:
            opening, closing = f"begin if (!({condition})) ", " end"
        # Where several meet, the outermost opens first and closes last.
        inserts += [((start, 1, -end, order), opening), ((end, 0, -start, -order), closing)]
    for (place, *_), text in sorted(inserts, reverse=True):
        source = source[:place] + text + source[place:]
    return source
