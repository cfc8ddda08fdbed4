package account

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"docket/board/internal/store"
)

// restoreNotes is what a restore tells the operator about access.
type restoreNotes struct {
	kept []string // revocations that were carried over from the replaced database
	// revived lists all the access that the restored board gives, if some of it may have been revoked since the backup. doubt says
	// why that cannot be known.
	revived []string
	doubt   string
	noAdmin bool
	// unmeetable lists the policies that the restored board has too few people for.
	unmeetable []string
}

func (n *restoreNotes) keep(line string) { n.kept = append(n.kept, line) }

// describe fills in noAdmin from the restored board, and also revived and doubt unless the replaced database knew the backup's
// whole history.
func (n *restoreNotes) describe(restored *snapshot, knownUntil, now store.Instant) {
	n.noAdmin = len(n.kept) > 0
	for _, p := range restored.people {
		n.noAdmin = n.noAdmin && (p.disabled || p.role != store.Admin)
	}
	switch knownUntil {
	case wholeHistory:
		return
	case 0:
		n.doubt = "There was no readable database of this board to compare with"
	default:
		n.doubt = "The replaced database did not know all of the backup's history"
	}
	for who, p := range restored.people {
		if !p.disabled {
			n.revived = append(n.revived, fmt.Sprintf("%s as %s, with any password that they had then", who.name, p.role))
		}
	}
	for _, rows := range restored.credentials {
		for _, c := range rows {
			if !c.expiresAt.ReachedBy(now) {
				n.revived = append(n.revived, c.name)
			}
		}
	}
	for project, private := range restored.private {
		if !private {
			n.revived = append(n.revived, project.name+", open to the whole team")
		}
	}
	for k, m := range restored.members {
		n.revived = append(n.revived, fmt.Sprintf("%s as %s of %s", k.person.name, m, k.project.name))
	}
}

func (n *restoreNotes) String() string {
	text := bulleted("What was taken away since the backup stays so:", n.kept) +
		bulleted(n.doubt+", so all of this works again. Take away what was revoked since the backup:", n.revived) +
		bulleted("Too few people can meet these policies, so questions wait until an admin sets the approvers with docket project set:", n.unmeetable)
	if n.noAdmin {
		text += "That leaves no admin. Add one with docket user add --role admin.\n"
	}
	return text
}

// bulleted lists sorted lines under a heading, with a count in place of repeats. Without lines it returns "".
func bulleted(heading string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	counts := map[string]int{}
	for _, line := range lines {
		counts[line]++
	}
	var text strings.Builder
	text.WriteString(heading + "\n")
	for _, line := range slices.Sorted(maps.Keys(counts)) {
		if counts[line] > 1 {
			line = fmt.Sprintf("%s (%d of them)", line, counts[line])
		}
		text.WriteString("  - " + line + "\n")
	}
	return text.String()
}
