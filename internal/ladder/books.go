package ladder

import (
	"context"
	"hash/maphash"
	"slices"
	"time"

	"whrecon/internal/classify"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/spelling"
	"whrecon/internal/spool"
)

// books turns the events that a drill has examined into a statement's bridge and disputes.
type books struct {
	*EventList
	counts distinctCounts
	lines  statementLines
	// disputes is nil if nobody wants them.
	disputes *disputeList
	// examined has the keys of the events that were looked up.
	examined *spool.Sorter
	// span holds the view, and every true time of theirs.
	span recon.Window
	// laterRows counts the examined events' rows in the view, other than one for each event.
	laterRows recon.Sides[uint64]
	// twins has hashes of the IDs under which the receiver holds lost events.
	twins map[uint64]bool
	seed  maphash.Seed

	// These count events. One that is unbridged has a finding, but no entry that says so.
	disputed, inFlight, unbridged, severalPayments uint64
}

// examinedEvent is an event with all that the drill has found out about it.
type examinedEvent struct {
	*recon.Event
	found classify.Result
	// arrived says that the search saw a row which came after the look-up.
	arrived bool
	// linkedValues have the other ID that the search has tied it to.
	linkedValues []string
}

func newBooks(a *attempt, keepDisputes bool) *books {
	b := &books{
		EventList: a.events, counts: a.counts, lines: statementLines{}, examined: spool.NewSorter(), span: a.events.View.Grid.Window,
		twins: map[uint64]bool{}, seed: maphash.MakeSeed(),
	}
	if keepDisputes {
		b.disputes = &disputeList{spool.NewSorter()}
	}
	return b
}

func (b *books) close() {
	b.examined.Close()
	if b.disputes != nil {
		b.disputes.sorter.Close()
	}
}

// enterExamined counts the bridge, an event at a time.
func (b *books) enterExamined(ctx context.Context) error {
	// An extra can come before the lost event that it holds.
	err := b.listed.Groups(func(_ []byte, records [][]byte) error {
		for _, note := range records[1:] {
			if annotation(note[0]) == noteTwin {
				b.twins[maphash.String(b.seed, spool.Decode(note[1:]).Text())] = true
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return b.listed.Groups(func(place []byte, records [][]byte) error {
		e := &examinedEvent{Event: spool.Decode(records[0]).Event(idAt(place))}
		e.found = b.Classifier.Classify(e.Event)
		b.applyAnnotations(&e.found, records[1:])
		for _, note := range records[1:] {
			e.arrived = e.arrived || annotation(note[0]) == noteArrived
			if annotation(note[0]) == noteValues {
				e.linkedValues = decodeValues(spool.Decode(note[1:]))
			}
		}
		if err := b.enter(e); err != nil {
			return err
		}
		return ctx.Err()
	})
}

func (b *books) enter(e *examinedEvent) error {
	for _, side := range recon.BothSides {
		*b.laterRows.Of(side) += max(copiesIn(*e.found.Counted.Of(side)), 1) - 1
		for _, row := range *e.Rows.Of(side) {
			if recon.TrueTimes.Contains(row.OccurredAt) {
				second := row.OccurredAt.Truncate(time.Second)
				b.span = b.span.Union(recon.Window{Start: second, End: second.Add(time.Second)})
			}
		}
	}
	if err := b.examined.Add(spool.Encoder{}.Number(e.Key), nil); err != nil {
		return err
	}
	sides := recon.Sides[*booking]{Sender: b.book(recon.Sender, e.Rows.Sender), Receiver: b.book(recon.Receiver, e.Rows.Receiver)}
	moves := slices.Concat(b.bridge(e, sides), b.surplus(e, sides.Receiver))
	switch {
	case slices.ContainsFunc(moves, move.disputed):
		b.disputed++
	case e.found.Count() > 0 && (sides.Sender.counts() || sides.Receiver.counts()):
		b.unbridged++
	case slices.ContainsFunc(moves, func(m move) bool { return m.part == report.BridgeInFlight }):
		b.inFlight++
	}
	if b.Rules.Unversioned() && sides.Sender.counts() && sides.Sender.repeatsStatus() {
		b.severalPayments++
	}
	return b.enterMoves(e, sides, moves)
}

// enterMoves gives each value that an event's moves touch a dispute of its own.
func (b *books) enterMoves(e *examinedEvent, sides recon.Sides[*booking], moves []move) error {
	byValue := map[string]*report.Dispute{}
	for _, m := range moves {
		if byValue[m.line.Value] == nil {
			byValue[m.line.Value] = b.newDispute(e, sides, m.line.Value)
		}
		dispute := byValue[m.line.Value]
		dispute.Entries = append(dispute.Entries, m.entry())
		if m.part == report.BridgeDuplicate {
			// The server has counted the event once. Only the classifier can tell a copy from a state.
			b.lines.addToSide(recon.Receiver, m.line, m.EventSum)
			dispute.Copies += uint64(m.Events)
			if dispute.States.Receiver == nil {
				dispute.States.Receiver = stateOf(m.copy, m.copy.OccurredAt, m.line)
			}
		}
	}
	for _, dispute := range byValue {
		if dispute.Copies > 0 && sides.Receiver.under(dispute.Value) {
			dispute.Copies++
		}
		if dispute.Copies == 1 {
			dispute.Copies = 0
		}
		if err := b.addDispute(dispute); err != nil {
			return err
		}
	}
	return nil
}

// addDispute is the only way into the bridge, so the disputes always add up to it.
func (b *books) addDispute(dispute *report.Dispute) error {
	for _, entry := range dispute.Entries {
		b.lines.addToBridge(dispute.Value, entry)
	}
	if b.disputes == nil {
		return nil
	}
	return b.disputes.add(dispute)
}

// newDispute says of an event only what is the value's own.
func (b *books) newDispute(e *examinedEvent, sides recon.Sides[*booking], value string) *report.Dispute {
	dispute := &report.Dispute{Value: value, Key: []string{e.ID}}
	if b.Plan.KeyParts() > 1 {
		dispute.Key = spelling.KeyParts(e.ID)
	}
	for _, side := range recon.BothSides {
		if own := *sides.Of(side); own.under(value) {
			*dispute.States.Of(side) = stateOf(own.current(), own.at, own.line)
		}
	}
	if dispute.States.Sender != nil {
		dispute.Delivery = e.found.Delivery
	}
	if b.Pair.SplitBy == "" || slices.Contains(e.linkedValues, value) {
		dispute.OtherID = e.found.ReplayOf
		if e.found.Twin != nil {
			dispute.OtherID = e.found.Twin.ID
		}
	}
	return dispute
}

func copiesIn(rows []recon.Row) (copies uint64) {
	for i := range rows {
		copies += rows[i].Copies
	}
	return copies
}
