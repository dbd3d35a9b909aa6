package parallel_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/base/parallel"
)

func TestForVisitsEachIndexOnce(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		visits := make([]int, n)
		err := parallel.For(n, func(i int) error { visits[i]++; return nil })
		if err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("n = %d: %v, %v", n, visits, err)
		}
	}
}

func TestTheFirstErrorInOrderWins(t *testing.T) {
	second := make(chan struct{})
	err := parallel.All(
		func() error { <-second; panic("first") },
		func() error { defer close(second); return errors.New("second") },
	)
	if err == nil || !strings.Contains(err.Error(), "internal error: first") {
		t.Errorf("got %v", err)
	}
}
