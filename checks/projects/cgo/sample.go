// Package sample calls C, whose types cgo learns from the compiler's messages and debug information.
package sample

/*
#include <stdlib.h>
#include <string.h>
enum { OFFSET = 30 };
#define FACTOR 2
struct pair { int count; double weight; };
static double weigh(struct pair pair) { return pair.count * pair.weight; }
*/
import "C"
import "unsafe"

func Answer() int {
	text := C.CString("six")
	defer C.free(unsafe.Pointer(text))
	pair := C.struct_pair{count: C.int(C.strlen(text)), weight: 2}
	return C.OFFSET + C.FACTOR*int(C.weigh(pair))
}
