package seed

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// The words to search for. Neither is in the lists below, nor starts a word that is.
const (
	// RareWord is in [RareHits] descriptions, whatever the size.
	RareWord = "zeppelin"
	RareHits = 100
	// CommonWord is in three descriptions of five, and in half the comments.
	CommonWord = "customer"
)

var (
	verbs = strings.Fields(`Fix Add Remove Document Review Measure Rewrite Test Translate Simplify Migrate Monitor Cache Validate
		Redesign Audit Split Merge Upgrade Investigate`)
	things = strings.Fields(`invoice login export dashboard webhook checkout calendar upload report sidebar thumbnail scheduler
		password receipt tooltip newsletter refund catalogue avatar coupon sitemap backup shipment subscription gallery
		timeline wishlist survey contract payroll forecast glossary ledger booking warehouse certificate`)
	aspects = strings.Fields(`form layout timeout query template retries permissions filter wording totals preview limits
		encoding ordering settings alerts history rounding`)
	places = []string{
		"on small screens", "for new accounts", "after a restart", "in the admin area", "under heavy load", "in the German edition",
		"before the next release", "for trial plans", "on the staging site", "when offline", "at the end of the month", "in dark mode",
	}
	// Each takes a thing, an aspect, a place and a number. The numbers give search a long tail of terms, as real text has.
	sentences = []string{
		"The %[1]s %[2]s went wrong %[3]s, most recently in build %[4]d.",
		"Support ticket %[4]d describes the %[1]s %[2]s as confusing %[3]s.",
		"Start from `src/%[1]s/%[2]s.go`, and keep what it does %[3]s.",
		"We agreed to leave the %[1]s alone %[3]s until its %[2]s can be measured.",
		"A first attempt at the %[1]s %[2]s is in change %[4]d, but it was never tried %[3]s.",
		"It is done when the %[1]s has a test of its %[2]s %[3]s.",
		"The logs show nothing unusual about the %[1]s %[3]s, so look at the %[2]s first.",
		"Ask the design team whether the %[1]s should keep its %[2]s %[3]s.",
	}
	// Labels are those of the project.
	Labels = strings.Fields(`bug feature docs backend frontend design security billing mobile infra research chore`)
)

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// Title makes up a task's title.
func Title(r *rand.Rand) string {
	return fmt.Sprintf("%s the %s %s %s", pick(r, verbs), pick(r, things), pick(r, aspects), pick(r, places))
}

// Prose makes up some sentences.
func Prose(r *rand.Rand, count int) string {
	made := make([]string, count)
	for i := range made {
		made[i] = fmt.Sprintf(pick(r, sentences), pick(r, things), pick(r, aspects), pick(r, places), r.IntN(50_000))
	}
	return strings.Join(made, " ")
}

func commonSentence(r *rand.Rand) string {
	return fmt.Sprintf(" A %s asked about this %s.", CommonWord, pick(r, places))
}
