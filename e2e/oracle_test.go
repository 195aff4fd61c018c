package e2e

import (
	"cmp"
	"math/big"
	"slices"
	"time"
)

// The oracle is the method done the slow way: every row in memory, every event
// looked at, no ladder and no hashes. It was written from the description of the
// method alone and uses only the standard library.

// rules is what the oracle needs to know of a pair and a drill.
type rules struct {
	start, end          time.Time
	watermark           time.Time
	margin, maxLateness time.Duration
	current             bool
	versioned           bool
	ignore              []string
}

// event holds the rows of one ID that it is judged on, oldest record first.
type event struct {
	id       string
	sent     []row // without the rows in flight
	inFlight []row
	received []row
}

type oracle struct {
	rules
	sender, receiver map[string][]row
	want             answer
	// places has, for each affected event and unkeyed row, the rows that date it.
	places [][]row
}

func reconcile(r rules, sender, receiver []row) answer {
	o := &oracle{rules: r, sender: byID(sender), receiver: byID(receiver), want: newAnswer()}
	o.want.Totals = sides[totals]{o.totals("sender", sender), o.totals("receiver", receiver)}
	o.want.EventMoney = &sides[money]{money{}, money{}}

	var lost, extra []event
	for _, id := range sortedKeys(o.sender, o.receiver) {
		if id == "" {
			continue
		}
		e := o.gather(id)
		o.account(e)
		o.book(e)
		if !o.singledOut(id) {
			continue
		}
		o.want.InFlight += len(o.inWindow(e.inFlight))
		if len(e.received) == 0 && len(o.inWindow(e.inFlight)) > 0 {
			o.want.Unseen++
		}
		affected := o.judgeCopies(e)
		switch {
		case len(e.received) == 0 && len(e.sent) > 0:
			lost, affected = append(lost, e), true
		case len(e.sent)+len(e.inFlight) == 0:
			extra, affected = append(extra, e), true
		case len(e.sent) > 0:
			mismatch, changed := o.judgeStatus(e), o.judgeFields(e)
			affected = affected || mismatch || changed
		}
		if affected {
			o.places = append(o.places, o.place(e))
		}
	}
	o.judgeAbsent(lost, extra)
	o.judgeUnkeyed()
	o.date()
	o.decide()
	return o.want
}

// book adds each side's last state in the window to its money. A row in flight counts only if there is no other.
func (o *oracle) book(e event) {
	add := func(total money, choices ...[]row) {
		for _, rows := range choices {
			if rows = o.inWindow(rows); len(rows) > 0 {
				if amount, ok := new(big.Rat).SetString(latest(rows).Amount); ok {
					total.add(latest(rows).Currency, amount)
				}
				return
			}
		}
	}
	add(o.want.EventMoney.Sender, e.sent, e.inFlight)
	add(o.want.EventMoney.Receiver, e.received)
}

func byID(rows []row) map[string][]row {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b row) int { return a.Recorded.Compare(b.Recorded) })
	return groupBy(rows, func(r row) string { return r.ID })
}

// content is what makes two rows identical.
func (o *oracle) content(r row) row {
	r.Recorded = time.Time{}
	for _, role := range o.ignore {
		r = r.without(role)
	}
	return r
}

// state is what makes two rows of an event copies of each other.
func (o *oracle) state(r row) row {
	if o.versioned {
		return row{ID: r.ID, Version: r.Version}
	}
	return o.content(r)
}

func (o *oracle) payloads(rows []row) int { return len(groupBy(rows, o.content)) }

func between(rows []row, from, to time.Time) []row {
	return filter(rows, func(r row) bool { return !r.At.Before(from) && r.At.Before(to) })
}

func (o *oracle) inWindow(rows []row) []row { return between(rows, o.start, o.end) }

func (o *oracle) hour(r row) time.Time { return o.start.Add(r.At.Sub(o.start).Truncate(time.Hour)) }

