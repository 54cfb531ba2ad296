# Jumps, relocations, the spellings that people use, and the tables for unwinders and debuggers.
.file 1 "source.c"
.text
.globl entry, chosen
.type entry, @function
entry:
    .cfi_startproc
    .cfi_personality 0x9b, routine
    .cfi_lsda 0x1b, .Lhandlers
    .loc 1 10 3
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    .loc 1 400 0 is_stmt 0
    mov %rsp, %rbp
    .cfi_def_cfa_register 6
1:  jz 2f
    jmp 3f
    .fill 122, 1, 0x90
2:  jnae,pt 1b
    jmp entry
    jmp entry@PLT
    je elsewhere
    .cfi_remember_state
    .cfi_def_cfa %rsp, 8
    .cfi_restore rbp
    .loc 1 7 1 is_stmt 1 view .Lview
    rep; ret
    .cfi_restore_state
    .fill 300, 1, 0x90
3:  call entry
    call local
    call *table(,%rax,8)
    jmp *%rax
    notrack jmp *(%rax)
    call *elsewhere@GOTPCREL(%rip)
    loop 3b
    {disp32} jmp 3b
    .cfi_undefined rip
    .cfi_escape 0x2e, 0
    .cfi_endproc
.size entry, .-entry
local:
    lea table+4(%rip), %rax
    cmpl $1, table(%rip)
    movq $table, 8(%rsp)
    movl $table, %eax
    movabs $table, %rax
    movabs table, %eax
    mov table, %eax
    mov $0x123456789, %rax
    mov $LATER, %ecx
    mov LATER(%rax), %ecx
    movq elsewhere@GOTPCREL(%rip), %rax
    lea _GLOBAL_OFFSET_TABLE_(%rip), %r15
    movq mine@gottpoff(%rip), %rax
    movl %fs:mine@tpoff, %eax
    data16 leaq mine@tlsgd(%rip), %rdi
    .value 0x6666
    rex64
    call __tls_get_addr@PLT
    leaq mine@TLSDESC(%rip), %rax
    call *mine@TLSCALL(%rax)
    lock; xaddl %eax, (%rdi)
    LOCK CMPXCHGQ %RCX, (%RDI)
    rep movsb
    rep stosq
    movzb (%rsi), %eax
    movzbl %ah, %ecx
    movslq %eax, %rax
    movsx %ax, %rax
    movzx %al, %eax
    movd %rax, %xmm0
    cltq; cqto; cwtl
    shl %eax; sal $1, %eax; shld %ebx, %eax; sarq %cl, (%rax)
    imul $5, %eax
    lea 0xd76aa478(%rax,%r10), %eax
    and $~0xff000000, %eax
    test (%rax), %ebx
    xchg (%rax), %ebx; xchg %eax, %eax; xchg %rbx, %rax; xchg %rax, %rbx
    pushq $1000; push (%rax); pushf; popfq
    int $3
    fldt (%rax); fildll (%rax); fistps (%rax); fxch; faddp; fsubp; fdivrp %st, %st(2); fsub %st(1), %st; fsub %st, %st(1)
    fucomip %st(1), %st; fcomp; fnstsw; fstsw %ax; fmul %st(3)
    pblendvb %xmm0, %xmm1, %xmm2; sha256rnds2 %xmm1, %xmm2
    cmpnleps %xmm1, %xmm2; pclmulhqlqdq %xmm1, %xmm2; vpcmpnequb %zmm1, %zmm2, %k1
    vmovaps %xmm8, %xmm1; {load} mov %eax, %ebx; {evex} vpaddd %xmm1, %xmm2, %xmm3; {vex} vpdpbusd %xmm1, %xmm2, %xmm3
    .set counter, %r9
    add 8(counter), counter
LATER = 5
.type chosen, @gnu_indirect_function
chosen:
.intel_syntax noprefix
    mov eax, DWORD PTR table[rip+8]
    mov eax, DWORD PTR table[0+rax*4]
    mov DWORD PTR -20[rbp], 5
    mov edi, OFFSET FLAT:table+4
    mov rax, QWORD PTR fs:40
    mov rax, [8*rcx + rsp + 2*3]
    mov rax, [rax + rsp]
    mov rax, qword ptr [rip + elsewhere@GOTPCREL]
    call [QWORD PTR [rax+8]]
    call elsewhere@PLT
    call rax
    jmp short chosen_end
    add eax, LATER
    fsubp st(1), st
    movs byte ptr [rdi], byte ptr [rsi]
chosen_end:
.att_syntax
.data
table: .quad 3b
.Lhandlers: .byte .Lview
routine: .quad 0
