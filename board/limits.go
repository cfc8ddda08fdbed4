package board

import "time"

// MaxAttachment is the size of the largest file that can be attached, in bytes.
const MaxAttachment = 25 << 20

const (
	maxSubtasksAtOnce = 500
	maxDepth          = 8
	maxBlockers       = 500
	maxTasksAtOnce    = 100
	maxOpenQuestions  = 16
	maxLabels         = 50
	maxChecklist      = 500

	maxFileName      = 255 // bytes, which any file system takes
	maxAttachments   = 100
	maxAttachedBytes = 250 << 20 // on one task

	minLease  = time.Second
	maxLease  = 24 * time.Hour
	maxExpiry = 366 * 24 * time.Hour

	// maxExcerpt is how many characters of a long text are loaded where many are listed together.
	maxExcerpt = 24_000
)

func checkLease(lease time.Duration) error {
	switch {
	case lease > maxLease:
		return TooLarge.Errorf("A claim's period is at most 24 hours.")
	case lease < minLease:
		return Invalid.Errorf("A claim's period is at least 1 second.")
	}
	return nil
}