// singledOut says whether the window alone gives a reason to look at an event.
func (o *oracle) singledOut(id string) bool {
	s, r := o.inWindow(o.sender[id]), o.inWindow(o.receiver[id])
	repeats := func(rows []row) bool {
		return len(groupBy(rows, func(r row) int64 { return r.Version })) < len(rows)
	}
	if o.current && o.versioned && !repeats(s) && !repeats(r) && o.agreeInEveryHour(s, r) {
		return false
	}
	return len(o.unpaired(s, r))+len(o.unpaired(r, s)) > 0 || repeats(s) || repeats(r)
}

// agreeInEveryHour says whether the sides differ only by one side's earlier
// versions. What such an event became later is left to the later window.
func (o *oracle) agreeInEveryHour(sent, received []row) bool {
	hour := func(r row) int64 { return o.hour(r).Unix() }
	s, r := groupBy(sent, hour), groupBy(received, hour)
	return !slices.ContainsFunc(sortedKeys(s, r), func(h int64) bool {
		return len(o.unpaired(s[h], r[h]))+len(o.unpaired(r[h], s[h])) > 0 &&
			(min(len(s[h]), len(r[h])) != 1 || o.content(latest(s[h])) != o.content(latest(r[h])))
	})
}

// inReach keeps the rows that a drill of the window can find.
func (o *oracle) inReach(rows []row) []row {
	return filter(rows, func(r row) bool {
		return r.At.IsZero() || !r.At.Before(o.start.Add(-o.maxLateness)) && r.At.Before(o.end.Add(o.maxLateness))
	})
}

func (o *oracle) gather(id string) event {
	sent, received := o.inReach(o.sender[id]), o.inReach(o.receiver[id])
	e := event{id: id, received: received}
	for _, s := range sent {
		if s.Recorded.After(o.watermark) && !o.arrived(s, received) {
			e.inFlight = append(e.inFlight, s)
		} else {
			e.sent = append(e.sent, s)
		}
	}
	return e
}

func (o *oracle) arrived(s row, received []row) bool {
	return slices.ContainsFunc(received, func(r row) bool {
		if !o.versioned { // an event can return to a state that the receiver has left behind
			return o.state(r) == o.state(s) && (r == latest(received) || !r.Recorded.Before(s.Recorded))
		}
		return r.Version == s.Version || o.current && r.Version > s.Version
	})
}

// latest is the highest version, and of its copies the one recorded last.
func latest(rows []row) row {
	best := rows[0]
	for _, r := range rows {
		if r.Version >= best.Version {
			best = r
		}
	}
	return best
}

// tied returns the rows recorded last, which nothing can put in order.
func tied(rows []row) []row {
	return filter(rows, func(r row) bool { return r.Recorded.Equal(rows[len(rows)-1].Recorded) })
}

func (o *oracle) judgeCopies(e event) bool {
	var duplicate, conflict bool
	for side, rows := range map[string][]row{"sender": e.sent, "receiver": e.received} {
		for _, copies := range o.copies(side, rows, slices.Concat(e.sent, e.inFlight)) {
			if len(copies) == 1 {
				continue
			}
			payloads := o.payloads(copies)
			o.want.Duplicates = append(o.want.Duplicates, duplicateLine{side, e.id, versionOf(copies[0]), len(copies), payloads})
			conflict = conflict || payloads > 1
			if side == "receiver" {
				duplicate = true
				for _, surplus := range copies[1:] {
					o.risk("duplicate", surplus, 1)
				}
			}
		}
	}
	if duplicate {
		o.want.Findings.Duplicate++
	}
	if conflict {
		o.want.Findings.Conflict++
	}
	return duplicate || conflict
}

