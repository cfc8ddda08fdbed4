package board

// each maps items through a step that can fail.
func each[T, U any](items []T, step func(T) (U, error)) ([]U, error) {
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

// inOrder stops at the first step that fails.
func inOrder(steps ...func() error) error {
	return forEach(steps, func(step func() error) error { return step() })
}

// forEach stops at the first step that fails.
func forEach[T any](items []T, step func(T) error) error {
	for _, item := range items {
		if err := step(item); err != nil {
			return err
		}
	}
	return nil
}

func unique[T comparable](all []T) []T {
	seen := map[T]bool{}
	var kept []T
	for _, v := range all {
		if !seen[v] {
			seen[v], kept = true, append(kept, v)
		}
	}
	return kept
}
