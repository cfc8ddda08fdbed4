// Package sliceutil has loops over slices whose steps can fail, and stop at the first error.
package sliceutil

// Map returns the result of step for each item. It stops at the first error.
func Map[T, U any](items []T, step func(T) (U, error)) ([]U, error) {
	var all []U
	for _, item := range items {
		u, err := step(item)
		if err != nil {
			return nil, err
		}
		all = append(all, u)
	}
	return all, nil
}

// ForEach calls step for each item. It stops at the first error.
func ForEach[T any](items []T, step func(T) error) error {
	for _, item := range items {
		if err := step(item); err != nil {
			return err
		}
	}
	return nil
}

// Unique returns the items without repeats, in the order in which they first appear.
func Unique[T comparable](all []T) []T {
	seen := map[T]bool{}
	var kept []T
	for _, v := range all {
		if !seen[v] {
			seen[v], kept = true, append(kept, v)
		}
	}
	return kept
}

// InOrder runs the steps one after another. It stops at the first error.
func InOrder(steps ...func() error) error {
	return ForEach(steps, func(step func() error) error { return step() })
}
