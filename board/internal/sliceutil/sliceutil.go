// Package sliceutil has loops over slices whose steps can fail, and stop at the first error.
package sliceutil

// Map maps items through a step that can fail.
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

// ForEach stops at the first step that fails.
func ForEach[T any](items []T, step func(T) error) error {
	for _, item := range items {
		if err := step(item); err != nil {
			return err
		}
	}
	return nil
}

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

// InOrder stops at the first step that fails.
func InOrder(steps ...func() error) error {
	return ForEach(steps, func(step func() error) error { return step() })
}
