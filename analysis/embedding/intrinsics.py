"""The instructions behind lanes.py, in LLVM's terms."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 16  # as in lanes.py, which must not import Numba

_intrinsic: Any = numba.extending.intrinsic  # its annotations count the first argument, which no caller gives

_BYTE, _INT = ir.IntType(8), ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_PAIR = ir.VectorType(ir.FloatType(), 2)
_INTS = ir.VectorType(_INT, WIDTH)
_FUSE = ("contract",)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code generation that hands `emit` the builder and every argument as a vector."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = []
        for value, kind in zip(arguments, signature.args, strict=True):
            if kind != _lanes:
                number = context.cast(builder, value, kind, types.float32)
                first = builder.insert_element(_FLOATS(None), number, _INT(0))
                value = builder.shuffle_vector(first, first, _INTS(None))
            vectors.append(value)
        return emit(builder, *vectors)

    return generate


def _define_binary(functions: list[Any], emit: Callable[..., Any]) -> None:
    for function in functions:
        type_callable(function)(lambda context: lambda a, b: _lanes if _lanes in (a, b) else None)
        for operands in [(_lanes, _lanes), (_lanes, types.Number), (types.Number, _lanes)]:
            lower_builtin(function, *operands)(_lowering(emit))


def _call(builder: Any, name: str, vector: Any) -> Any:
    signature = ir.FunctionType(_FLOATS, [_FLOATS])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, [vector])


def _select(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


def _total(builder: Any, vector: Any) -> Any:
    half = WIDTH // 2
    while half:
        upper = builder.shuffle_vector(vector, vector, _INTS([(i + half) % WIDTH for i in range(WIDTH)]))
        vector, half = builder.fadd(vector, upper), half // 2
    return builder.extract_element(vector, _INT(0))


def _any_less(builder: Any, a: Any, b: Any) -> Any:
    mask = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", mask, mask.type(0))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    index = [context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)]
    array = context.make_array(kind)(context, builder, arguments[0])
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, kind, array, index), _FLOATS.as_pointer()
    )


def _is_table(kind: Any) -> bool:
    return (kind.dtype, kind.ndim, kind.layout) == (types.float32, 2, "C")


_define_binary([operator.add, operator.iadd], lambda builder, a, b: builder.fadd(a, b, flags=_FUSE))
_define_binary([operator.sub, operator.isub], lambda builder, a, b: builder.fsub(a, b, flags=_FUSE))
_define_binary([operator.mul], lambda builder, a, b: builder.fmul(a, b, flags=_FUSE))
_define_binary([operator.truediv], lambda builder, a, b: builder.fdiv(a, b))
_define_binary([min], lambda builder, a, b: _select(builder, a, b, a, b))
_define_binary([max], lambda builder, a, b: _select(builder, b, a, a, b))
type_callable(abs)(lambda context: lambda a: _lanes if a == _lanes else None)
lower_builtin(abs, _lanes)(_lowering(lambda builder, a: _call(builder, "fabs", a)))


@_intrinsic
def load(typing: Any, table: Any, row: Any, column: Any) -> Any:
    """`table[row, column : column + WIDTH]`, with no check of the bounds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (_lanes(table, row, column), generate) if _is_table(table) else None


