"""Eight numbers at a time, as a numba type.

numba vectorizes only long and simple loops, and most of a tree's loops are short. These are
LLVM's portable vectors, so each processor runs them on the widest registers that it has.
The operators take lanes on the left, and lanes or one number on the right.
"""

import operator
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import lower_builtin, models, register_model, type_callable

from foldwise.families.forest.kernel.arrays import LANES
from foldwise.families.forest.kernel.compiling import intrinsic

Lanes: TypeAlias = Any

_INDEX = ir.IntType(32)


class LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, LANES))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, wanted: LanesType) -> Any:
    if isinstance(kind, LanesType):
        return value
    empty = context.get_value_type(wanted)(ir.Undefined)
    first = builder.insert_element(
        empty, context.cast(builder, value, kind, wanted.dtype), _INDEX(0)
    )
    return builder.shuffle_vector(first, empty, ir.VectorType(_INDEX, LANES)(None))


def _define(operation: Any, on_integers: str, on_floats: str = "", relation: str = "") -> None:
    """Give lanes an operator, by the names of its instructions."""

    def result_type(left: Any, right: Any) -> Any:
        if not isinstance(left, LanesType):
            return None
        return LanesType(types.boolean) if relation else left

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = signature.args
        operands = (args[0], _as_lanes(context, builder, args[1], right, left))
        name = on_floats if isinstance(left.dtype, types.Float) else on_integers
        return getattr(builder, name)(*((relation, *operands) if relation else operands))

    type_callable(operation)(lambda _: result_type)
    lower_builtin(operation, LanesType, types.Any)(emit)


_define(operator.add, "add", "fadd")
_define(operator.sub, "sub", "fsub")
_define(operator.mul, "mul", "fmul")
_define(operator.truediv, "", "fdiv")
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.lshift, "shl")
_define(operator.rshift, "ashr")
_define(operator.lt, "icmp_signed", "fcmp_ordered", "<")
_define(operator.gt, "icmp_signed", "fcmp_ordered", ">")
_define(operator.eq, "icmp_signed", "fcmp_ordered", "==")


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The number in every lane."""
    result = LanesType(types.unliteral(number))

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _as_lanes(context, builder, args[0], number, result)

    return result(number), emit


@intrinsic
def counting(_: Any) -> Any:
    """0, 1, 2 and so on."""
    result = LanesType(types.int64)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return context.get_value_type(result)(list(range(LANES)))

    return result(), emit


@intrinsic
def load(_: Any, pointer: Any, start: Any) -> Any:
    result = LanesType(pointer.dtype)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        place = builder.gep(args[0], [args[1]])
        vector = context.get_value_type(result)
        return builder.load(builder.bitcast(place, vector.as_pointer()), align=1, typ=vector)

    return result(pointer, types.int64), emit


@intrinsic
def store(_: Any, pointer: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        place = builder.gep(args[0], [args[1]])
        builder.store(args[2], builder.bitcast(place, args[2].type.as_pointer()), align=1)

    return types.void(pointer, types.int64, lanes), emit


@intrinsic
def pick(_: Any, pointer: Any, places: Any) -> Any:
    """The elements of `pointer` at the first eight of `places`."""
    result = LanesType(pointer.dtype)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        lanes = context.get_value_type(result)(ir.Undefined)
        for lane in map(_INDEX, range(LANES)):
            place = builder.load(builder.gep(args[1], [lane]))
            place = context.cast(builder, place, places.dtype, types.int64)
            lanes = builder.insert_element(lanes, builder.load(builder.gep(args[0], [place])), lane)
        return lanes

    return result(pointer, places), emit


@intrinsic
def where(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        otherwise = _as_lanes(context, builder, args[2], if_false, if_true)
        return builder.select(args[0], args[1], otherwise)

    return if_true(condition, if_true, if_false), emit


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    """The largest of 64-bit integer lanes."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[0].type.element, [args[0].type])
        name = f"llvm.vector.reduce.smax.v{LANES}i64"
        return builder.call(get_or_insert_function(builder.module, kind, name), args)

    return types.int64(lanes), emit


@intrinsic
def lane_of(_: Any, lanes: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.extract_element(*args)

    return lanes.dtype(lanes, types.int64), emit


def _conversion(instruction: str, dtype: Any) -> Any:
    """A function that converts lanes, or one number, to `dtype`."""

    def convert(_: Any, source: Any) -> Any:
        result = LanesType(dtype) if isinstance(source, LanesType) else dtype

        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return getattr(builder, instruction)(args[0], context.get_value_type(result))

        return result(source), emit

    return intrinsic(convert)


to_float = _conversion("sitofp", types.float64)
to_int32 = _conversion("trunc", types.int32)
to_int64 = _conversion("sext", types.int64)
bits_of = _conversion("bitcast", types.int64)
float32_from_bits = _conversion("bitcast", types.float32)
