"""A number for kernels that is LANES floats side by side, which the processor works on at once.

It has + − × ÷, also with a float, and `larger`. Numba would not vectorise such short loops.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from fedq_core.learning.plan import LANES

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


@intrinsic
def _in_lanes(typing_context: Any, array: Any) -> Any:
    """View a contiguous (…, LANES) array of floats as a (…) array of lanes."""
    kind = types.Array(_lanes, array.ndim - 1, "C", aligned=False)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats = context.make_array(array)(context, builder, arguments[0])
        view = context.make_array(kind)(context, builder)
        shape, strides = (
            [builder.extract_value(sizes, axis) for axis in range(kind.ndim)]
            for sizes in (floats.shape, floats.strides)
        )
        data = builder.bitcast(floats.data, _VECTOR.as_pointer())
        context.populate_array(
            view, data=data, shape=shape, strides=strides, itemsize=8 * LANES, meminfo=None
        )
        return view._getvalue()

    return kind(array), generate


in_lanes: Any = _in_lanes


def _define(function: Any, build: Callable[[Any, Any, Any], Any]) -> None:
    """Give a function of two numbers its meaning for lanes. A float stands in every lane."""
    signatures = (_lanes, _lanes), (_lanes, types.float64), (types.float64, _lanes)
    type_callable(function)(lambda _: lambda a, b: _lanes if (a, b) in signatures else None)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def spread(value: Any) -> Any:
            vector = _VECTOR(None)
            for lane in range(LANES):
                vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
            return vector

        return build(builder, *(x if x.type == _VECTOR else spread(x) for x in arguments))

    for signature in signatures:
        lower_builtin(function, *signature)(generate)


def larger(a: Any, b: Any) -> Any:
    raise NotImplementedError("Only kernels have lanes.")


_define(operator.add, lambda builder, a, b: builder.fadd(a, b))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(larger, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
