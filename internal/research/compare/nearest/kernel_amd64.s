//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Row r of the tile is summed in Y(2r) and Y(2r+1).

// MULTIPLY adds one element of a row, times the panel's sixteen in Y12 and Y13.
#define MULTIPLY(element, low, high) \
	VBROADCASTSS element, Y14  \
	VFMADD231PS  Y12, Y14, low \
	VFMADD231PS  Y13, Y14, high

// COMPARE stores row r, marks the cosines that reach its floor or those of the
// columns in Y12 and Y13, and gathers the marks in DX. 13 is "greater or equal".
#define COMPARE(r, low, high) \
	VMOVUPS      low, (tile_cosines+64*r)(R10)     \
	VMOVUPS      high, (tile_cosines+64*r+32)(R10) \
	VBROADCASTSS (4*r)(R8), Y14                    \
	VMINPS       Y12, Y14, Y15                     \
	VMINPS       Y13, Y14, Y14                     \
	VCMPPS       $13, Y15, low, Y15                \
	VCMPPS       $13, Y14, high, Y14               \
	VMOVMSKPS    Y15, AX                           \
	VMOVMSKPS    Y14, BX                           \
	SHLL         $8, BX                            \
	ORL          BX, AX                            \
	MOVW         AX, (tile_reached+2*r)(R10)       \
	ORL          AX, DX

// func avx2(rows, panels []float32, rowFloors *[6]float32, columnFloors []float32, t *tile) (passed int)
TEXT ·avx2(SB), NOSPLIT, $0-96
	MOVQ rows_len+8(FP), AX
	XORL DX, DX
	MOVL $const_tileRows, CX
	DIVL CX
	LEAQ (AX*4), R11                  // bytes in a row
	MOVQ panels_base+24(FP), DI
	MOVQ rowFloors+48(FP), R8
	MOVQ columnFloors_base+56(FP), R9
	MOVQ columnFloors_len+64(FP), R12
	SHRQ $4, R12                      // panels in all
	MOVQ t+80(FP), R10
	XORL R13, R13                     // panels passed

panel:
	MOVQ   rows_base+0(FP), SI // rows 0 to 2
	LEAQ   (SI)(R11*1), CX     // the end of row 0
	LEAQ   (CX)(R11*2), BX     // rows 3 to 5
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3
	VXORPS Y4, Y4, Y4
	VXORPS Y5, Y5, Y5
	VXORPS Y6, Y6, Y6
	VXORPS Y7, Y7, Y7
	VXORPS Y8, Y8, Y8
	VXORPS Y9, Y9, Y9
	VXORPS Y10, Y10, Y10
	VXORPS Y11, Y11, Y11
	PCALIGN $64

dimension:
	VMOVUPS (DI), Y12
	VMOVUPS 32(DI), Y13
	MULTIPLY((SI), Y0, Y1)
	MULTIPLY((SI)(R11*1), Y2, Y3)
	MULTIPLY((SI)(R11*2), Y4, Y5)
	MULTIPLY((BX), Y6, Y7)
	MULTIPLY((BX)(R11*1), Y8, Y9)
	MULTIPLY((BX)(R11*2), Y10, Y11)
	ADDQ    $64, DI
	ADDQ    $4, BX
	ADDQ    $4, SI
	CMPQ    SI, CX
	JNE     dimension

	VMOVUPS (R9), Y12
	VMOVUPS 32(R9), Y13
	XORL    DX, DX
	COMPARE(0, Y0, Y1)
	COMPARE(1, Y2, Y3)
	COMPARE(2, Y4, Y5)
	COMPARE(3, Y6, Y7)
	COMPARE(4, Y8, Y9)
	COMPARE(5, Y10, Y11)
	JNZ     done
	ADDQ    $64, R9
	INCQ    R13
	CMPQ    R13, R12
	JNE     panel

done:
	VZEROUPPER
	MOVQ R13, passed+88(FP)
	RET
