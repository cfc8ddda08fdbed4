package board

// MaxRetries is how often at most a failed task is tried again by itself.
const MaxRetries = 5

func checkRetries(retries *int) error {
	if retries != nil && (*retries < 0 || *retries > MaxRetries) {
		return Invalid.Errorf("Retries is a number from 0 to %d.", MaxRetries)
	}
	return nil
}

// retriesOf returns t's own retries, or else its group's.
func (tx *tx) retriesOf(t *task) (int, error) {
	source, err := tx.inheritFrom(t, func(t *task) bool { return t.retries != nil })
	if source == nil {
		return 0, err
	}
	return *source.retries, nil
}
