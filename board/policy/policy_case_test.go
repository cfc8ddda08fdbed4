package policy_test

import (
	"slices"
	"testing"

	"docket/board/policy"
)

type approvalCase = policy.Case[string]

func given(names ...string) (all []policy.Given[string]) {
	for _, name := range names {
		all = append(all, policy.Given[string]{By: name})
	}
	return all
}

func TestWhoseApprovalCounts(t *testing.T) {
	two := policy.Policy{Needed: 2}
	for name, c := range map[string]struct {
		in            approvalCase
		awaited       []string
		met, canBeMet bool
	}{
		"any two":        {approvalCase{Policy: two, Given: given("ana", "cy")}, []string{"ben"}, true, true},
		"one twice":      {approvalCase{Policy: two, Given: given("ana", "ana")}, []string{"ben", "cy"}, false, true},
		"one who left":   {approvalCase{Policy: two, Given: given("ana", "di")}, []string{"ben", "cy"}, false, true},
		"one not named":  {approvalCase{Policy: two, Named: []string{"ana", "ben"}, Given: given("ana", "cy")}, []string{"ben"}, false, true},
		"named but gone": {approvalCase{Policy: two, Named: []string{"ana", "di"}}, []string{"ana"}, false, false},
		"to cannot widen": {
			approvalCase{Policy: two, Named: []string{"ana", "ben"}, Asked: []string{"ben", "cy"}, Given: given("ben", "cy")}, nil, false, false,
		},
		"own allowed": {approvalCase{Policy: two, Own: []string{"ana"}, Given: given("ana", "ben")}, []string{"cy"}, true, true},
		"own excluded": {
			approvalCase{Policy: policy.Policy{Needed: 2, NotOwn: true}, Own: []string{"ana"}, Given: given("ana", "ben")}, []string{"cy"}, false, true,
		},
		"one without a passkey": {
			approvalCase{Policy: policy.Policy{Needed: 2, Passkey: true}, Given: append(given("ana"), policy.Given[string]{By: "ben", Passkey: true})},
			[]string{"ana", "cy"}, false, true,
		},
		"no policy": {approvalCase{Given: given("ana")}, []string{"ana", "ben", "cy"}, false, true},
	} {
		c.in.Members = []string{"ana", "ben", "cy"}
		if !slices.Equal(c.in.Awaited(), c.awaited) || c.in.Met() != c.met || c.in.CanBeMet() != c.canBeMet {
			t.Errorf("%s: it awaits %v, is met: %t, and can be: %t", name, c.in.Awaited(), c.in.Met(), c.in.CanBeMet())
		}
	}
}
