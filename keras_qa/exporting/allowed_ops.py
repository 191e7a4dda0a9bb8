"""The ops that an export may use: those with a CPU kernel in the stock `tensorflow/serving` image.

Before adding one, check that the server links it and that it needs no data that the server lacks. Known to fail there:
cuDNN and XLA ops, `PyFunc`, `CaseFoldUTF8`, and `NormalizeUTF8` with NFKC or NFKD.
"""

_CORE = """
    Abs Add AddN AddV2 All Any ArgMax Assert AssignVariableOp BatchMatMulV2 BiasAdd Bincount Bitcast BitwiseAnd
    BlockLSTM BroadcastTo Cast ConcatV2 Const Cos Cumsum DecodePaddedRaw DecodeRaw DenseBincount
    DepthwiseConv2dNative DisableCopyOnRead Einsum EnsureShape Equal Erf Erfc Exp ExpandDims Fill FloorDiv FloorMod
    GatherV2 Greater GreaterEqual HashTableV2 Identity If IsFinite Less LessEqual Log LogSoftmax LogicalAnd
    LogicalNot LogicalOr LookupTableFindV2 LookupTableImportV2 MatMul Max Maximum Mean MergeV2Checkpoints Min
    Minimum Mul Neg NoOp NotEqual OneHot OnesLike Pack Pad PadV2 PartitionedCall Placeholder Prod RaggedGather
    RaggedRange RaggedTensorToTensor Range Rank ReadVariableOp RealDiv ReduceJoin RegexFullMatch RegexReplace Relu
    Reshape RestoreV2 ReverseSequence Roll Rsqrt SaveV2 Select SelectV2 Shape ShardedFilename Sigmoid Sin Size Slice
    Softmax Split SplitV Sqrt Square Squeeze StatefulPartitionedCall StatelessIf StatelessWhile StaticRegexFullMatch
    StaticRegexReplace StopGradient StridedSlice StringJoin StringLength StringLower StringToHashBucketFast Sub
    Substr Sum Tanh TensorListConcatV2 TensorListFromTensor TensorListGetItem TensorListLength TensorListReserve
    TensorListSetItem TensorListStack Tile TopKV2 Transpose UnicodeTranscode Unique UniqueV2 Unpack
    UnsortedSegmentMin UnsortedSegmentSum VarHandleOp Where While ZerosLike
"""
_TENSORFLOW_TEXT = "FastBertNormalize FastWordpieceTokenizeWithOffsets RegexSplitWithOffsets"

ALLOWED_OPS = frozenset(f"{_CORE} {_TENSORFLOW_TEXT}".split())