@_intrinsic
def store(typing: Any, table: Any, row: Any, column: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        # The fence keeps LLVM from storing a minimum through a mask, which takes AMD's cores ten times as long.
        whole = _call(builder, "arithmetic.fence", arguments[3])
        builder.store(whole, _address(context, builder, signature, arguments), align=4)

    return (types.void(table, row, column, _lanes), generate) if _is_table(table) else None


def _are_pairs(pairs: Any, rows: Any) -> bool:
    return _is_table(pairs) and rows == types.uint32[::1]


def _pair_addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    pairs, rows = (context.make_array(signature.args[i])(context, builder, arguments[i]).data for i in (0, 1))
    pairs, rows = builder.bitcast(pairs, _PAIR.as_pointer()), builder.gep(rows, [arguments[2]])
    numbers = (builder.load(builder.gep(rows, [_INT(lane)])) for lane in range(WIDTH))
    return [builder.gep(pairs, [builder.zext(number, ir.IntType(64))]) for number in numbers]


@_intrinsic
def gather(typing: Any, pairs: Any, rows: Any, start: Any) -> Any:
    """The two columns of `pairs[rows[start : start + WIDTH]]`. Both move at once, and no bounds are checked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = [builder.load(at, align=4) for at in _pair_addresses(context, builder, signature, arguments)]
        while len(parts) > 2:
            parts = [
                _pick(builder, range(2 * a.type.count), a, b)
                for a, b in zip(parts[::2], parts[1::2], strict=True)
            ]
        columns = [_pick(builder, range(column, 2 * WIDTH, 2), *parts) for column in (0, 1)]
        return context.make_tuple(builder, signature.return_type, columns)

    return (types.UniTuple(_lanes, 2)(pairs, rows, types.intp), generate) if _are_pairs(pairs, rows) else None


@_intrinsic
def scatter_add(typing: Any, pairs: Any, rows: Any, start: Any, x: Any, y: Any) -> Any:
    """Adds to the rows that `gather` reads. A row may come more than once."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for lane, at in enumerate(_pair_addresses(context, builder, signature, arguments)):
            pair = _pick(builder, [lane, WIDTH + lane], *arguments[3:])
            builder.store(builder.fadd(builder.load(at, align=4), pair), at, align=4)

    return (
        (types.void(pairs, rows, types.intp, _lanes, _lanes), generate) if _are_pairs(pairs, rows) else None
    )


@_intrinsic
def spread(typing: Any, number: Any) -> Any:
    return _lanes(number), _lowering(lambda builder, a: a)


@_intrinsic
def total(typing: Any, a: Any) -> Any:
    return types.float32(a), _lowering(_total)


@_intrinsic
def where_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return _lanes(a, b, then, otherwise), _lowering(_select)


@_intrinsic
def any_less(typing: Any, a: Any, b: Any) -> Any:
    return types.boolean(a, b), _lowering(_any_less)


@_intrinsic
def clip(typing: Any, a: Any, limit: Any) -> Any:
    """To within the limit of zero. Comparing the bits, signed and then unsigned, leaves the adders free."""

    def emit(builder: Any, vector: Any, high: Any) -> Any:
        bits, upper, lower = (builder.bitcast(each, _INTS) for each in (vector, high, builder.fneg(high)))
        bits = builder.select(builder.icmp_signed("<", bits, upper), bits, upper)
        return builder.bitcast(builder.select(builder.icmp_unsigned("<", bits, lower), bits, lower), _FLOATS)

    return _lanes(a, limit), _lowering(emit)


@_intrinsic
def sqrt(typing: Any, a: Any) -> Any:
    return _lanes(a), _lowering(lambda builder, a: _call(builder, "sqrt", a))


@_intrinsic
def floor(typing: Any, a: Any) -> Any:
    return _lanes(a), _lowering(lambda builder, a: _call(builder, "floor", a))


@_intrinsic
def bits_as_number(typing: Any, a: Any) -> Any:
    return _lanes(a), _lowering(lambda builder, a: builder.sitofp(builder.bitcast(a, _INTS), _FLOATS))


@_intrinsic
def number_as_bits(typing: Any, a: Any) -> Any:
    return _lanes(a), _lowering(lambda builder, a: builder.bitcast(builder.fptosi(a, _INTS), _FLOATS))


@_intrinsic
def add_to_bits(typing: Any, a: Any, number: Any) -> Any:
    """Integer addition, for lanes that came from `number_as_bits`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_INTS(None), arguments[1], _INT(0))
        added = builder.shuffle_vector(first, first, _INTS(None))
        return builder.bitcast(builder.add(builder.bitcast(arguments[0], _INTS), added), _FLOATS)

    return _lanes(a, types.int32), generate


@_intrinsic
def keep_rolled(typing: Any) -> Any:
    """For a loop that fills AVX2's registers. LLVM neither unrolls it nor moves a load past this, which would spill."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
        builder.call(nothing, [], attrs=["convergent"])

    return types.void(), generate


def _has(context: Any, feature: str) -> bool:
    return f"+{feature}" in context.codegen().magic_tuple()[2].split(",")


def _sums_of_differences(context: Any, builder: Any, a: Any, b: Any) -> Any:
    """Of two vectors of 64 bytes: for each eight bytes, their summed absolute differences in a word."""

    def instruction(name: str, places: range) -> Any:
        signature = ir.FunctionType(
            ir.VectorType(ir.IntType(64), len(places) // 8), [ir.VectorType(_BYTE, len(places))] * 2
        )
        function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.x86.{name}")
        return builder.call(function, [_pick(builder, places, each) for each in (a, b)])

    if _has(context, "avx512bw"):
        return instruction("avx512.psad.bw.512", range(64))
    if _has(context, "avx2"):
        return _pick(builder, range(8), *(instruction("avx2.psad.bw", range(at, at + 32)) for at in (0, 32)))
    less = builder.icmp_unsigned("<", a, b)
    sums = builder.sub(builder.select(less, b, a), builder.select(less, a, b))
    for bits in (16, 32, 64):
        wider = ir.VectorType(ir.IntType(bits), 512 // bits)
        sums = builder.add(
            *(builder.zext(_pick(builder, range(at, 1024 // bits, 2), sums), wider) for at in (0, 1))
        )
    return sums


def _pick(builder: Any, places: Sequence[int], first: Any, second: Any = None) -> Any:
    return builder.shuffle_vector(
        first, first if second is None else second, ir.VectorType(_INT, len(places))(list(places))
    )


@_intrinsic
def add_byte_differences(typing: Any, sums: Any, words: Any, row: Any, column: Any, word: Any) -> Any:
    """`sums` holds eight whole numbers. Each gains the Manhattan distance of one word's bytes from `word`'s."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole, bytewise = ir.VectorType(ir.IntType(64), 8), ir.VectorType(_BYTE, 64)
        place = _address(context, builder, types.void(*signature.args[1:4]), arguments[1:4])
        others = builder.bitcast(builder.load(place, align=8), bytewise)
        own = builder.shuffle_vector(
            *[builder.insert_element(whole(None), arguments[4], _INT(0))] * 2, ir.VectorType(_INT, 8)(None)
        )
        gained = _sums_of_differences(context, builder, others, builder.bitcast(own, bytewise))
        return builder.bitcast(builder.add(builder.bitcast(arguments[0], whole), gained), _FLOATS)

    return _lanes(sums, words, row, column, types.uint64), generate


@_intrinsic
def sums_as_numbers(typing: Any, first: Any, second: Any) -> Any:
    """Two results of `add_byte_differences`, side by side."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        halves = (builder.bitcast(half, _INTS) for half in arguments)
        return builder.sitofp(_pick(builder, range(0, 2 * WIDTH, 2), *halves), _FLOATS)

    return _lanes(first, second), generate
