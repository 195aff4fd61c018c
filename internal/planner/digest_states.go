package planner

import (
	"fmt"
	"strings"

	"whrecon/internal/recon"
)

// earlierRows gives the aggregates that sum an ID's rows below its highest rank, for a pair with no shared
// version: those that no later row replaces, and all of them. They follow recon's rules, as far as one side can.
func (p *Plan) earlierRows(rank string) (columns []string) {
	s := p.side(p.onlySide)
	// The fields of a state, which sorts by the first three.
	const order, occurred, content, status, money, click, hasPayload = 1, 3, 4, 5, 6, 7, 8
	key := func(role recon.Role) string { return fmt.Sprintf("if(%s, %s, 0)", s.present[role], hashOf(role)) }
	state := call("tuple", rank, colRecorded, colOccurred, colContent, key(recon.Status),
		call("cityHash64", append([]string{s.fixed(recon.AmountMinor), textOf(recon.Currency)}, s.spell(p.Rules.CustomMoney...)...)...), key(recon.ClickID), s.present[recon.PayloadHash])
	same := func(field int) string { return fmt.Sprintf("_wh_a.%[1]d = _wh_b.%[1]d", field) }
	// pairs applies a function to each state, as _wh_a, with the next, as _wh_b.
	pairs := func(function, body string) string {
		return fmt.Sprintf("%s((_wh_a, _wh_b) -> %s, arrayPopBack(_wh_states), arrayPopFront(_wh_states))", function, body)
	}
	sameClick := anyOf([]string{same(click), fmt.Sprintf("_wh_a.%[1]d = 0 OR _wh_b.%[1]d = 0", click)})
	replaced := fmt.Sprintf("%s AND (NOT %s OR %s AND NOT %s)", sameClick, same(status), same(occurred), same(money))
	if p.onlySide == recon.Sender {
		// A table that gives an update its event's time gives another time only to another event.
		again := fmt.Sprintf("arrayExists(_wh_c -> _wh_c > _wh_a AND _wh_c.%[1]d = _wh_a.%[1]d, _wh_states)", status)
		keepsTime := strings.NewReplacer("_wh_a", "_wh_x", "_wh_b", "_wh_y").Replace(pairs("arrayExists", same(occurred)+" AND NOT "+same(content)))
		replaced = fmt.Sprintf("%s AND (%s OR NOT %s AND NOT (%s AND %s))", sameClick, same(occurred), same(status), keepsTime, again)
		if s.has(recon.StatusVersion) && s.layout.Version != recon.TimeVersion {
			replaced = "NOT " + same(order) + " OR " + replaced
		}
	}
	retry := fmt.Sprintf("%s AND (_wh_a.%d OR %s)", same(content), hasPayload, same(occurred))
	sum := func(without string) string {
		return pairs("arraySum", fmt.Sprintf("if(_wh_a.%d = _wh_top OR %s, toUInt64(0), _wh_a.%d)", order, without, content))
	}
	return []string{
		call("arraySort", call("groupArray", state)) + " AS _wh_states",
		sum(retry+" OR "+replaced) + " AS _wh_standing", sum(retry) + " AS _wh_earlier",
	}
}
