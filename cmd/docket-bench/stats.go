package main

import (
	"cmp"
	"slices"
)

// percentile is by nearest rank, so it is always a value that was seen. values must not be empty.
func percentile[T cmp.Ordered](values []T, percent int) T {
	rank := (len(values)*percent + 99) / 100
	return slices.Sorted(slices.Values(values))[max(rank, 1)-1]
}

func median[T cmp.Ordered](values []T) T { return percentile(values, 50) }
