"""Eight 64-bit words as one value, and the bit operations that numba lacks.

Our loops are too short for automatic vectorisation to pay, so kernels say what they mean with
`Lanes`. LLVM maps it to whatever vectors the processor has. The operators + - * & | ^ << >> work
on each lane, with an integer standing for eight copies; arithmetic wraps, and >> shifts in zeros.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
Lanes = Any

_WORD = ir.IntType(64)
_INDEX = ir.IntType(32)
_VECTOR = ir.VectorType(_WORD, LANES)
_Emit = Callable[..., Any]  # (builder, *LLVM values) -> LLVM value

_lanes = type("LanesType", (types.Type,), {})(name="gbs_dist.Lanes")
register_model(type(_lanes))(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _spread(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(ir.Undefined), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))


def _llvm(builder: Any, name: str, result: Any, *values: Any) -> Any:
    suffix = f"v{LANES}i64" if values[0].type == _VECTOR else "i64"
    kind = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}")
    return builder.call(function, values)


def _typed(emit: _Emit, result: Any, *operands: Any) -> tuple[Any, _Emit]:
    """Operands become lanes if any is; the result is of their kind unless `result` is given."""
    wide = _lanes in operands

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return emit(builder, *(_spread(builder, value) if wide else value for value in values))

    kinds = [kind if kind == _lanes else types.int64 for kind in operands]
    return (result or (_lanes if wide else types.int64))(*kinds), generate


def _unary(emit: _Emit, result: Any = None) -> Any:
    return intrinsic(lambda _typing, a: _typed(emit, result, a))


def _binary(emit: _Emit, result: Any = None) -> Any:
    return intrinsic(lambda _typing, a, b: _typed(emit, result, a, b))


def _reduction(name: str) -> Any:
    return _unary(lambda b, x: _llvm(b, f"vector.reduce.{name}", _WORD, x), types.int64)


def _comparison(relation: str) -> Any:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        flags = builder.icmp_signed(relation, left, right)
        return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _WORD)

    return _binary(emit, types.int64)


def _mix(builder: Any, value: Any) -> Any:
    def constant(number: int) -> Any:
        return _spread(builder, _WORD(number)) if value.type == _VECTOR else _WORD(number)

    value = builder.add(value, constant(0x2545F4914F6CDD1D))
    for multiplier in (0x7FB5D329728EA185, 0x4CF5AD432745937F):
        value = builder.xor(value, builder.lshr(value, constant(31)))
        value = builder.mul(value, constant(multiplier))
    return builder.xor(value, builder.lshr(value, constant(32)))


def _where_shared(builder: Any, left: Any, right: Any, value: Any) -> Any:
    shared = builder.icmp_signed("!=", builder.and_(left, right), left.type(None))
    return builder.select(shared, value, value.type(None))


# On words or on lanes.
popcount = _unary(lambda b, x: _llvm(b, "ctpop", x.type, x))
mix = _unary(_mix)  # a hash that is one to one
shift_right = _binary(lambda b, x, y: b.lshr(x, y))
minimum = _binary(lambda b, x, y: _llvm(b, "smin", x.type, x, y))
maximum = _binary(lambda b, x, y: _llvm(b, "smax", x.type, x, y))
# where_shared(a, b, value) is value where a and b share a bit, and 0 elsewhere.
where_shared = intrinsic(lambda _typing, a, b, value: _typed(_where_shared, None, a, b, value))

# On words.
lowest_bit = _unary(lambda b, x: _llvm(b, "cttz", _WORD, x, ir.IntType(1)(0)))
leading_zeros = _unary(lambda b, x: _llvm(b, "ctlz", _WORD, x, ir.IntType(1)(0)))
splat = _unary(_spread, _lanes)
lane_numbers = intrinsic(lambda _typing: _typed(lambda _: _VECTOR(list(range(LANES))), _lanes))

# From lanes to a word. A comparison gives one bit for each lane.
lane_sum = _reduction("add")
lane_or = _reduction("or")
lane_max = _reduction("smax")
lanes_equal = _comparison("==")
lanes_less = _comparison("<")


def _define_operator(name: str, instruction: str) -> None:
    # Lowered in place: an overload would compile a function for every operator and operand.
    def typer(_context: Any) -> Any:
        return lambda a, b: _lanes if _lanes in (a, b) else None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = (
            value if kind == _lanes else context.cast(builder, value, kind, types.int64)
            for value, kind in zip(values, signature.args, strict=True)
        )
        return getattr(builder, instruction)(*(_spread(builder, value) for value in operands))

    for symbol in (getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")):
        type_callable(symbol)(typer)
        for kinds in ((_lanes, _lanes), (_lanes, types.Integer), (types.Integer, _lanes)):
            lower_builtin(symbol, *kinds)(generate)


for _name in ("add", "sub", "mul", "xor"):
    _define_operator(_name, _name)
for _name, _instruction in (("and", "and_"), ("or", "or_"), ("lshift", "shl"), ("rshift", "lshr")):
    _define_operator(_name, _instruction)


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for index in (at, builder.add(at, _WORD(LANES - 1))):
            cgutils.do_boundscheck(context, builder, index, view.nitems)
    return builder.bitcast(builder.gep(view.data, [at]), _VECTOR.as_pointer())


def _load(_typing: Any, array: Any, _at: Any) -> tuple[Any, _Emit]:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=8)

    return _lanes(types.int64[::1], types.int64), generate


def _store(_typing: Any, array: Any, _at: Any, _value: Any) -> tuple[Any, _Emit]:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=8)
        return context.get_dummy_value()

    return types.none(types.int64[::1], types.int64, _lanes), generate


load = intrinsic(_load)  # load(words, at)
store = intrinsic(_store)  # store(words, at, lanes)