// shared returns both sides' copies of each version that is compared, highest first.
func (o *oracle) shared(e event) (pairs []sides[[]row]) {
	if !o.versioned && o.standing(e) != atCurrentState {
		return nil
	}
	if !o.versioned {
		return []sides[[]row]{{tied(e.sent), tied(e.received)}}
	}
	version := func(r row) int64 { return r.Version }
	s, r := groupBy(e.sent, version), groupBy(e.received, version)
	for _, v := range slices.Backward(sortedKeys(s)) {
		isCurrent := v == latest(e.sent).Version && v == latest(e.received).Version
		if len(r[v]) > 0 && (isCurrent || !o.current) {
			pairs = append(pairs, sides[[]row]{s[v], r[v]})
		}
	}
	return pairs
}

func anyAgree(copies sides[[]row], agree func(s, r row) bool) bool {
	return slices.ContainsFunc(copies.Sender, func(s row) bool {
		return slices.ContainsFunc(copies.Receiver, func(r row) bool { return agree(s, r) })
	})
}

func (o *oracle) judgeStatus(e event) bool {
	s, r := latest(e.sent), latest(e.received)
	shared := o.shared(e)
	differing := slices.IndexFunc(shared, func(copies sides[[]row]) bool {
		return !anyAgree(copies, func(s, r row) bool { return s.Status == r.Status })
	})
	held := func(rows []row) int { return len(groupBy(rows, o.state)) }
	var kind string
	switch {
	case !o.versioned:
		kind, s = o.unversionedMismatch(e, differing >= 0)
		if kind == "" {
			return false
		}
	case r.Version < s.Version:
		kind = "stale"
	case r.Version > s.Version:
		kind = "ahead"
	case differing >= 0:
		kind = "differs"
		s, r = latest(shared[differing].Sender), latest(shared[differing].Receiver)
	case !o.current && (held(e.sent) != len(shared) || held(e.received) != len(shared)):
		kind = "gap"
	default:
		return false
	}
	o.want.Findings.StatusMismatch++
	o.want.Mismatches = append(o.want.Mismatches, mismatchLine{e.id, kind, versionOf(s), s.Status, versionOf(r), r.Status})
	o.risk("status_mismatch", latest(e.sent), 1)
	return true
}

func (o *oracle) differingFields(s, r row) (fields []string) {
	s, r = o.content(s), o.content(r)
	for _, role := range []string{"amount_minor", "campaign", "click_id", "currency", "event_type", "geo", "occurred_at", "payload_hash", "sender_id"} {
		if s.value(role) != r.value(role) {
			fields = append(fields, role)
		}
	}
	return fields
}

func (o *oracle) judgeFields(e event) (changed bool) {
	shared := o.shared(e)
	for _, copies := range shared {
		if anyAgree(copies, func(s, r row) bool { return len(o.differingFields(s, r)) == 0 }) {
			continue
		}
		s, r := latest(copies.Sender), latest(copies.Receiver)
		o.want.Changed = append(o.want.Changed, changedLine{e.id, versionOf(s), o.differingFields(s, r)})
		changed = true
	}
	if changed {
		o.want.Findings.Changed++
		o.risk("changed", latest(shared[0].Receiver), 1)
		o.risk("changed", latest(shared[0].Sender), -1)
	}
	return changed
}

