"""Generates a C program and an edited version of it in which all surviving code runs exactly as often.

Conditions and effects come from small pools, so that many blocks look alike, as in real code. Every condition
depends only on the function's argument, so statements can move without changing any count.
"""
import copy
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

FUNCTIONS = 70
LAYERS = 4
EDITED_SHARE = 0.7


@dataclass
class Statement:
    """`head` is a line of C, or the start of a compound statement with a block for each of `labels`."""
    head: str = ""
    callee: "Function | None" = None
    labels: list[str] = field(default_factory=list)
    blocks: list[list["Statement"]] = field(default_factory=list)


@dataclass(eq=False)
class Function:
    name: str
    body: list[Statement]
    is_inlinable: bool = False


def _effect(chance: random.Random) -> Statement:
    operator = chance.choice(["+=", "^=", "=", "-=", "|="])
    value = chance.choice(["x", "x >> 3", "x * 5", "1", "x & 15", "sink[0]"])
    return Statement(f"sink[{chance.randrange(6)}] {operator} {value};")


def _condition(chance: random.Random) -> str:
    return f"(x >> {chance.randrange(0, 20, 2)} & 15) < {chance.choice([1, 2, 4, 7, 11, 14])}"


def _statement(chance: random.Random, callees: list[Function], depth: int) -> Statement:
    kind = chance.random() if depth < 3 else chance.random() * 0.5
    if kind < 0.2 and callees:
        return Statement(callee=chance.choice(callees))
    if kind < 0.5:
        return _effect(chance)
    if kind < 0.85:
        head, labels = f"if ({_condition(chance)})", [""] * chance.randint(1, 2)
    elif kind < 0.93:
        counter = f"i{chance.getrandbits(32)}"
        head, labels = f"for ({counter} = x >> {chance.randrange(16)} & 3; {counter}; {counter}--)", [""]
    else:
        head = f"switch (x >> {chance.randrange(16)} & x >> 20 & 7)"
        labels = [f"case {value}:" for value in range(chance.randint(3, 7))]
    return Statement(head, None, labels, [_block(chance, callees, depth + 1, 2) for _ in labels])


def _block(chance: random.Random, callees: list[Function], depth: int, longest: int) -> list[Statement]:
    return [_statement(chance, callees, depth) for _ in range(chance.randint(1, longest))]


def _blocks(block: list[Statement]) -> Iterator[list[Statement]]:
    yield block
    for statement in block:
        for inner in statement.blocks:
            yield from _blocks(inner)


def _calls(statement: Statement) -> bool:
    return any(each.callee for block in _blocks([statement]) for each in block)


def _edit(chance: random.Random, function: Function, functions: list[Function]) -> None:
    block = chance.choice(list(_blocks(function.body)))
    at = chance.randrange(len(block))
    statement = block[at]
    helper = Function(f"added_{len(functions)}", [], chance.random() < 0.5)
    match chance.choice(["insert", "insert", "delete", "guard", "reorder", "swap", "extract", "wrap", "rename"]):
        case "insert":
            block.insert(at, _statement(chance, [], 2))
        case "delete" if len(block) > 1 and not _calls(statement):
            del block[at]
        case "guard":
            block.insert(at, Statement("if (failed)", None, [""], [[Statement("abort();")]]))
        case "reorder" if statement.head.startswith("if") and len(statement.blocks) == 2:
            statement.head = f"if (!{statement.head[3:]})"
            statement.blocks.reverse()
        case "reorder" if statement.head.startswith("switch"):
            order = chance.sample(range(len(statement.labels)), len(statement.labels))
            statement.labels = [statement.labels[i] for i in order]
            statement.blocks = [statement.blocks[i] for i in order]
        case "swap" if at:
            block[at - 1], block[at] = block[at], block[at - 1]
        case "extract" if statement.blocks:
            helper.body, block[at] = [statement], Statement(callee=helper)
        case "wrap" if statement.callee:
            helper.body, block[at] = [statement], Statement(callee=helper)
        case "rename":
            function.name = f"renamed_{chance.getrandbits(32):x}"
    if helper.body:
        functions.append(helper)


def _lines(block: list[Statement], indent: str) -> Iterator[str]:
    for statement in block:
        if statement.callee:
            yield f"{indent}{statement.callee.name}(x);"
            continue
        yield indent + statement.head + (" {" if statement.blocks else "")
        for index, (label, inner) in enumerate(zip(statement.labels, statement.blocks)):
            if label or index:
                yield indent + (f"{label};" if label else "} else {")
            yield from _lines(inner, indent + "  ")
            if label:
                yield f"{indent}  break;"
        if statement.blocks:
            yield indent + "}"


def _source(functions: list[Function]) -> str:
    """The first function is the root."""
    lines = ["void abort(void);", "volatile unsigned sink[6], failed;"]
    lines += [f"{'' if each.is_inlinable else '__attribute__((noinline)) '}void {each.name}(unsigned x);"
              for each in functions]
    for function in functions:
        # A counter declared in its loop would add a block under optimisation only, and shift the probe ids.
        body = list(_lines(function.body, "  "))
        counters = "".join(f" unsigned {name};" for name in re.findall(r"for \((\w+)", "".join(body)))
        lines += [f"void {function.name}(unsigned x) {{{counters}", *body, "}"]
    lines += ["int main(void) {", "  unsigned i;", "  for (i = 0; i < 2000; i++)",
              f"    {functions[0].name}(i * 2654435761u >> 3);", "}"]
    return "\n".join(lines) + "\n"


def versions(seed: int) -> tuple[str, str]:
    """The source before and after the edits."""
    chance = random.Random(seed)
    functions: list[Function] = []
    layer: list[Function] = []
    for _ in range(LAYERS):
        layer = [Function(f"work_{len(functions) + index}", _block(chance, layer, 0, 7), chance.random() < 0.4)
                 for index in range(FUNCTIONS // LAYERS)]
        functions += layer
    functions.insert(0, Function("root", [Statement(callee=function) for function in layer]))
    edited = copy.deepcopy(functions)
    for function in list(edited):
        for _ in range(chance.randint(1, 4) if chance.random() < EDITED_SHARE else 0):
            _edit(chance, function, edited)
    return _source(functions), _source(edited)
