package resultschema

import "iter"

// Costs are in units of roughly the time that the library takes to put one byte of a value into an error.
const (
	// stepCost is for applying one part to one value.
	stepCost = 50
	// Any result may cost baseCost, and costPerByte more for each of its bytes, up to maxCost.
	baseCost    = 2_000_000
	costPerByte = 500
	maxCost     = 100_000_000
)

// Budget is shared by the checks of one call. Once they have cost as much as one result may,
// no more are made. The zero Budget is full.
type Budget struct{ spent int }

func costLimit(resultSize int) int { return min(baseCost+costPerByte*resultSize, maxCost) }

// cost is the most that the library could spend on applying p to v, beneath depth other parts. It stops counting once it is over limit.
func (p *part) cost(v value, depth, limit int) int {
	// The library copies an error's text again at each level on the way up.
	total := (stepCost + p.weight + v.size) * (1 + depth/16)
	if p.patternSize > 0 {
		total += p.patternSize * v.matchedBytes() / 2
	}
	if total > limit {
		return total
	}
	for next := range p.steps(v) {
		if total += next.part.cost(next.value, depth+1, limit-total); total > limit {
			break
		}
	}
	return total
}

// matchedBytes is how much of v patterns are matched against: a string, or an object's keys.
func (v value) matchedBytes() int {
	if text, ok := v.json.(string); ok {
		return len(text)
	}
	size := 0
	for _, child := range v.children {
		size += len(child.name) + 1
	}
	return size
}

// step is a part with the value that it is applied to.
type step struct {
	part  *part
	value value
	// inside is set if the value is an item or a member of the one before.
	inside bool
}

// steps gives all that the library may apply next, when it applies p to v.
func (p *part) steps(v value) iter.Seq[step] {
	return func(yield func(step) bool) {
		for _, next := range p.sameValue {
			if !yield(step{next, v, false}) {
				return
			}
		}
		isObject := v.kind() == "object"
		for i, child := range v.children {
			var parts []*part
			switch {
			case isObject:
				parts = p.forMember(child.name)
			case i < len(p.tuple):
				parts = []*part{p.tuple[i]}
			default:
				parts = []*part{p.moreItems}
			}
			for _, next := range append(parts, p.everyChild...) {
				if next != nil && !yield(step{next, child, true}) {
					return
				}
			}
			if isObject && p.keys != nil && !yield(step{p.keys, value{json: child.name, size: len(child.name)}, false}) {
				return
			}
		}
	}
}

func (p *part) forMember(key string) (parts []*part) {
	if named := p.members[key]; named != nil {
		parts = append(parts, named)
	}
	for _, pattern := range p.patterns {
		if pattern.MatchString(key) {
			parts = append(parts, pattern.part)
		}
	}
	if len(parts) == 0 && p.moreMembers != nil {
		return []*part{p.moreMembers}
	}
	return parts
}
