"""What is known about op types, as far as it bears on NaN and infinity."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

from tfpbtool.kinds.debug.finiteness import NAN

Item = TypeVar("Item")


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


LOOPS = _set("While StatelessWhile")
BRANCHING = _set("If StatelessIf Case StatelessCase")
READS_DATA = _set(
    "IteratorGetNext IteratorGetNextSync OptionalGetValue MultiDeviceIteratorGetNextFromShard"
)
# A program that asks this of a value and does nothing else with it has met a fault.
INSPECTS = _set("IsNan IsFinite")
ABORTS = _set("CheckNumerics CheckNumericsV2")
READS_VARIABLE = _set("ReadVariableOp ResourceGather ResourceGatherNd")

# Their results are integers or booleans, or do not depend on the values that go in.
STOPS_BAD_VALUES = _set("""
    Shape ShapeN Size Rank ZerosLike OnesLike BroadcastGradientArgs VariableShape
    Equal NotEqual Less LessEqual Greater GreaterEqual ApproximateEqual InTopK InTopKV2
    IsNan IsInf IsFinite ArgMax ArgMin Where All Any LogicalAnd LogicalOr LogicalNot
    Bucketize AsString StringFormat PrintV2 Assert Multinomial HistogramFixedWidth
    LowerBound UpperBound TensorListLength TensorListElementShape OptionalHasValue
    NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4
""")

# They only move values, so what is bad in the result was bad before.
MOVES = _set("""
    Identity IdentityN Placeholder StopGradient Snapshot EnsureShape Reshape ExpandDims Squeeze
    Transpose ConcatV2 Pack Unpack Split SplitV Slice StridedSlice GatherV2 GatherNd Tile
    BroadcastTo Fill Pad PadV2 ReverseV2 Select SelectV2 Neg Abs Relu Maximum Minimum _EagerConst
    OneHot MatrixBandPart MatrixSetDiagV3 TensorScatterUpdate
""")

# They can overflow, but short of that they make no NaN out of finite numbers.
MAKES_NO_NAN = MOVES | _set("""
    Add AddV2 AddN BiasAdd Sub Mul Cast Square SquaredDifference Sum Mean Max Min Cumsum
    MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3 Einsum Tanh Sigmoid AvgPool MaxPool
    Conv Conv2D Conv3D DepthwiseConv2dNative
""")

# They ask about a tensor without using its numbers, and so neither mend a NaN nor hide it.
ONLY_ASKS = INSPECTS | _set("""
    IsInf Shape ShapeN Size Rank ZerosLike OnesLike Assert
    TensorListLength TensorListElementShape OptionalHasValue
""")
COMPARES = _set("Equal NotEqual Less LessEqual Greater GreaterEqual ApproximateEqual")
SELECTS = _set("Select SelectV2")
RANKS = _set("TopK TopKV2")  # their indices look fine, whatever their values hold
LOGS = _set("WriteSummary WriteScalarSummary")
# They pick some elements, or replace some, so a finite result means that a NaN was left behind.
_DISCARDS = _set("""
    Select SelectV2 MulNoNan DivNoNan Xlogy Xlog1py Xdivy Slice StridedSlice Gather GatherV2
    GatherNd RaggedGather Split SplitV Unpack DynamicPartition DynamicStitch Tile MatrixBandPart
    MatrixDiagPartV3 MatrixSetDiagV3 DiagPart TensorScatterUpdate TensorStridedSliceUpdate
    UnsortedSegmentSum SparseSegmentSum SparseSegmentMean SparseSlice RaggedTensorToTensor
""")

CONSTANTS = _set("Const _EagerConst")
ADDS = _set("Add AddV2")
SCALES = _set("Sub Mul RealDiv BiasAdd LogSoftmax")  # a mask of -inf is still one after these
SHIFTS = ADDS | _set("Sub")
# They work element by element, so a single number that they give was made of single numbers.
KEEPS_A_BOUND = SHIFTS | _set("""
    Mul RealDiv Neg Abs Maximum Minimum Select SelectV2 Cast Identity Placeholder StopGradient
    Reshape Squeeze _EagerConst
""")
# They put a value in a variable, rather than change the variable by it.
SETS = _set("""
    AssignVariableOp ResourceStridedSliceAssign ResourceScatterUpdate ResourceScatterNdUpdate
    ResourceScatterMax ResourceScatterMin ResourceScatterNdMax ResourceScatterNdMin
""")
_PICKS_EXTREMES = RANKS | _set("""
    Max Min MaxPool SegmentMax SegmentMin UnsortedSegmentMax UnsortedSegmentMin
    TensorScatterMax TensorScatterMin
""")

# Their results are floats, so they lack values only where a filter took them away.
MAKES_FLOATS = _set("""
    Log Log1p Exp Expm1 Sqrt Rsqrt RealDiv Reciprocal Softmax LogSoftmax Tanh Sigmoid Softplus
    Sin Cos Sinh Cosh Acos Asin Atanh Erf RandomUniform RandomStandardNormal Conv2D
