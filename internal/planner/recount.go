package planner

import (
	"fmt"
	"slices"
	"strings"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// RecountGroup is one side's events in an hour that have the same value and currency, or else one of the known events.
type RecountGroup struct {
	Hour            recon.Hour
	Value, Currency string
	// Known is the event's key, or 0 for the others.
	Known uint64
	report.CurrencyTotal
	Rows        uint64
	Fingerprint recon.Fingerprint
	// Compared is the fingerprint of what the sides must agree on. It leaves out earlier states where those are no difference.
	Compared recon.Fingerprint
	// Repeated counts the events that hold a version twice.
	Repeated uint64
	// Irregular counts those that cannot be summed up this way: they have no ID, or rows under several values.
	Irregular uint64
}

// Recount sums up some hours in one pass, and keeps the known events apart from the others.
func (p *Plan) Recount(side recon.Side, scope Scope, known []uint64) Query[RecountGroup] {
	b, s := p.begin(recon.TaskRecount, side), p.side(side)
	_, last := s.rowOrder()
	event := eventColumns{
		hour: b.hourOf(call("min", colOccurred), side, scope.View.Grid), events: "count()",
		currency: call("argMax", textOf(recon.Currency), last), money: call("argMax", s.summable[recon.AmountMinor], last),
	}
	knownKey, compared, repeated, irregular := noKey, call("sum", colHash), "count() > 1", "NOT "+call("min", colKeyed)
	if len(known) > 0 {
		knownKey = call("any", fmt.Sprintf("if(%s, %s, 0)", b.among(known), colKey))
	}
	if p.Rules.Compared.Has(recon.StatusVersion) {
		repeated = "count() > " + call("arrayUniq", call("groupArray", colVersion))
		if p.Rules.Mode == recon.Current {
			compared = call("argMax", colHash, s.rank())
		}
	}
	if p.split != "" {
		event.value = anyInGroup(textOf(p.split))
		irregular += fmt.Sprintf(" OR min(%[1]s) != max(%[1]s)", hashOf(p.split))
	}
	events := b.read(side, selectSpec{
		columns: append(event.named(s, true), knownKey+" AS _wh_known", call("sum", colHash)+" AS _wh_fingerprint", compared+" AS _wh_compared",
			"("+repeated+") AS _wh_repeated", "("+irregular+") AS _wh_irregular"),
		where: b.scope(side, scope), groupBy: []string{call("cityHash64", colKey, b.wideHour(colOccurred, side, scope.View.Grid))},
	})

	var g RecountGroup
	var hour int32
	var fingerprint, comparedSum uint64
	var amount string
	keys := append([]field{{"_wh_hour", &hour}, {"CAST(_wh_known AS UInt64)", &g.Known}, {asString("_wh_code"), &g.Currency}},
		p.valueFields(func(string) string { return colValue }, &g.Value)...)
	res := newResult(slices.Concat(keys, []field{
		{"count()", &g.Events},
		{"toString(sum(_wh_money))", &amount},
		{"sum(_wh_events)", &g.Rows},
		{"sum(_wh_fingerprint)", &fingerprint},
		{"sum(_wh_compared)", &comparedSum},
		{"countIf(_wh_repeated)", &g.Repeated},
		{"countIf(_wh_irregular)", &g.Irregular},
	}), func() (_ RecountGroup, err error) {
		g.Hour, g.Fingerprint, g.Compared = recon.Hour(hour), recon.Fingerprint(fingerprint), recon.Fingerprint(comparedSum)
		g.Value = recon.SpelledText(g.Value)
		g.Minor, err = parseAmount(amount)
		return g, err
	})
	sql := "SELECT " + res.list() + "\nFROM side\nGROUP BY " + strings.Join(res.columns()[:len(keys)], ", ")
	return res.query(b.done(over(recon.SQL(sql), [2]string{"side", events})))
}

// HourlyIDs counts some rows' distinct IDs, and how many there are if each hour counts its own.
type HourlyIDs struct{ IDs, ByHour uint64 }

// CountHourlyIDs tells whether an ID has rows in several hours.
func (p *Plan) CountHourlyIDs(side recon.Side, scope Scope) Query[HourlyIDs] {
	b := p.begin(recon.TaskRepeats, side)
	s := b.bucketed(side, scope, "SELECT toUInt64(sum(arrayUniq(_wh_keys))), toUInt64(sum(arrayUniq(_wh_keys, _wh_hours))) FROM side",
		call("groupArray", colKey)+" AS _wh_keys", call("groupArray", b.hour(side, scope.View.Grid))+" AS _wh_hours")
	var c HourlyIDs
	return scanInto(s, copyOf(&c), &c.IDs, &c.ByHour)
}
