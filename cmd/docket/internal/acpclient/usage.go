package acpclient

import (
	"strings"

	acp "github.com/coder/acp-go-sdk"
)

// Usage is what one run has used.
type Usage struct {
	InputTokens, OutputTokens int64
	CostUSD                   float64
}

// meter turns a session's running total into what each report adds.
type meter struct {
	// last is the latest total. In a resumed session it starts at what the earlier runs cost.
	last float64
}

// advance returns what was spent since the last total. A total that has fallen was counted from zero again, as by an agent that
// forgets its cost when it exits.
func (m *meter) advance(total float64) float64 {
	const rounding = 1e-4 // the server stores each run's cost rounded
	added := total - m.last
	if added < -rounding {
		added = total
	}
	m.last = total
	return max(added, 0)
}

// addCost ignores other currencies, since the board sums only dollars. s.mu is held.
func (s *session) addCost(cost *acp.Cost) {
	if cost != nil && cost.Amount > 0 && strings.EqualFold(cost.Currency, "USD") {
		s.status.Usage.CostUSD += s.meter.advance(cost.Amount)
		s.Task.Report(s.status)
	}
}

// addTokens adds one turn's tokens. Cached ones count as input.
func (s *session) addTokens(u *acp.Usage) {
	if u == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	input := u.InputTokens + orZero(u.CachedReadTokens) + orZero(u.CachedWriteTokens)
	if input+u.OutputTokens > u.TotalTokens { // Gemini CLI has counted them in the input already
		input = u.InputTokens
	}
	s.status.Usage.InputTokens += max(input, 0)
	s.status.Usage.OutputTokens += max(u.OutputTokens, 0)
	s.Task.Report(s.status)
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		return *p
	}
	return value
}
