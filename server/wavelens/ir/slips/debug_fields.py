"""The fields of each kind of debug information, as LLVM 22 reads them."""

from functools import cache

# A star marks a field that must be there.
_FIELDS = {
    "DIAssignID": "",
    "DIBasicType": "tag name size align dataSize encoding num_extra_inhabitants flags",
    "DICommonBlock": "scope* declaration name file line",
    "DICompileUnit": """
        file* language sourceLanguageName sourceLanguageVersion producer isOptimized flags runtimeVersion
        splitDebugFilename emissionKind enums retainedTypes globals imports macros dwoId splitDebugInlining
        debugInfoForProfiling nameTableKind rangesBaseAddress sysroot sdk
    """,
    "DICompositeType": """
        tag* name file line scope baseType size align offset flags elements runtimeLang enumKind vtableHolder
        templateParams identifier discriminator dataLocation associated allocated rank annotations
        num_extra_inhabitants specification bitStride
    """,
    "DIDerivedType": """
        tag* name file line scope baseType* size align offset flags extraData dwarfAddressSpace annotations
        ptrAuthKey ptrAuthIsAddressDiscriminated ptrAuthExtraDiscriminator ptrAuthIsaPointer
        ptrAuthAuthenticatesNullValues
    """,
    "DIEnumerator": "name* value* isUnsigned",
    "DIFile": "filename* directory* checksumkind checksum source",
    "DIFixedPointType": "tag name size align encoding flags kind factor numerator denominator",
    "DIGenericSubrange": "count lowerBound upperBound stride",
    "DIGlobalVariable": """
        name scope linkageName file line type isLocal isDefinition templateParams declaration align
        annotations
    """,
    "DIGlobalVariableExpression": "var* expr*",
    "DIImportedEntity": "tag* scope* entity file line name elements",
    "DILabel": "scope* name* file* line* column isArtificial coroSuspendIdx",
    "DILexicalBlock": "scope* file line column",
    "DILexicalBlockFile": "scope* file discriminator*",
    "DILocalVariable": "scope* name arg file line type flags align annotations",
    "DILocation": "line column scope* inlinedAt isImplicitCode atomGroup atomRank",
    "DIMacro": "type* line name* value",
    "DIMacroFile": "type line file* nodes",
    "DIModule": "scope* name* configMacros includePath apinotes file line isDecl",
    "DINamespace": "scope* name exportSymbols",
    "DIObjCProperty": "name file line setter getter attributes type",
    "DIStringType": """
        tag name stringLength stringLengthExpression stringLocationExpression size align encoding
    """,
    "DISubprogram": """
        scope name linkageName file line type isLocal isDefinition scopeLine containingType virtuality
        virtualIndex thisAdjustment flags spFlags isOptimized unit templateParams declaration retainedNodes
        thrownTypes annotations targetFuncName keyInstructions
    """,
    "DISubrange": "count lowerBound upperBound stride",
    "DISubrangeType": "name file line scope baseType size align flags lowerBound upperBound stride bias",
    "DISubroutineType": "flags cc types*",
    "DITemplateTypeParameter": "name type* defaulted",
    "DITemplateValueParameter": "tag name type defaulted value*",
    "GenericDINode": "tag* header operands",
}
NODE_KINDS = frozenset({*_FIELDS, "DIExpression", "DIArgList"})

# What a field holds, where that is the same in every kind of node.
STRING_FIELDS = frozenset(
    "name linkageName filename directory producer identifier checksum source splitDebugFilename".split()  # noqa: SIM905
)
NUMBER_FIELDS = frozenset({"line", "column", "scopeLine", "arg", "align", "runtimeVersion", "atomGroup"})
NODE_FIELDS = frozenset(
    """scope file inlinedAt baseType elements types unit retainedNodes templateParams declaration var expr
    entity enums retainedTypes globals imports""".split()  # noqa: SIM905
)
BOOLEAN_FIELDS = frozenset(
    """isLocal isDefinition isOptimized isImplicitCode isUnsigned splitDebugInlining debugInfoForProfiling
    exportSymbols defaulted keyInstructions""".split()  # noqa: SIM905
)
PREFIX_OF_FIELD = {
    "tag": "DW_TAG",
    "language": "DW_LANG",
    "runtimeLang": "DW_LANG",
    "sourceLanguageName": "DW_LNAME",
    "encoding": "DW_ATE",
    "virtuality": "DW_VIRTUALITY",
    "cc": "DW_CC",
    "enumKind": "DW_APPLE_ENUM_KIND",
    "flags": "DIFlag",
    "spFlags": "DISPFlag",
}
"""For a field that holds enumerators, the group of the vocabulary that lists them."""
WORDS_OF_FIELD = {
    "emissionKind": frozenset({"NoDebug", "FullDebug", "LineTablesOnly", "DebugDirectivesOnly"}),
    "nameTableKind": frozenset({"Default", "GNU", "None", "Apple"}),
    "checksumkind": frozenset({"CSK_MD5", "CSK_SHA1", "CSK_SHA256"}),
    **dict.fromkeys(BOOLEAN_FIELDS, frozenset({"true", "false"})),
    **dict.fromkeys((*NODE_FIELDS, "type"), frozenset({"null", "distinct"})),
}


@cache
def fields_of(kind: str) -> frozenset[str]:
    return frozenset(_FIELDS[kind].replace("*", "").split())


@cache
def required_fields(kind: str) -> list[str]:
    return [field.removesuffix("*") for field in _FIELDS[kind].split() if field.endswith("*")]
