package ladder

import (
	"context"
	"errors"
	"time"

	"whrecon/internal/classify"
	"whrecon/internal/recon"
	"whrecon/internal/search"
	"whrecon/internal/spool"
)

// A listed event is known by its place: its key in the sorter, which is a time and its ID.
var placeTimeLen = len(spool.Encoder{}.Time(time.Time{}))

// AppendPlace appends an event's place to e.
func AppendPlace(e spool.Encoder, j *classify.Result) spool.Encoder {
	when := j.Where.OccurredAt
	for _, row := range j.Lost {
		if row.OccurredAt.Before(when) {
			when = row.OccurredAt
		}
	}
	return append(e.Time(when), j.ID...)
}

func idAt(place []byte) string { return string(place[placeTimeLen:]) }

// annotation is what the search, or the delivery log, says about a listed event. It starts a record.
type annotation byte

const (
	noteReplay annotation = iota
	noteTwin
	noteUnproven
	noteArrived
	noteDelivery
	// noteValues follows a replay or a twin in a shared drill, with the values that have the other ID.
	noteValues
	noteUnrecorded
)

// searchStored tells the lost events that never arrived from the rest, and ties each extra to the event that it repeats.
func (l *EventList) searchStored(ctx context.Context) error {
	s := &search.Searcher{Plan: l.Plan, Trail: l.Trail, Span: l.View.Far(), Margin: l.View.Margin, Reach: l.View.Reach(), Memory: l.Memory}
	if l.sharing {
		s.Split = l.Pair.SplitBy
	}
	err := s.Run(ctx, l.ToSearch, func(place []byte, found search.Result) error {
		switch {
		case found.Arrived:
			return l.listed.Add(place, []byte{byte(noteArrived)})
		case len(found.Twins) > 0:
			return errors.Join(l.MarkRekeyed(place, found.Twins[0]), l.markValues(place, found.Values))
		case found.Unrecorded():
			return l.listed.Add(place, []byte{byte(noteUnrecorded)})
		case found.Hidden != "":
			return l.MarkUnproven(place, found.Hidden)
		case found.ReplayOf != "":
			return errors.Join(l.listed.Add(place, append([]byte{byte(noteReplay)}, found.ReplayOf...)), l.markValues(place, found.Values))
		default:
			return nil
		}
	})
	l.warnOfLosses(s.StageWarnings()...)
	if s.Filtered.Receiver {
		l.warnOfLosses("The receiver's rows outside its where could not be read, because a column's SQL fails on one of them. " +
			"So no event can be proven missing. Use SQL that gives NULL for a bad value, such as toUInt64OrNull.")
	}
	return err
}

func (l *EventList) warnOfLosses(warnings ...string) {
	l.lossWarnings, l.Report.Warnings = append(l.lossWarnings, warnings...), append(l.Report.Warnings, warnings...)
}

func (l *EventList) markValues(place []byte, values []string) error {
	if !l.sharing {
		return nil
	}
	record := spool.Encoder{byte(noteValues)}.Small(uint64(len(values)))
	for _, value := range values {
		record = record.Text(value)
	}
	return l.listed.Add(place, record)
}

func decodeValues(d *spool.Decoder) []string {
	values := make([]string, d.Small())
	for i := range values {
		values[i] = d.Text()
	}
	return values
}

// MarkRekeyed says that the receiver holds a listed event under another ID.
func (l *EventList) MarkRekeyed(place []byte, twin recon.Twin) error {
	return l.listed.Add(place, spool.Encoder{byte(noteTwin)}.Text(twin.ID).Small(uint64(twin.By)).Flag(twin.Retry))
}

// MarkUnproven says why the receiver's table cannot prove that a listed event never arrived.
func (l *EventList) MarkUnproven(place []byte, reason recon.Reason) error {
	return l.listed.Add(place, append([]byte{byte(noteUnproven)}, reason...))
}

// applyAnnotations completes a result, and moves its rows in the ledger to where they now belong.
func (l *EventList) applyAnnotations(j *classify.Result, annotations [][]byte) {
	class := recon.ClassMissing
	for _, record := range annotations {
		switch d := spool.Decode(record[1:]); annotation(record[0]) {
		case noteReplay:
			j.ReplayOf = d.Rest()
		case noteTwin:
			j.Twin = &recon.Twin{ID: d.Text(), By: recon.MatchLevel(d.Small()), Retry: d.Flag()}
		case noteUnproven:
			j.Unproven, class = recon.Reason(d.Rest()), recon.ClassUnproven
		case noteUnrecorded:
			j.Unrecorded = true
		case noteArrived:
			// It landed after the look-up. What it holds is for the next drill to compare.
			j.Lost, class = nil, recon.ClassInFlight
			l.addUnseen(j)
		case noteDelivery:
			j.Delivery = new(d.Delivery())
		case noteValues:
			if l.only != nil {
				l.only.hideLinkedID(j, decodeValues(d))
			}
		}
	}
	j.RepeatedEarlier = len(l.Trail.Conns.Earlier) > 0 && j.AddsNoCopy()
	if !j.Is(recon.Missing) && !j.Is(recon.Unproven) && j.Mismatch == nil || l.Report.Delivery == nil {
		j.Delivery = nil
	}
	if j.Delivery != nil && !j.Is(recon.Unproven) {
		l.Report.Delivery.Add(j.Delivery)
	}
	for _, unmatchedRow := range j.Unmatched {
		if unmatchedRow.Class == recon.ClassMissing && class != recon.ClassMissing {
			l.ledger.MoveRow(l.View.Grid.HourOf(unmatchedRow.Row.OccurredAt), unmatchedRow, class)
		}
	}
}

// ReadLog is rung 6. It gives each missing or stale event an annotation with what the delivery log shows.
func (l *EventList) ReadLog(ctx context.Context) error {
	summary, warnings, err := l.log.Read(ctx, func(place []byte, delivery recon.Delivery) error {
		l.scratch = append(l.scratch[:0], byte(noteDelivery)).Delivery(delivery)
		return l.listed.Add(place, l.scratch)
	})
	if err != nil {
		return err
	}
	l.Report.Delivery = summary
	l.warnOfLosses(warnings...)
	return nil
}