// repeated returns the sender's events that some rows of an unknown ID, or of none, fit best.
func (o *oracle) repeated(stranger []row) (ids []string) {
	best := 0
	for _, r := range stranger {
		for id, rows := range o.sender {
			switch fit := o.fit(rows, r); {
			case id == "" || fit == 0 || fit < best:
			case fit > best:
				best, ids = fit, []string{id}
			default:
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// fit scores a receiver's row against an event: by its strongest evidence, and then by amount and time.
func (o *oracle) fit(sent []row, r row) (score int) {
	some := func(test func(s row) bool) bool { return slices.ContainsFunc(sent, test) }
	sameMoney := func(s row) bool { return s.Amount == r.Amount && s.Currency == r.Currency }
	otherClick := r.Click != "" && some(func(s row) bool { return s.Click != "" }) && !some(func(s row) bool { return s.Click == r.Click })
	if some(func(s row) bool { return s.Hash != "" && s.Hash == r.Hash }) {
		score += 16
	}
	if some(func(s row) bool { return s.Click != "" && s.Click == r.Click && s.Type == r.Type }) {
		score += 8
	}
	if score == 0 && r.ID == "" && !otherClick && some(func(s row) bool {
		return s.Type == r.Type && s.Amount == r.Amount && s.Hash == r.Hash && o.content(s).At.Equal(o.content(r).At) && s.At.Sub(r.At).Abs() <= o.margin
	}) {
		score = 4
	}
	pricedOtherwise := some(func(s row) bool {
		return s.Version == r.Version && s.Status == r.Status && s.Amount != "" && r.Amount != ""
	})
	if score > 0 && (some(sameMoney) || !pricedOtherwise) {
		score += 2
	}
	if score > 0 && some(func(s row) bool { return s.At.Equal(r.At) }) {
		score++
	}
	return score
}

func firstTime(rows []row) time.Time {
	return slices.MinFunc(rows, func(a, b row) int { return a.At.Compare(b.At) }).At
}

func (o *oracle) judgeAbsent(lost, extra []event) {
	oldestFirst := func(a, b string) int {
		return cmp.Or(firstTime(o.sender[a]).Compare(firstTime(o.sender[b])), cmp.Compare(a, b))
	}
	rekeyed := map[string]bool{}
	for id, rows := range o.receiver {
		for _, r := range o.inReach(rows) {
			if id != "" && len(o.sender[id]) > 0 {
				continue
			}
			for _, twin := range o.repeated([]row{r}) {
				rekeyed[twin] = true
			}
		}
	}
	isLost := map[string]bool{}
	slices.SortFunc(lost, func(a, b event) int {
		return cmp.Or(firstTime(o.inWindow(a.sent)).Compare(firstTime(o.inWindow(b.sent))), cmp.Compare(a.id, b.id))
	})
	for _, e := range lost {
		isLost[e.id] = true
		if rekeyed[e.id] {
			o.want.Findings.Rekeyed++
			o.want.Rekeyed = append(o.want.Rekeyed, e.id)
			o.risk("rekeyed", latest(e.sent), 1)
			continue
		}
		o.want.Findings.Missing++
		o.risk("missing", latest(e.sent), 1)
		versions := groupBy(o.inWindow(e.sent), func(r row) int64 { return r.Version })
		for _, v := range sortedKeys(versions) {
			o.want.Missing = append(o.want.Missing, lineOf(latest(versions[v])))
		}
	}
	for _, e := range extra {
		twins := o.repeated(e.received)
		slices.SortFunc(twins, oldestFirst)
		candidates := slices.Concat(filter(twins, func(id string) bool { return isLost[id] }), twins, []string{""})
		o.want.Findings.Extra++
		o.want.Extra = append(o.want.Extra, extraLine{e.id, candidates[0]})
		o.risk("extra", latest(e.received), 1)
	}
}

func (o *oracle) judgeUnkeyed() {
	for side, rows := range map[string][]row{"sender": o.sender[""], "receiver": o.receiver[""]} {
		for _, r := range o.inWindow(rows) {
			o.want.Findings.Unkeyed++
			o.places = append(o.places, []row{r})
			o.leave(side, "unkeyed", r)
		}
	}
}

func (o *oracle) risk(kind string, r row, sign int64) {
	amount := r.amount()
	o.want.Impact.add(r.Currency+" "+kind, amount.Mul(amount, big.NewRat(sign, 1)))
}

func (o *oracle) decide() {
	switch {
	case len(o.places) > 0:
		o.want.Verdict = "differs"
	case o.want.Unseen > 0:
		o.want.Verdict = "open"
	case o.want.Totals.Sender.Rows+o.want.Totals.Receiver.Rows == 0:
		o.want.Verdict = "no_data"
	default:
		o.want.Verdict = "match"
	}
}
