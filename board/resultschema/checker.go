package resultschema

// quickCost is the most that the checks inside one transaction may cost together. It takes some tens of milliseconds.
const quickCost = baseCost / 4

// Checker makes the checks of one call, and keeps the costly ones out of its transaction, where other writes would wait for them.
// The call rolls back if [Checker.PutOff] says so, calls [Checker.CheckPutOff], and starts again. The zero Checker is ready.
type Checker struct {
	budget     Budget
	quickSpent int
	putOff     map[check]*Schema
	order      []check
	verdicts   map[check]error
}

type check struct{ schema, result string }

// Check is [Schema.Check] if the check is quick, or was made before. Otherwise it puts the check off, and lets the result pass for
// now. So is a mismatch put off, since finding its place can cost much more than the check.
func (c *Checker) Check(s *Schema, result string) error {
	key := check{s.text, result}
	if verdict, known := c.verdicts[key]; known {
		return verdict
	}
	if c.putOff[key] != nil || c.matchesQuickly(s, result) {
		return nil
	}
	if c.putOff == nil {
		c.putOff = map[check]*Schema{}
	}
	c.putOff[key], c.order = s, append(c.order, key)
	return nil
}

func (c *Checker) matchesQuickly(s *Schema, result string) bool {
	left := quickCost - c.quickSpent
	if len(result) > left {
		return false
	}
	v, err := parse(result)
	if err != nil {
		c.quickSpent += len(result)
		return false
	}
	cost := s.root.cost(v, 0, left)
	c.quickSpent += cost
	return cost <= left && s.resolved.Validate(v.json) == nil
}

// PutOff reports whether a result has passed unchecked. The transaction must then not commit.
func (c *Checker) PutOff() bool { return len(c.order) > 0 }

// CheckPutOff makes the checks that were put off. Call it outside any transaction.
func (c *Checker) CheckPutOff() {
	if c.verdicts == nil {
		c.verdicts = map[check]error{}
	}
	for _, key := range c.order {
		c.verdicts[key] = c.putOff[key].Check(key.result, &c.budget)
	}
	c.putOff, c.order, c.quickSpent = nil, nil, 0
}
