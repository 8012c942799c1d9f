"""Pointers and bit operations that numba does not offer.

A pointer is indexed with no test for a negative index, and costs one register to pass.
"""

from typing import Any

from numba import types

from foldwise.families.forest.kernel.compiling import intrinsic


def _pointer_type(kind: Any) -> Any:
    return types.CPointer(kind.dtype) if isinstance(kind, types.Array) else kind


def _pointer_value(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        return context.make_array(kind)(context, builder, value).data
    return value


@intrinsic
def pointer_to(_: Any, array: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _pointer_value(context, builder, array, args[0])

    return _pointer_type(array)(array), emit


@intrinsic
def with_pointers(_: Any, fields: Any) -> Any:
    """The same named tuple, with a pointer in place of each array."""
    result = types.NamedTuple([_pointer_type(kind) for kind in fields], fields.instance_class)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        values = [
            _pointer_value(context, builder, kind, builder.extract_value(args[0], index))
            for index, kind in enumerate(fields)
        ]
        return context.make_tuple(builder, result, values)

    return result(fields), emit


@intrinsic
def advance(_: Any, pointer: Any, steps: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.gep(args[0], [args[1]])

    return pointer(pointer, types.int64), emit


@intrinsic
def holding(_: Any, pointer: Any, example: Any) -> Any:
    """The same memory, as a pointer to values of the example's type."""
    result = types.CPointer(example)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(result))

    return result(pointer, example), emit


@intrinsic
def either(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A choice between integers without a branch, for conditions that cannot be predicted."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        choice = builder.select(*args)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), emit


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), emit


@intrinsic
def bit_length(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        zeros = builder.ctlz(args[0], context.get_constant(types.boolean, False))
        return builder.sub(zeros.type(64), zeros)

    return types.int64(types.int64), emit


@intrinsic
def bit_count(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), emit
