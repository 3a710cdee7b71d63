# Every kind of directive that is the same for all chips.
.macro table name:req, count=2, rest:vararg
  .section .rodata.\name,"aM",@progbits,4
\name\()_start:
  .rept \count
    .long \+ * 2, \rest
  .endr
  .ifb \rest
    .exitm
  .endif
.endm
table first, 2, 7 /* a comment */

.irp word, 1, 2 + 3
  .short \word << 1
.endr

.pushsection .data
.globl value
.type value,@object
.p2align 3, 0, 8
value: .quad value + 8, 1f - ., later
1: .byte 'a', -1, 0b11
.size value, . - value
.popsection

.asciz "a\n\x41"
.fill 2, 4, 0x7f
.double 1.5, inf
.uleb128 300
.org 96

.set later, (3 * 4) % 5 | 0x10
.if later > 2
  .comm common, 16, 2
.elseif 1
  .error "never"
.else
  .lcomm mine, 4
.endif

.weak outside
.include "more.s"
.incbin "more.s", 1, 2
.bss
.zero 16