""")

DIVIDES = _set("RealDiv Div FloorDiv Xdivy")
INVERTS = _set("Reciprocal Inv")
STEEP_AT_ZERO = _set("Sqrt Rsqrt Pow EuclideanNorm Log")
# They cannot overflow, so a finite input that makes them bad is outside their domain.
HAS_DOMAIN = _set("Log Log1p Sqrt Rsqrt Acos Asin Acosh Atanh Erfinv Ndtri")
CAN_OVERFLOW = (MAKES_NO_NAN - MOVES) | _set("""
    Exp Expm1 Sinh Cosh Prod Cumprod L2Loss EuclideanNorm BiasAddGrad
    Conv2DBackpropInput Conv2DBackpropFilter
""")

MAKES_COMPLEX = _set("Complex FFT FFT2D FFT3D IFFT IFFT2D IFFT3D RFFT RFFT2D RFFT3D")
READS_COMPLEX = _set("ComplexAbs Real Imag Angle IRFFT IRFFT2D IRFFT3D")
# They carry the answer of IsFinite to a conditional.
COMBINES_BOOLEANS = _set("All Any Pack LogicalAnd LogicalOr LogicalNot Identity Squeeze Reshape")

# Which inputs can be floats. The others are indices, shapes, conditions or variables' handles.
_FLOAT_INPUTS = {
    **dict.fromkeys(READS_VARIABLE, slice(0)),
    **dict.fromkeys(
        _set("""
            Sum Mean Max Min Prod Cumsum Cumprod EuclideanNorm Reshape ExpandDims Transpose Tile
            Slice StridedSlice GatherV2 GatherNd BroadcastTo Pad ReverseV2 SplitV TopKV2
            SparseSoftmaxCrossEntropyWithLogits SegmentSum SegmentMean UnsortedSegmentSum
            CTCLoss CTCLossV2 SegmentMax SegmentMin UnsortedSegmentMax UnsortedSegmentMin
            SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN ResizeBilinear MirrorPad Roll
        """),
        slice(1),
    ),
    **dict.fromkeys(
        _set("Select SelectV2 Fill Split AssignVariableOp AssignAddVariableOp AssignSubVariableOp"),
        slice(1, None),
    ),
    "OneHot": slice(2, None),
    "ConcatV2": slice(-1),
}

_WRITE = re.compile(
    r"Assign\w*VariableOp|Resource(Sparse)?Apply\w+|ResourceScatter\w+|ResourceStridedSliceAssign"
)
_STORE = re.compile(r"TensorList(PushBack|SetItem|FromTensor|Scatter)\w*|OptionalFromValue")


def select_float_inputs(op_type: str, inputs: Sequence[Item]) -> Sequence[Item]:
    """Those of such an op's inputs through which a bad value can come."""
    return inputs[_FLOAT_INPUTS.get(op_type, slice(None))]


@lru_cache(1024)
def writes_variable(op_type: str) -> bool:
    return _WRITE.fullmatch(op_type) is not None


def stores(op_type: str) -> bool:
    """Whether it puts a value in a list or optional, inside which nothing is recorded."""
    return _STORE.fullmatch(op_type) is not None


def handles_containers(op_type: str) -> bool:
    return op_type.startswith(("TensorList", "EmptyTensorList", "Optional"))


def discards(op_type: str) -> bool:
    """Whether such an op is known to mend or drop a NaN, where its result is finite."""
    return op_type in _DISCARDS or op_type.endswith("Grad") or handles_containers(op_type)


def passes_infinity(op_type: str) -> bool:
    """Whether such an op hands on an infinity as the marker that it was, such as "not yet"."""
    is_plain = op_type in MOVES or op_type in ADDS or op_type in _PICKS_EXTREMES
    return is_plain or op_type == "Cast" or discards(op_type)


def must_inherit(op_type: str, kind: int) -> bool:
    """Whether such an op could hardly have made such a value out of finite ones."""
    moves = op_type in MOVES or handles_containers(op_type)
    return moves or bool(kind & NAN and op_type in MAKES_NO_NAN)


def is_traced_float(op_type: str, reads_float: bool) -> bool:
    """Whether such an op would have a trace, were there no filter."""
    copies = ("Identity", "IdentityN", "Cast", "Bitcast")
    untraced = op_type in (*copies, *LOOPS, *BRANCHING, *STOPS_BAD_VALUES)
    holds_others = handles_containers(op_type) or "Dataset" in op_type
    return op_type in MAKES_FLOATS or (reads_float and not untraced and not holds_others)


def can_go_bad(op_type: str) -> bool:
    """Whether such an op could make inf or NaN out of finite numbers."""
    holds_others = op_type in LOOPS | BRANCHING or handles_containers(op_type)
    is_inert = op_type in MOVES | STOPS_BAD_VALUES | READS_VARIABLE or writes_variable(op_type)
    return not (holds_others or is_inert)
