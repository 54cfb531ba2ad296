package sample

import "testing"

func TestAnswer(t *testing.T) {
	if answer := Answer(); answer != 42 {
		t.Fatal(answer)
	}
}
