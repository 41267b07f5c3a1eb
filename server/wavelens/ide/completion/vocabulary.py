"""The words that completion offers, separated by blanks."""

VALUE_OPCODES = """
    add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem fneg icmp fcmp
    load getelementptr alloca atomicrmw cmpxchg call phi select freeze
    trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr
    inttoptr bitcast addrspacecast extractelement insertelement shufflevector extractvalue insertvalue
    tail musttail notail invoke callbr va_arg landingpad catchswitch catchpad cleanuppad
"""

VOID_OPCODES = """
    store call br ret switch unreachable fence tail musttail notail
    invoke callbr indirectbr resume catchret cleanupret
"""

TOP_LEVEL = "define declare attributes target source_filename"

PREDICATES = {
    "icmp": "eq ne ult ule ugt uge slt sle sgt sge",
    "fcmp": "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno true false",
}

TYPES = "i32 i64 i1 i8 i16 i128 float half bfloat double ptr void label token metadata"


def constants_of(type: str | None) -> str:
    special = "true false" if type == "i1" else "null" if (type or "").startswith("ptr") else ""
    return f"{special} poison zeroinitializer"
